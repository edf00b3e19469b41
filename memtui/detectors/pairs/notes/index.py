"""An index of a project's claims by their terms, which picks the few pairs that are worth judging."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from memtui.detectors.pairs import senses
from memtui.detectors.pairs.notes.claims import Claim, NoteClaims, Value
from memtui.detectors.pairs.words import LIGHT, SILENT, Memo, is_character, is_number

_COMMON_TERM = 400
"""A term that more claims hold finds no candidates: it would cost much and tell little."""
_SMALLEST_PROJECT = 300
_LIGHT_WEIGHT = 0.25
_CHARACTER_WEIGHT = 0.15
_LITERAL_WEIGHT = 0.3


class ClaimIndex:
    def __init__(self, notes: Sequence[NoteClaims]) -> None:
        self.claims = [claim for note in notes for claim in note.claims]
        self.note_of = np.repeat(np.arange(len(notes)), [len(note.claims) for note in notes])
        """For each claim, the index of its note."""
        self._holders: dict[str, list[int]] = defaultdict(list)
        for row, claim in enumerate(self.claims):
            for term in (*claim.vocabulary, *claim.counted):
                self._holders[term].append(row)
        self._rows = Memo(lambda term: np.array(self._holders[term]))
        self.weights = Memo(self._weigh)
        """How much a term tells: more if it is rare in the language, and more if rare in this project."""
        self._sizes = np.array([0.5 + sum(self._weights_in(claim).values()) for claim in self.claims])

    def _weigh(self, term: str) -> float:
        size = len(self.claims) + _SMALLEST_PROJECT
        in_project = log(1 + size / max(2, len(self._holders.get(term, ())))) / log(1 + size / 2)
        part = (
            _CHARACTER_WEIGHT
            if is_character(term)
            else _LIGHT_WEIGHT
            if term in LIGHT or is_number(term)
            else 1
        )
        return senses.rarity(term) * in_project * part

    def notes_naming(self, value: Value) -> set[int]:
        """Return the notes that have the value as it is written."""
        keys = {value.claim.statement.keys[at] for at in value.positions} - SILENT
        rows = min((self._holders.get(key, []) for key in keys), key=len, default=[])
        written = re.compile(rf"(?<![\w.-]){re.escape(value.written)}(?![\w-]|[./]\w)")
        return {int(self.note_of[row]) for row in rows if written.search(self.claims[row].passage.text)}

    def _weights_in(self, claim: Claim) -> dict[str, float]:
        """The words of a command or a path count for less: they are what differs in a conflict."""
        return {
            term: self.weights[term]
            * (1 if term in claim.prose or term in claim.counted else _LITERAL_WEIGHT)
            for term in sorted(claim.vocabulary | claim.counted)
        }

    def similar(self, row: int, least: float) -> NDArray[np.intp]:
        """Return the claims of other notes that share at least this much with one, the most alike first."""
        weights = {
            term: weight
            for term, weight in self._weights_in(self.claims[row]).items()
            if len(self._holders[term]) <= _COMMON_TERM and not is_character(term)
        }
        postings = [self._rows[term] for term in weights]
        others, places = np.unique(np.concatenate([[row], *postings]), return_inverse=True)
        shared = np.bincount(places, np.repeat([0, *weights.values()], [1, *map(len, postings)]))
        ours, theirs = self._sizes[row], self._sizes[others]
        shares = shared / (np.minimum(ours, theirs) ** 0.75 * np.maximum(ours, theirs) ** 0.25)
        wanted = (shares >= least) & (self.note_of[others] != self.note_of[row])
        alike: NDArray[np.intp] = others[wanted][np.argsort(-shares[wanted], kind="stable")]
        return alike
