"""Finds the texts that say again what a retired one said.

The bar is lower than for duplicates: a flag here asks for a second look, and never leads to a merge.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from memtui.analysis.pairs import candidates
from memtui.analysis.pairs.candidates import Vectors
from memtui.analysis.pairs.contrast import SYNONYMS
from memtui.analysis.pairs.judge import echoes
from memtui.analysis.pairs.notes import LONGEST_READ, Note, Sentence, compare
from memtui.analysis.pairs.reading import Reading

# A text must hold this share of what the retired one said: a note saved without its bad part is not back.
_ENOUGH = 0.75
_WORDS_IN_COMMON = 0.4
_COMMON_TERM = 200
_TRIED = 2
_MOST_SENTENCES = 40


def came_back(
    texts: Sequence[str], vectors: Vectors | None, retired: Sequence[str], retired_vectors: Vectors | None
) -> list[tuple[int, int]]:
    if not texts or not retired:
        return []
    nearest: dict[int, dict[int, float | None]] = {}
    if vectors is not None and retired_vectors is not None:
        for near in candidates.between(vectors, retired_vectors, candidates.MEANING_FLOOR):
            nearest[near.row] = dict(zip(near.others[:_TRIED], near.cosines, strict=False))
    index, returns = _Index(retired), []
    for row, text in enumerate(texts):
        note, tried = Note(text), nearest.pop(row, {})
        for other in index.held_by(note):
            tried.setdefault(other, None)
        for other, cosine in tried.items():
            if _says_again(note, index.notes[other], cosine):
                returns.append((row, other))
                break
    return returns


class _Index:
    """Finds retired texts by their words, since other sentences round one drown its vector."""

    def __init__(self, retired: Sequence[str]) -> None:
        self.notes = [Note(text) for text in retired]
        self._holding = defaultdict(list)
        for number, note in enumerate(self.notes):
            for term in note.said or [note.text]:
                self._holding[term].append(number)

    def held_by(self, note: Note) -> Iterator[int]:
        wanted = note.said.union([note.text], *(SYNONYMS.get(term, ()) for term in note.said))
        lists = sorted(
            (self._holding[term] for term in sorted(filter(self._holding.__contains__, wanted))), key=len
        )
        telling = lists[:2] + [held for held in lists[2:] if len(held) <= _COMMON_TERM]
        counts = Counter(chain.from_iterable(telling))
        for number, _ in sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_TRIED]:
            said = self.notes[number].said
            if len(said & wanted) >= _WORDS_IN_COMMON * len(said):
                yield number


def _says_again(note: Note, old: Note, cosine: float | None) -> bool:
    if not old.said or not note.said:
        return note.text == old.text
    if old.wordings == note.wordings:
        return True
    link = compare(note.text, old.text, cosine)
    if link and link.kind == "conflict":
        return False
    if note.event_time and old.event_time and note.event_time != old.event_time:
        return False
    is_trimmed = note.wordings < old.wordings or (
        note.said < old.said and len(note.said) < _ENOUGH * len(old.said)
    )
    if is_trimmed:
        return False
    is_short = max(len(note.text), len(old.text)) <= LONGEST_READ
    if (
        is_short
        and note.wordings.isdisjoint(old.wordings)
        and echoes(Reading(note.text), Reading(old.text), cosine)
    ):
        return True
    rest = [sentence for sentence in old.sentences if sentence.said and sentence.wording not in note.wordings]
    return len(rest) <= _MOST_SENTENCES and all(_repeats(note, sentence) for sentence in rest)


def _repeats(note: Note, sentence: Sentence) -> bool:
    partner = note.nearest(sentence)
    if max(len(partner.text), len(sentence.text)) > LONGEST_READ:
        return f" {' '.join(sentence.wording)} " in f" {' '.join(partner.wording)} "
    return echoes(Reading(partner.text), Reading(sentence.text), None)
