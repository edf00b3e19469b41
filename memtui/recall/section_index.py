"""Ranks the sections of long entries. Keywords pick the few that the model reads."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memtui.model import Entry
from memtui.recall.keywords import Keywords, Scores
from memtui.recall.lines import labels_of
from memtui.recall.rank import name_evidence, share_in_latin_script
from memtui.recall.sections import Section, excerpt, sections_of
from memtui.recall.terms import terms_of

Vector = NDArray[np.float32]

_LINK_TO_NOTE = re.compile(r"\[\[[^\[\]\n]*\]\]")
_SHORTLIST = 12
_VECTORS_KEPT = 2000
_MAX_QUERY_CHARACTERS = 20_000
# Weights are on the scale of the cosine.
_COVERAGE = 0.3
_NAME = 0.15
_WHOLE_ENTRY = 0.3
_KEYWORDS_ALONE = 0.5


class ScoredSection(NamedTuple):
    score: float
    section: Section


class SectionIndex:
    """`entries` are the long ones, by row. Vectors stay in memory, so a purge has none to erase."""

    def __init__(self, entries: Mapping[int, Entry], previous: SectionIndex | None = None) -> None:
        known = previous._by_entry if previous else {}
        self._by_entry: dict[str, dict[Section, str]] = {
            entry.fingerprint: known.get(entry.fingerprint) or _searched_texts(entry)
            for entry in entries.values()
        }
        each_entry = [self._by_entry[entry.fingerprint] for entry in entries.values()]
        self._sections = [section for texts in each_entry for section in texts]
        self._texts = [text for texts in each_entry for text in texts.values()]
        self._rows = np.repeat(np.array(list(entries), np.intp), list(map(len, each_entry)))
        self._keywords: Keywords = Keywords(self._texts, previous._keywords if previous else None)
        self._vectors: dict[str, Vector] = {}
        if previous:
            self._vectors = {text: previous._vectors[text] for text in previous._vectors.keys() & self._texts}

    def search(
        self, query: str, entry_scores: Scores, vector: Vector | None, embed: Callable[[str], Vector | None]
    ) -> SectionScores:
        """`entry_scores` are those of the whole entries, and `vector` is the query's."""
        query = query[:_MAX_QUERY_CHARACTERS]
        coverage, named = self._keywords.coverage(terms_of(query)), name_evidence(self._keywords, query)
        whole = entry_scores[self._rows]
        by_keywords = coverage + whole + 2 * _NAME * named
        trust = (1 + share_in_latin_script(query)) / 2
        best: dict[int, list[ScoredSection]] = {}
        for at in np.argsort(-by_keywords, kind="stable")[:_SHORTLIST].tolist():
            match = _KEYWORDS_ALONE * coverage[at]
            if vector is not None and (own := self._vector(self._texts[at], embed)) is not None:
                match += trust * (own @ vector - match)
            score = match + _COVERAGE * coverage[at] ** 2 + _NAME * named[at] + _WHOLE_ENTRY * whole[at]
            scored = ScoredSection(float(np.tanh(max(score, 0))), self._sections[at])
            best.setdefault(int(self._rows[at]), []).append(scored)
        shortlisted = {row: sorted(found, key=lambda each: -each.score) for row, found in best.items()}
        return SectionScores(shortlisted, self._sections, self._rows, by_keywords)

    def _vector(self, text: str, embed: Callable[[str], Vector | None]) -> Vector | None:
        if text not in self._vectors and (vector := embed(text)) is not None:
            if len(self._vectors) >= _VECTORS_KEPT:
                self._vectors.clear()
            self._vectors[text] = vector
        return self._vectors.get(text)


def _searched_texts(entry: Entry) -> dict[Section, str]:
    """Return what is searched of each section. The first also stands for the note as a whole."""
    texts = {section: excerpt(entry.text, [section]) for section in sections_of(entry.text)}
    if first := next(iter(texts), None):
        texts[first] = f"{labels_of(entry)}\n{texts[first]}"
    return {section: _LINK_TO_NOTE.sub("", text) for section, text in texts.items()}


class SectionScores(NamedTuple):
    """What one query found in the sections."""

    shortlisted: Mapping[int, list[ScoredSection]]
    """By the entry's row, best first."""
    sections: list[Section]
    rows: NDArray[np.intp]
    by_keywords: Scores

    def best_of(self, row: int) -> list[ScoredSection]:
        """Return the entry's best sections; of one with none on the shortlist, the best by keywords."""
        if row in self.shortlisted:
            return self.shortlisted[row]
        own = np.flatnonzero(self.rows == row)
        return [ScoredSection(0.0, self.sections[own[self.by_keywords[own].argmax()]])] if len(own) else []
