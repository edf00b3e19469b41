"""memtui's rules for recall: what `memtui mcp` serves."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from memtui.detectors.decay import SWEEP_BELOW
from memtui.embeddings.text_tools import Meaning
from memtui.ledger.states import Item
from memtui.model import decay
from memtui.recall.answers import OVER_BUDGET, Answer, Ask, Row, StoreAnswer, fitted
from memtui.recall.candidates import Corpus
from memtui.review.queues import Board

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

HITS = 5
BUDGET = 300
_NEAR_MISSES = 8
_MOST_TOO_LARGE = 200
"""After so many entries that do not fit, the budget counts as full."""
_CORPORA_KEPT = 2
"""The stores as they are, and as an open edit would leave them."""


def withholding(board: Board, item: Item, reviewed_only: bool) -> str:
    """Why an agent may not see this text, if it may not."""
    if board.flags(item):
        return "withheld: flagged"
    return "withheld: not reviewed" if reviewed_only and item.state != "reviewed" else ""


class OwnRules:
    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._mutex = threading.Lock()
        self._corpora: dict[tuple[object, ...], Corpus] = {}

    def answer(self, board: Board, ask: Ask, now: float, focus: Item | None) -> Answer:
        with self._mutex:
            choosing = _Choosing(board, self._corpus(board, ask.reviewed_only), ask, now, self._meaning)
            answer = choosing.answer()
            if focus and not answer.explain(focus):
                answer.focus = choosing.fate(focus)
            return answer

    def _corpus(self, board: Board, reviewed_only: bool) -> Corpus:
        key, latest = (*board.shelves.values(), reviewed_only), list(self._corpora.values())[-1:]
        corpus = self._corpora.pop(key, None) or Corpus(board, reviewed_only, latest[0] if latest else None)
        self._corpora = dict([*self._corpora.items(), (key, corpus)][-_CORPORA_KEPT:])
        return corpus


class _Choosing:
    """One answer in the making. Rows are the corpus's."""

    def __init__(self, board: Board, corpus: Corpus, ask: Ask, now: float, meaning: Meaning) -> None:
        self.board, self.corpus, self.ask, self.now, self.meaning = board, corpus, ask, now, meaning
        self.budget = BUDGET if ask.budget is None else ask.budget
        self.scores: NDArray[np.float32] | None = None
        self.by_keywords = False
        self.order = self._rank() if ask.query.strip() and corpus.items else corpus.lasting
        self.first = self._put_first()
        usual = HITS + len(self.first) if ask.query.strip() else len(corpus.items)
        self.most = usual if ask.k is None else ask.k
        self.hits: list[Row] = []
        self.used = 0
        self.told: set[str | int] = set()

    def _rank(self) -> Sequence[int]:
        """The rows that reach the floor before decay, best first."""
        import numpy as np

        from memtui.recall.rank import MIN_SCORE

        ask, index = self.ask, self.corpus.index(self.meaning)
        vector = self.meaning.query(ask.query) if self.corpus.has_vectors else None
        self.by_keywords = vector is None
        self.floor = MIN_SCORE if ask.min_score is None else ask.min_score
        self.unfaded = index.scores(ask.query, vector)
        self.scores = scores = self.unfaded * (self.corpus.decays(self.now) if ask.decay else 1)
        # The index has put the holder of an exact name first, but knows nothing of age or withholding.
        named = sorted(index.holders_of_names(ask.query), key=lambda row: -scores[row])
        best = next((row for row in named if not self._barred(row)), None)
        if best is not None and scores[best] < self.unfaded.max():
            scores[best] = self.unfaded[best] = (1 + self.unfaded.max()) / 2
        relevant = np.flatnonzero((self.unfaded >= self.floor) & (self.unfaded > 0))
        order: list[int] = relevant[np.argsort(-scores[relevant], kind="stable")].tolist()
        return order

    def _put_first(self) -> dict[int, None]:
        """The pins, and at the start of a run the handoffs down to the newest that may be served."""
        first = dict.fromkeys(sorted(self.corpus.pins, key=lambda row: -(self._score(row) or 0.0)))
        if self.ask.boot or not self.ask.query.strip():
            for row in self.corpus.handoffs:
                first[row] = None
                if not self._barred(row):
                    break
        return first

    def answer(self) -> Answer:
        answer = Answer("memtui", budget=self.budget)
        listed: Counter[str] = Counter()
        for row, why in self._passed_over():
            answer.withheld += why.startswith("withheld") and len(self.hits) < self.most
            listed[why] += 1
            if listed[why] <= _NEAR_MISSES:
                answer.left_out.append(self._row(row, why))
        note = f"({answer.withheld:,} withheld for review)" if answer.withheld else ""
        note = note if self.meaning.count(note) <= self.budget else ""

        def render(rows: Sequence[Row]) -> str:
            return "\n".join(filter(None, [*(self._line(row.item) for row in rows), note]))

        def cost(rows: Sequence[Row]) -> int:
            apart = sum(row.tokens for row in rows) + self.meaning.count(note)
            return max(apart, self.meaning.count(render(rows)))

        answer.hits, cut = fitted(self.hits, self.budget, cost)
        answer.left_out[:0] = cut
        answer.text, answer.tokens = render(answer.hits), cost(answer.hits)
        answer.inexact = list(self._doubts(answer.hits))
        for store in self.board.shelves:
            share = sum(row.tokens for row in answer.hits if row.item.store == store)
            answer.stores.append(StoreAnswer(store, self.budget, share, "; ".join(answer.inexact) or None))
        return answer

    def _passed_over(self) -> Iterator[tuple[int, str]]:
        """Takes the hits, and yields each other row that it meets on the way, with the reason."""
        too_large = beyond = 0
        for row in chain(self.first, (row for row in self.order if row not in self.first)):
            if self._of_another_type(row):
                continue
            beyond += len(self.hits) >= self.most
            if why := self._obstacle(row):
                yield row, why
            else:
                self.hits.append(hit := self._row(row))
                self.used += hit.tokens
                self.told.update(self._claims(hit.item))
            too_large += why == OVER_BUDGET
            beyond += why == "faded" and self.scores is not None  # All that follow have faded too.
            if beyond >= _NEAR_MISSES or too_large >= _MOST_TOO_LARGE:
                return

    def _obstacle(self, row: int) -> str:
        if why := self._barred(row) or ("" if row in self.first else self._too_weak(row)):
            return why
        if not self.told.isdisjoint(self._claims(self.corpus.items[row])):
            return "duplicate"
        if len(self.hits) >= self.most:
            return f"not in the top {self.most}"
        return OVER_BUDGET if self.used + self._tokens(self.corpus.items[row]) > self.budget else ""

    def _of_another_type(self, row: int) -> bool:
        return bool(self.ask.type) and self.corpus.items[row].entry.type != self.ask.type

    def _barred(self, row: int) -> str:
        item = self.corpus.items[row]
        if self._of_another_type(row):
            return f"not of the type {self.ask.type}"
        if row in self.corpus.superseded or item.entry.superseded_by:
            return "superseded"
        return withholding(self.board, item, self.ask.reviewed_only)

    def _too_weak(self, row: int) -> str:
        if self.scores is None:
            return "faded" if self._decay(self.corpus.items[row]) < SWEEP_BELOW else ""
        if self.unfaded[row] < self.floor or not self.unfaded[row]:
            return f"below the floor of {self.floor:g}" if self.unfaded[row] else "does not match the query"
        return "faded" if self.scores[row] < self.floor else ""

    def _claims(self, item: Item) -> list[str | int]:
        """Its text and its cluster. Clusters are of the stored texts, so an approved older one is in none."""
        groups = () if item.entry is item.before else self.board.groups_of(item)
        return [item.entry.gist, *(id(group) for group in groups if not group.why)]

    def _line(self, item: Item) -> str:
        """One entry as an agent gets it. Further lines are indented, so that none can pass for an entry."""
        entry = item.entry
        tags = [self.corpus.handles.of(item)]
        tags += ["handoff"] * (entry.type == "handoff") + ["unreviewed"] * (item.state != "reviewed")
        titled = entry.title and entry.text and not entry.subject and entry.title not in entry.text
        body = f"{entry.title}: {entry.gist}" if titled else entry.gist
        line = f"[{', '.join(tags)}] " + "\n  ".join(body.splitlines())
        return line.encode(errors="replace").decode()  # A lone surrogate cannot be sent.

    def _tokens(self, item: Item) -> int:
        return self.meaning.count(self._line(item) + "\n")

    def _score(self, row: int) -> float | None:
        return None if self.scores is None else float(self.scores[row])

    def _decay(self, item: Item) -> float:
        since = item.entry.time
        return decay(self.now - since, item.entry.half_life) if self.ask.decay and since is not None else 1.0

    def _row(self, row: int, why: str = "") -> Row:
        item = self.corpus.items[row]
        text, unreviewed = item.entry.caption, item.state != "reviewed"
        return Row(item, text, self._tokens(item), self._score(row), self._decay(item), why, unreviewed)

    def _doubts(self, hits: Sequence[Row]) -> Iterator[str]:
        board = self.board
        yield from (f"{shelf.store.label} cannot be read" for shelf in board.shelves.values() if shelf.error)
        if self.by_keywords:
            yield "ranked by keywords alone, without the model"
        if not self.meaning.exact_tokens:
            yield "tokens are estimated"
        if hits and not (board.findings.compared and all(board.is_scanned(row.item) for row in hits)):
            yield "the scan has not finished"

    def fate(self, item: Item) -> Row:
        """Why an entry is not even a near miss."""
        row = self.corpus.row_of(item)
        if row is None:
            return Row(item, item.entry.text, 0, why="it is empty" if item.entry.scaffold else "removed")
        if self.scores is None and row not in self.corpus.lasting and row not in self.first:
            return self._row(row, self._barred(row) or "it has to be asked for")
        return self._row(row, self._obstacle(row) or "others come first")
