"""What the agent will be told, by its owner's rules or by memtui's."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from memtui.desk.answers import Answer, Ask, Difference, Row, StoreAnswer
from memtui.desk.board import Board
from memtui.desk.own_rules import OwnRules
from memtui.desk.shelf import Shelf, shelve
from memtui.model import Edit
from memtui.review.states import Item
from memtui.stores.base import Snapshot
from memtui.stores.draft import try_edits
from memtui.stores.reader import Reader
from memtui.stores.serving import Request

if TYPE_CHECKING:
    from memtui.desk.desk import Desk


class Alert(NamedTuple):
    """An entry that must answer a saved query, and no longer does."""

    query: str
    item: Item
    why: str


class Previewer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._meaning = desk.meaning
        self._own_rules = OwnRules(desk.meaning)
        self._costs: WeakKeyDictionary[Snapshot, tuple[bool, int]] = WeakKeyDictionary()

    def rules_for(self, ask: Ask, board: Board) -> Ask:
        """A query to owners that do no ranking is put to memtui's rules."""
        shelves = self._asked(ask, board)
        unranked = shelves and not any(shelf.abilities.ranks or shelf.error for shelf in shelves)
        return replace(ask, rules="memtui") if ask.query.strip() and not ask.boot and unranked else ask

    def answer(self, ask: Ask, board: Board | None = None, focus: Item | None = None) -> Answer:
        """`focus` is an entry whose fate the answer must be able to explain."""
        board = board or self._desk.board()
        now = time.time() if ask.as_of is None else ask.as_of
        if self.rules_for(ask, board).rules == "memtui":
            answer = self._own_rules.answer(board, ask, now, focus)
            if ask.rules == "owner":
                owners = " and ".join(dict.fromkeys(shelf.store.owner for shelf in self._asked(ask, board)))
                answer.remarks.append(f"no ranking by {owners}, so these are memtui's rules")
            return answer
        answer = Answer("owner")
        for shelf in self._asked(ask, board):
            self._add_owner(answer, shelf, ask, now)
        budgets = [store.budget for store in answer.stores]
        answer.budget = sum(filter(None, budgets)) if budgets and None not in budgets else None
        answer.tokens = sum(store.tokens for store in answer.stores)
        if focus and not answer.explain(focus) and any(store.store == focus.store for store in answer.stores):
            answer.focus = self._fate(board.shelves[focus.store], focus, ask, now, answer)
        return answer

    @staticmethod
    def _asked(ask: Ask, board: Board) -> list[Shelf]:
        return [shelf for shelf in board.shelves.values() if ask.store in (None, shelf.identity)]

    def _add_owner(self, answer: Answer, shelf: Shelf, ask: Ask, now: float) -> None:
        if fault := (shelf.error.cause if shelf.error else shelf.snapshot.owner_error):
            answer.stores.append(StoreAnswer(shelf.identity, ask.budget, 0, fault if shelf.error else None))
            answer.inexact += [f"{shelf.store.label} cannot be read"] if shelf.error else []
            answer.remarks.append(f"the agent gets nothing from {shelf.store.label}: {fault}")
            return
        query = ask.query if shelf.abilities.ranks else ""
        request = Request(
            now, query, ask.boot or not query, ask.k, ask.budget, ask.min_score, ask.type, ask.decay
        )
        served = shelf.store.serve(shelf.snapshot, request, self._meaning)
        hits = [
            Row(item, hit.text, hit.tokens, hit.score, hit.decay, "", item.state != "reviewed")
            for hit in served.hits
            if (item := shelf.item_of(hit.entry))
        ]
        left_out = [
            Row(item, left.entry.text, self._meaning.count(left.entry.text), left.score, why=left.why)
            for left in served.left_out
            if (item := shelf.item_of(left.entry))
        ]
        tokens, text, inexact = served.tokens, served.text, served.inexact
        budget = served.budget if ask.budget is None else ask.budget
        if (
            budget is not None
            and max(tokens, sum(row.tokens for row in hits)) > budget
            and served.budget != budget
        ):
            hits, cut, text = self._cut_to(hits, budget)
            tokens, left_out = sum(row.tokens for row in hits), cut + left_out
            inexact = f"cut to your budget; {shelf.store.owner} has none and gives {served.tokens:,} tokens"
        answer.hits += hits
        answer.left_out += left_out
        answer.text = "\n\n".join(filter(None, (answer.text, text)))
        answer.stores.append(StoreAnswer(shelf.identity, budget, tokens, inexact))
        answer.inexact += [inexact] if inexact and inexact not in answer.inexact else []
        answer.remarks += [served.remark] if served.remark and served.remark not in answer.remarks else []

    def _cut_to(self, hits: Sequence[Row], budget: int) -> tuple[list[Row], list[Row], str]:
        kept, cut, used = [], [], 0
        for row in hits:
            if used + row.tokens <= budget:
                kept.append(row)
                used += row.tokens
            else:
                cut.append(row._replace(why="over budget"))
        while self._meaning.count(text := "\n".join(row.text for row in kept)) > budget:
            cut.insert(0, kept.pop()._replace(why="over budget"))
        return kept, cut, text

    def _fate(self, shelf: Shelf, item: Item, ask: Ask, now: float, answer: Answer) -> Row:
        """Why an entry is not even a near miss."""
        row = Row(item, item.entry.text, 0)
        if item.state == "removed" or item.entry.superseded_by:
            return row._replace(why="removed" if item.state == "removed" else "superseded")
        if not (ask.query and shelf.abilities.ranks):
            return row._replace(why="not part of what a run starts with")
        alone = shelf.store.score(
            shelf.snapshot, item.entry, Request(now, ask.query, decay=ask.decay), self._meaning
        )
        scores = [hit.score for hit in answer.hits if hit.score is not None]
        if alone is None or not scores:
            return row._replace(why="does not match the query", score=alone)
        return row._replace(
            why=f"too far from the query; the last one given has {min(scores):.2f}", score=alone
        )

    def if_saved(self, ask: Ask, edits: Mapping[str, Sequence[Edit]], board: Board) -> Difference:
        """The answer as it would be after these edits, by store. Raises what saving them would raise."""
        shelves = dict(board.shelves)
        for store, listed in edits.items():
            shelf = shelves[store]
            twin = replace(shelf.store)  # A store may carry state from one reading to the next.
            snapshot, changes = try_edits(twin, shelf.snapshot, listed, time.time())
            drafted = shelve(Reader(twin), self._desk.ledger, True, snapshot)
            written = {after: before and shelf.item_of(before) for before, after in changes if after}
            items = [
                item._replace(state="reviewed", before=None, key=(written[item.entry] or item).key)
                if item.entry in written
                else item
                for item in drafted.items
            ]
            shelves[store] = replace(drafted, items=items)
        now, then = (
            self.answer(ask, board),
            self.answer(ask, Board(list(shelves.values()), board.findings, board.now)),
        )
        then.inexact = now.inexact
        had, has = ({row.item[:2] for row in answer.hits} for answer in (now, then))
        entering = [row for row in then.hits if row.item[:2] not in had]
        return Difference(
            then, entering, [row for row in now.hits if row.item[:2] not in has], now.tokens - then.tokens
        )

    def standing_cost(self, shelf: Shelf) -> int:
        """The tokens that this store puts into every run."""
        exact, tokens = self._costs.get(shelf.snapshot, (None, 0))
        if exact != self._meaning.exact_tokens:
            exact, answer = self._meaning.exact_tokens, Answer("owner")
            self._add_owner(answer, shelf, Ask(boot=True), time.time())
            self._costs[shelf.snapshot] = exact, (tokens := answer.stores[0].tokens)
        return tokens

    def saved_queries(self, board: Board) -> list[tuple[Ask, list[Item]]]:
        """Each with the entries that must answer it, less those that the person has since deleted."""
        saved = []
        for shelf in board.shelves.values():
            for query, mark in shelf.queries.items():
                places = ((board.shelves.get(store), key) for store, key in mark.detail["answers"])
                items = [item for home, key in places if home and (item := home.by_key.get(key))]
                ask = Ask(query, mark.detail["rules"], budget=mark.detail["budget"])
                saved.append(
                    (
                        replace(ask, store=shelf.identity)
                        if len({item.store for item in items}) < 2
                        else ask,
                        items,
                    )
                )
        return saved

    def alerts(self, board: Board) -> list[Alert]:
        alerts = []
        for ask, items in self.saved_queries(board):
            given = {row.item[:2] for row in self.answer(ask, board).hits}
            for item in items:
                if item[:2] not in given:
                    why = self.answer(ask, board, item).explain(item).removeprefix("not given: ")
                    alerts.append(Alert(ask.query, item, why or "removed"))
        return alerts
