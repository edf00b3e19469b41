"""memtui's rules for recall: what `memtui mcp` serves."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from memtui.desk.answers import Answer, Ask, Row, StoreAnswer
from memtui.desk.board import Board
from memtui.desk.desk import short_id
from memtui.desk.meaning import Meaning
from memtui.model import Entry, decay
from memtui.review.states import Item

if TYPE_CHECKING:
    from memtui.recall.ranking import Index

HITS = 5
BUDGET = 300
_NEAR_MISSES = 8
_MOST_TRIED = 400
_PASSING_TYPES = ("handoff", "worklog")


def line_for(item: Item, entry: Entry, unreviewed: bool) -> str:
    """One entry as an agent gets it. Further lines are indented, so that none can pass for an entry."""
    tags = [short_id(item.id), *(["unreviewed"] if unreviewed else [])]
    title = (
        f"{entry.title}: "
        if entry.title and not entry.subject and entry.text and entry.title not in entry.text
        else ""
    )
    return f"- [{', '.join(tags)}] " + "\n  ".join((title + entry.gist).splitlines())


class _Corpus:
    """The entries that a board could serve, indexed."""

    def __init__(self, board: Board, reviewed_only: bool, meaning: Meaning, previous: Index | None) -> None:
        from memtui.recall.ranking import Index

        self.items = [item for item in board.living if not item.entry.scaffold]
        self.entries = [(reviewed_only and item.before) or item.entry for item in self.items]
        vectors = meaning.matrix([entry.gist for entry in self.entries])
        self.has_vectors = vectors is not None
        texts = [f"{entry.title}\n{entry.gist}" if entry.title else entry.gist for entry in self.entries]
        self.index = Index(texts, vectors, previous)
        self.pins = [
            row
            for row, item in enumerate(self.items)
            if item.pinned and (item.state != "changed" or reviewed_only)
        ]
        self.fading = [
            row for row, entry in enumerate(self.entries) if entry.half_life and entry.time is not None
        ]


class OwnRules:
    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._mutex = threading.Lock()
        self._corpus: _Corpus | None = None
        self._made_for: tuple[object, ...] = ()

    def _corpus_of(self, board: Board, reviewed_only: bool) -> _Corpus:
        with self._mutex:
            corpus, wanted = self._corpus, (*board.shelves.values(), reviewed_only)
            if corpus and not corpus.has_vectors and self._meaning.vectors.ready:
                wanted += (not self._meaning.missing([entry.gist for entry in corpus.entries]),)
            elif corpus and corpus.has_vectors:
                wanted += self._made_for[len(wanted) :]
            if corpus is None or wanted != self._made_for:
                corpus = _Corpus(board, reviewed_only, self._meaning, corpus.index if corpus else None)
                self._corpus, self._made_for = corpus, wanted
            return corpus

    def answer(self, board: Board, ask: Ask, now: float, focus: Item | None) -> Answer:
        from memtui.recall.ranking import MIN_SCORE

        corpus = self._corpus_of(board, ask.reviewed_only)
        floor = MIN_SCORE if ask.min_score is None else ask.min_score
        scores, unfaded, order = self._rank(corpus, ask, now, floor)
        answer = Answer("memtui", budget=BUDGET if ask.budget is None else ask.budget)
        first = sorted(corpus.pins, key=lambda row: -scores[row] if scores else 0)
        if ask.boot or not ask.query:
            first += _last_handoff(corpus, board, ask)
        most = ask.k if ask.k is not None else HITS + len(first) if ask.query else _MOST_TRIED
        told: set[int] = set()
        for tried, row in enumerate(_once([*first, *order])):
            if tried > _MOST_TRIED + len(first) or (
                len(answer.hits) >= most and len(answer.left_out) >= _NEAR_MISSES
            ):
                break
            item, entry = corpus.items[row], corpus.entries[row]
            if ask.type and entry.type != ask.type:
                continue
            candidate = self._row(item, entry, scores[row] if scores else None, now, ask)
            why = _withheld(board, item, entry, ask) or self._crowded_out(
                answer, candidate, most, told, board
            )
            if not why and scores and row not in first and scores[row] < floor:
                why = "faded" if unfaded[row] >= floor else "below the score floor"
            if why:
                answer.left_out.append(candidate._replace(why=why))
            else:
                answer.hits.append(candidate)
                answer.tokens += candidate.tokens
                told.update(id(group) for group in board.groups_of(item) if not group.why)
        self._close(answer, board, corpus, ask)
        if focus and not answer.explain(focus):
            self._explain(answer, board, corpus, focus, scores, floor, ask, now)
        return answer

    def _rank(
        self, corpus: _Corpus, ask: Ask, now: float, floor: float
    ) -> tuple[list[float], list[float], Sequence[int]]:
        """Scores with and without decay, and the rows worth trying, best first."""
        if not ask.query.strip():
            lasting = (row for row, entry in enumerate(corpus.entries) if entry.type not in _PASSING_TYPES)
            return (
                [],
                [],
                sorted(lasting, key=lambda row: (corpus.entries[row].time or 0.0, row), reverse=True),
            )
        import numpy as np

        unfaded = corpus.index.scores(
            ask.query, self._meaning.vectors.query(ask.query) if corpus.has_vectors else None
        )
        scores = unfaded.copy()
        relevant = np.flatnonzero((unfaded >= floor) & (unfaded > 0))
        if ask.decay:
            for row in np.intersect1d(relevant, corpus.fading, assume_unique=True).astype(int).tolist():
                entry = corpus.entries[row]
                scores[row] *= decay(now - (entry.time or now), entry.half_life)
        order = relevant[np.argsort(-scores[relevant], kind="stable")]
        return scores.tolist(), unfaded.tolist(), order.tolist()

    def _row(self, item: Item, entry: Entry, score: float | None, now: float, ask: Ask) -> Row:
        unreviewed = item.state != "reviewed" and entry is item.entry
        tokens = self._meaning.count(line_for(item, entry, unreviewed) + "\n")
        kept = decay(now - (entry.time or now), entry.half_life) if ask.decay else 1.0
        return Row(item._replace(entry=entry), entry.text, tokens, score, kept, "", unreviewed)

    @staticmethod
    def _crowded_out(answer: Answer, row: Row, most: int, told: set[int], board: Board) -> str:
        if any(id(group) in told for group in board.groups_of(row.item)):
            return "duplicate"
        if len(answer.hits) >= most:
            return f"not in the top {most}"
        return "over budget" if answer.tokens + row.tokens > (answer.budget or 0) else ""

    def _close(self, answer: Answer, board: Board, corpus: _Corpus, ask: Ask) -> None:
        while True:  # Lines can cost more together than apart, and the budget is hard.
            answer.text = "\n".join(line_for(row.item, row.item.entry, row.unreviewed) for row in answer.hits)
            if not answer.hits or self._meaning.count(answer.text) <= (answer.budget or 0):
                break
            answer.left_out.insert(0, answer.hits.pop()._replace(why="over budget"))
        answer.tokens = sum(row.tokens for row in answer.hits)
        withheld = [row for row in answer.left_out if row.why.startswith("withheld")]
        answer.left_out = [row for row in answer.left_out if row not in withheld][:_NEAR_MISSES] + withheld
        if ask.query and corpus.items and not corpus.has_vectors:
            answer.inexact.append("ranked by keywords alone, without the model")
        if not self._meaning.exact_tokens:
            answer.inexact.append("tokens are estimated")
        if not all(board.is_scanned(row.item) or row.item.before for row in answer.hits):
            answer.inexact.append("the scan has not finished")
        reason = "; ".join(answer.inexact) or None
        answer.stores = [
            StoreAnswer(
                store,
                answer.budget,
                sum(row.tokens for row in answer.hits if row.item.store == store),
                reason,
            )
            for store in board.shelves
        ]

    def _explain(
        self,
        answer: Answer,
        board: Board,
        corpus: _Corpus,
        focus: Item,
        scores: list[float],
        floor: float,
        ask: Ask,
        now: float,
    ) -> None:
        row = next(
            (
                row
                for row, item in enumerate(corpus.items)
                if item.key == focus.key and item.store == focus.store
            ),
            None,
        )
        if row is not None:
            item, entry = corpus.items[row], corpus.entries[row]
            far = f"below the floor of {floor:g}" if scores and scores[row] < floor else "others come first"
            candidate = self._row(item, entry, scores[row] if scores else None, now, ask)
            answer.focus = candidate._replace(why=_withheld(board, item, entry, ask) or far)


def _withheld(board: Board, item: Item, entry: Entry, ask: Ask) -> str:
    if entry.superseded_by or item.entry.superseded_by:
        return "superseded"
    if entry is item.entry and board.flags(item):
        return "withheld: flagged"
    return "withheld: not reviewed" if ask.reviewed_only and item.state == "new" else ""


def _last_handoff(corpus: _Corpus, board: Board, ask: Ask) -> list[int]:
    """The newest handoff that may be served, after any newer ones that may not."""
    rows = [row for row, entry in enumerate(corpus.entries) if entry.type == "handoff"]
    found = []
    for row in sorted(rows, key=lambda row: (corpus.entries[row].time or 0.0, row), reverse=True):
        found.append(row)
        if not _withheld(board, corpus.items[row], corpus.entries[row], ask):
            break
    return found


def _once(rows: Iterable[int]) -> Iterator[int]:
    seen = set()
    for row in rows:
        if row not in seen:
            seen.add(row)
            yield row
