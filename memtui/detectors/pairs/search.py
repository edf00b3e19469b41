"""Finds every link among a project's texts: facts with facts, and then whatever involves a note."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from heapq import nlargest

from memtui.detectors.pairs.facts.nearest import UnitRows
from memtui.detectors.pairs.facts.search import find_fact_links
from memtui.detectors.pairs.links import PairLink, PairText, Span
from memtui.detectors.pairs.notes.claims import NoteClaims
from memtui.detectors.pairs.notes.search import find_note_links
from memtui.text.passages import passages

_MOST_FACTS = 1000
"""Of a larger store of facts, only so many are compared with the notes beside it."""


class PairSearch:
    """Keeps the notes that it last read, so that a search after one change reads only that note."""

    def __init__(self) -> None:
        self._notes: dict[PairText, NoteClaims] = {}

    def links(
        self,
        texts: Sequence[PairText],
        vectors: UnitRows | None = None,
        fresh: Collection[int] | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> list[PairLink]:
        """Return the links among distinct texts; with `fresh`, only those that have one of these indexes.

        `vectors` has a row for each text that is a fact. A text is linked to its few nearest, not to every
        copy, so when a text goes, pass its partners as fresh again. A cancelled search gives no links.
        """
        new = range(len(texts)) if fresh is None else set(fresh)
        facts = [row for row, text in enumerate(texts) if text.is_fact]
        new_facts = [at for at, row in enumerate(facts) if row in new]
        links = []
        if new_facts:
            found = find_fact_links([texts[row].text for row in facts], vectors, new_facts, cancelled)
            links = [
                _with_sentences(link._replace(a=facts[link.a], b=facts[link.b]), texts) for link in found
            ]
        if len(facts) < len(texts):
            self._notes = {text: self._notes.get(text) or NoteClaims(text) for text in texts}
            rows = _worth_reading(list(self._notes.values()))
            notes = [self._notes[texts[row]] for row in rows]
            found = find_note_links(notes, {at for at, row in enumerate(rows) if row in new}, cancelled)
            links += [link._replace(a=rows[link.a], b=rows[link.b]) for link in found]
        return [] if cancelled() else sorted(links)


def _worth_reading(notes: Sequence[NoteClaims]) -> list[int]:
    """Return the indexes of the notes, and of the facts that share the most words with them."""
    known = frozenset().union(*(note.vocabulary for note in notes if not note.source.is_fact))
    facts = {row: note.vocabulary for row, note in enumerate(notes) if note.source.is_fact}
    near = set(nlargest(_MOST_FACTS, facts, key=lambda row: len(facts[row] & known) / (len(facts[row]) + 1)))
    return [row for row in range(len(notes)) if row in near or row not in facts]


def _with_sentences(link: PairLink, texts: Sequence[PairText]) -> PairLink:
    if link.kind != "conflict":
        return link
    return link._replace(
        a_sentence=_sentences_round(texts[link.a].text, link.a_spans),
        b_sentence=_sentences_round(texts[link.b].text, link.b_spans),
    )


def _sentences_round(text: str, spans: Sequence[Span]) -> Span:
    """Return the stretch of whole sentences that holds the spans, or with no spans the whole text."""
    found = [p for p in passages(text) if any(p.start < end and start < p.end for start, end in spans)]
    return (found[0].start, found[-1].end) if found else (0, len(text))
