"""Finds the texts that say again what a retired one said.

The bar is lower than for duplicates: a flag here asks for a second look, and never leads to a merge.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from memtui.detectors.pairs import candidates
from memtui.detectors.pairs.candidates import Vectors
from memtui.detectors.pairs.contrast import SYNONYMS
from memtui.detectors.pairs.long_texts import LONGEST_READ, SplitText, TermSentence, compare
from memtui.detectors.pairs.reworded import echoes, hosts
from memtui.detectors.pairs.senses import Bag
from memtui.detectors.pairs.statement import Statement

# A text must hold this share of what the retired one said: a note saved without its bad part is not back.
_ENOUGH = 0.75
_WORDS_IN_COMMON = 0.4
_COMMON_TERM = 200
_TRIED = 2
_MEANING_FLOOR = 0.35
_GIST_FLOOR = 0.45
_MOST_SENTENCES = 40


def came_back(
    texts: Sequence[str], vectors: Vectors | None, retired: Sequence[str], retired_vectors: Vectors | None
) -> list[tuple[int, int]]:
    if not texts or not retired:
        return []
    nearest: dict[int, list[int]] = {}
    if vectors is not None and retired_vectors is not None:
        for near in candidates.between(vectors, retired_vectors, _MEANING_FLOOR):
            nearest[near.row] = near.others[:_TRIED]
    index, returns = _Index(retired), []
    for row, text in enumerate(texts):
        note = SplitText(text)
        tried = chain(nearest.pop(row, []), index.suspects(note))
        for other in dict.fromkeys(tried):
            cosine = None
            if vectors is not None and retired_vectors is not None:
                cosine = float(vectors[row] @ retired_vectors[other])
            if _says_again(note, index.notes[other], cosine):
                returns.append((row, other))
                break
    return returns


class _Index:
    """Finds retired texts by words, senses and hosts, since other sentences round one drown its vector."""

    def __init__(self, retired: Sequence[str]) -> None:
        self.notes = [SplitText(text) for text in retired]
        self._holding = defaultdict(list)
        for number, note in enumerate(self.notes):
            for term in note.said or [note.text]:
                self._holding[term].append(number)
        self._at_host = {host: number for number, note in enumerate(self.notes) for host in hosts(note.said)}
        self._gists = np.array([Bag.of(note.said).gist() for note in self.notes])

    def suspects(self, note: SplitText) -> Iterator[int]:
        yield from self._held_by(note)
        yield from self._near_a_sentence_of(note)
        yield from [self._at_host[host] for host in sorted(hosts(note.said) & self._at_host.keys())][:_TRIED]

    def _near_a_sentence_of(self, note: SplitText) -> list[int]:
        if not note.sentences:
            return []
        gists = np.array([Bag.of(sentence.said).gist() for sentence in note.sentences[:_MOST_SENTENCES]])
        nearness = (gists @ self._gists.T).max(axis=0)
        best = int(nearness.argmax())
        return [best] if nearness[best] >= _GIST_FLOOR else []

    def _held_by(self, note: SplitText) -> Iterator[int]:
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


def _says_again(note: SplitText, old: SplitText, cosine: float | None) -> bool:
    if not old.said or not note.said:
        return note.text == old.text
    if old.wordings == note.wordings:
        return True
    if note.event_time and old.event_time and note.event_time != old.event_time:
        return False
    is_trimmed = note.wordings < old.wordings or (
        note.said < old.said and len(note.said) < _ENOUGH * len(old.said)
    )
    if is_trimmed:
        return False
    is_short = max(len(note.text), len(old.text)) <= LONGEST_READ
    if is_short and note.wordings.isdisjoint(old.wordings):
        is_echo = echoes(Statement(note.text), Statement(old.text), cosine)
        # Among other sentences, a "not" or a number may belong to one of those.
        if is_echo or len(note.sentences) == len(old.sentences) == 1:
            return is_echo
    elif (link := compare(note.text, old.text, cosine)) and link.kind == "conflict":
        return False
    rest = [sentence for sentence in old.sentences if sentence.said and sentence.wording not in note.wordings]
    return len(rest) <= _MOST_SENTENCES and all(_repeats(note, sentence) for sentence in rest)


def _repeats(note: SplitText, sentence: TermSentence) -> bool:
    partners = {note.nearest(sentence), _nearest_in_sense(note, sentence)}
    if wanted := hosts(sentence.said):
        partners.update(islice((own for own in note.sentences if wanted & hosts(own.said)), 1))
    return any(_echoes(partner, sentence) for partner in partners)


def _nearest_in_sense(note: SplitText, wanted: TermSentence) -> TermSentence:
    gist = Bag.of(wanted.said).gist()
    return max(note.sentences[:_MOST_SENTENCES], key=lambda own: float(Bag.of(own.said).gist() @ gist))


def _echoes(partner: TermSentence, sentence: TermSentence) -> bool:
    if max(len(partner.text), len(sentence.text)) > LONGEST_READ:
        return f" {' '.join(sentence.wording)} " in f" {' '.join(partner.wording)} "
    return echoes(Statement(partner.text), Statement(sentence.text), None)
