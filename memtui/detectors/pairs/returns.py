"""Finds the texts that say again what a retired one said.

The bar is lower than for duplicates: a flag here asks for a second look, and never leads to a merge.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from memtui.detectors.pairs import senses
from memtui.detectors.pairs.facts import nearest, network
from memtui.detectors.pairs.facts.judge import FactPair, are_other_events, read_fact
from memtui.detectors.pairs.facts.nearest import UnitRows
from memtui.detectors.pairs.links import LONGEST_FACT, PairText
from memtui.detectors.pairs.notes.claims import Claim, NoteClaims
from memtui.detectors.pairs.notes.coverage import covered_share
from memtui.detectors.pairs.words import Memo, terms

_TRIED = 2
_COMMON_TERM = 200
_MEANING_FLOOR, _NEAR_IN_MEANING, _SENSE_FLOOR = 0.35, 0.45, 0.45
_MOST_CLAIMS = 40
_FEW_CLAIMS = 3
_LIKELY, _LIKELY_AT_ONE_HOST, _LIKELY_UNANCHORED = 0.2, 0.02, 0.6
_MOSTLY_COVERED = 0.7
_HOST = re.compile(r"(?:://|@|^(?=[\w-]++\.[\w-]++\.[a-z]))([\w.-]+)")
_RARITIES = Memo(senses.rarity)


def find_returns(
    texts: Sequence[str],
    retired: Sequence[str],
    embed: Callable[[Sequence[str]], UnitRows | None] = lambda _: None,
) -> list[tuple[int, int]]:
    """Return (index, retired index) for each text that has come back. Only short texts go to `embed`."""
    if not texts or not retired:
        return []
    near: dict[int, dict[int, float]] = defaultdict(dict)
    new, old = (
        [row for row, text in enumerate(each) if len(text) <= LONGEST_FACT] for each in (texts, retired)
    )
    vectors = embed([texts[row] for row in new] + [retired[row] for row in old]) if new and old else None
    for found in (
        () if vectors is None else nearest.between(vectors[: len(new)], vectors[len(new) :], _MEANING_FLOOR)
    ):
        near[new[found.row]] = {
            old[at]: cosine for at, cosine in zip(found.others[:_TRIED], found.cosines, strict=False)
        }
    index, returns = _RetiredIndex(retired), []
    for row, text in enumerate(texts):
        note = NoteClaims(PairText(text))
        tried = dict.fromkeys(chain(near[row], index.suspects(note)))
        returns += [(row, at) for at in tried if _says_again(note, index.notes[at], near[row].get(at))][:1]
    return returns


class _RetiredIndex:
    """Finds retired texts by words and senses, since other sentences round one drown its vector."""

    def __init__(self, retired: Sequence[str]) -> None:
        self.notes = [NoteClaims(PairText(text)) for text in retired]
        self._holders = defaultdict(list)
        for number, note in enumerate(self.notes):
            for term in note.vocabulary | _hosts(note.vocabulary) or [note.source.text]:
                self._holders[term].append(number)
        self._senses = np.array([senses.mean_sense(note.vocabulary) for note in self.notes])

    def suspects(self, note: NoteClaims) -> Iterator[int]:
        known = sorted(self._holders.keys() & {note.source.text, *note.vocabulary, *_hosts(note.vocabulary)})
        lists = sorted((self._holders[term] for term in known), key=len)
        counts = Counter(chain(*lists[:2], *(held for held in lists[2:] if len(held) <= _COMMON_TERM)))
        yield from (number for number, _ in counts.most_common(_TRIED))
        if note.claims:
            ours = np.array([senses.mean_sense(claim.vocabulary) for claim in note.claims[:_MOST_CLAIMS]])
            nearness = (ours @ self._senses.T).max(axis=0)
            yield from [int(nearness.argmax())] * bool(nearness.max() >= _SENSE_FLOOR)


def _says_again(note: NoteClaims, old: NoteClaims, cosine: float | None) -> bool:
    text, old_text = note.source.text, old.source.text
    if not old.vocabulary or not note.vocabulary:
        return text == old_text
    ours, theirs = ({terms(claim.passage.text) for claim in side.claims} for side in (note, old))
    if ours >= theirs:
        return True
    # A note that is saved without its bad part has not come back.
    is_trimmed = ours < theirs or (
        note.vocabulary < old.vocabulary and 4 * len(note.vocabulary) < 3 * len(old.vocabulary)
    )
    if is_trimmed or are_other_events(text, old_text):
        return False
    if max(len(text), len(old_text)) <= LONGEST_FACT and ours.isdisjoint(theirs):
        is_reworded = _is_reworded(text, old_text, cosine)
        if is_reworded or len(note.claims) == len(old.claims) == 1:
            return is_reworded
    rest = [claim for claim in old.claims if claim.vocabulary and terms(claim.passage.text) not in ours]
    if len(rest) > _FEW_CLAIMS:
        return covered_share(rest, note.claims, _RARITIES) >= _MOSTLY_COVERED
    return all(
        any(_is_reworded(new.passage.text, claim.passage.text, None) for new in _partners(note, claim))
        for claim in rest
    )


def _partners(note: NoteClaims, wanted: Claim) -> set[Claim]:
    """Return the note's claims that are nearest to one: in words, in sense, and by naming its host."""
    sense, hosts = senses.mean_sense(wanted.vocabulary), _hosts(wanted.vocabulary)
    return {
        max(
            note.claims,
            key=lambda own: (len(hosts & _hosts(own.vocabulary)), len(own.vocabulary & wanted.vocabulary)),
        ),
        max(note.claims[:_MOST_CLAIMS], key=lambda own: float(senses.mean_sense(own.vocabulary) @ sense)),
    }


def _is_reworded(text: str, old_text: str, cosine: float | None) -> bool:
    if max(len(text), len(old_text)) > LONGEST_FACT:
        return f" {' '.join(terms(old_text))} " in f" {' '.join(terms(text))} "
    new, old = read_fact(text), read_fact(old_text)
    if min(len(new.said), len(old.said)) < 2 or (new.labels() - old.numbers and old.labels() - new.numbers):
        return False
    pair = FactPair(new, old)
    if pair.one_holds_the_other():
        return True
    chances = network.chances(pair.features(), cosine)
    at_one_host = not _hosts(new.said).isdisjoint(_hosts(old.said))
    # A correction keeps the frame of the old text. In a new frame, a "not" may come from the rewording.
    is_turned_round = (
        pair.template < 0.3
        and new.tells_of_change <= old.tells_of_change
        and (pair.contrasts.keys() == {"denial"} and pair.both_deny if pair.contrasts else at_one_host)
    )
    if not is_turned_round and (chances.conflict >= 0.4 or pair.clear_contrast or pair.cannot_merge):
        return False
    # Among the many sentences of a store, some resemble any other by chance.
    is_anchored = len(new.said & old.said) >= 2 or (cosine or 0) >= _NEAR_IN_MEANING
    bar = _LIKELY_AT_ONE_HOST if at_one_host else _LIKELY if is_anchored else _LIKELY_UNANCHORED
    return chances.duplicate + chances.conflict * is_turned_round >= bar


def _hosts(keys: Iterable[str]) -> set[str]:
    return {found[1] for key in keys if "." in key and (found := _HOST.search(key))}
