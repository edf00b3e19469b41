"""What the agent will be told, by its owner's rules or by memtui's."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from memtui.detectors.flags import flags_of
from memtui.ledger.states import Item
from memtui.model import Edit, Entry
from memtui.recall.answers import Answer, Ask, Difference, Row
from memtui.recall.memtui_rules import OwnRules
from memtui.recall.owner_rules import OwnerRules
from memtui.review.queues import Board
from memtui.stores.base import Snapshot
from memtui.stores.draft import try_edits
from memtui.stores.reader import Reader
from memtui.workspace.open_store import Shelf, shelve

if TYPE_CHECKING:
    from memtui.core import Desk

_COST_SECONDS = 600
"""A standing cost can change with no write, as when a handoff expires."""


class Alert(NamedTuple):
    """An entry that must answer a saved query, and does not."""

    query: str
    item: Item
    why: str


class Previewer:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._own_rules = OwnRules(desk.meaning)
        self._owner_rules = OwnerRules(desk.meaning)
        self._costs: WeakKeyDictionary[Snapshot, tuple[object, int]] = WeakKeyDictionary()

    def rules_for(self, ask: Ask, board: Board) -> Ask:
        """A query to owners that do no ranking is put to memtui's rules."""
        shelves = _asked(ask, board)
        unranked = shelves and not any(shelf.abilities.ranks or shelf.error for shelf in shelves)
        return replace(ask, rules="memtui") if ask.query.strip() and not ask.boot and unranked else ask

    def answer(self, ask: Ask, board: Board | None = None, focus: Item | None = None) -> Answer:
        """`focus` is an entry whose fate the answer must be able to explain."""
        board = board or self._desk.board()
        now = time.time() if ask.as_of is None else ask.as_of
        if self.rules_for(ask, board).rules == "owner":
            return self._owner_rules.answer(_asked(ask, board), ask, now, focus)
        answer = self._own_rules.answer(board, ask, now, focus)
        if ask.rules == "owner":
            owners = " and ".join(dict.fromkeys(shelf.store.owner for shelf in _asked(ask, board)))
            answer.remarks.append(f"no ranking by {owners}, so these are memtui's rules")
        return answer

    def if_saved(self, ask: Ask, edits: Mapping[str, Sequence[Edit]], board: Board) -> Difference:
        """The answer as it would be after these edits, by store. Raises what saving them would raise."""
        shelves, written = dict(board.shelves), list[Entry]()
        for store, listed in edits.items():
            shelves[store], entries = self._drafted(shelves[store], listed)
            written += [entry for entry in entries if entry.fingerprint not in board.findings.flags]
        found = zip(written, flags_of(written, self._desk.settings.patterns, None), strict=True)
        flags = {**board.findings.flags, **{entry.fingerprint: listed for entry, listed in found}}
        drafted = Board(list(shelves.values()), replace(board.findings, flags=flags), board.now)
        now, then = self.answer(ask, board), self.answer(ask, drafted)
        return Difference(then, _only_in(then, now), _only_in(now, then), now.tokens - then.tokens)

    def _drafted(self, shelf: Shelf, edits: Sequence[Edit]) -> tuple[Shelf, list[Entry]]:
        """The shelf after the edits, and the entries written, which saving would approve."""
        twin = replace(shelf.store)  # A store may carry state from one reading to the next.
        snapshot, changes = try_edits(twin, shelf.snapshot, edits, time.time())
        drafted = shelve(Reader(twin), self._desk.ledger, True, snapshot)
        written = {after: before and shelf.item_of(before) for before, after in changes if after}

        def as_saved(item: Item) -> Item:
            old = written[item.entry] or item
            return item._replace(key=old.key, id=old.id, state="reviewed", pinned=old.pinned, before=None)

        items = [as_saved(item) if item.entry in written else item for item in drafted.items]
        return replace(drafted, items=[item for item in items if item.state != "removed"]), list(written)

    def standing_cost(self, shelf: Shelf) -> int:
        """The tokens that this store puts into every run."""
        now = time.time()
        terms = self._desk.meaning.exact_tokens, bool(shelf.error), now // _COST_SECONDS
        known, tokens = self._costs.get(shelf.snapshot, (None, 0))
        if known != terms:
            tokens = self._owner_rules.answer([shelf], Ask(boot=True), now).tokens
            self._costs[shelf.snapshot] = terms, tokens
        return tokens

    def saved_queries(self, board: Board) -> list[tuple[Ask, list[Item]]]:
        """Each with the entries that must answer it, less those that the person has since retired."""
        saved = []
        for shelf in board.shelves.values():
            for query, mark in shelf.queries.items():
                places = ((board.shelves.get(store), key) for store, key in mark.detail["answers"])
                found = (home.by_key.get(key) or _vanished(home, key) for home, key in places if home)
                items = [
                    item for item in found if not (item.entry.superseded_by and item.state == "reviewed")
                ]
                stores = {item.store for item in items} or {shelf.identity}
                store = stores.pop() if len(stores) == 1 else None
                saved.append(
                    (Ask(query, mark.detail["rules"], budget=mark.detail["budget"], store=store), items)
                )
        return saved

    def alerts(self, board: Board) -> list[Alert]:
        alerts = []
        for ask, items in self.saved_queries(board):
            for item in items:
                if why := self._why_left_out(ask, board, item):
                    alerts.append(Alert(ask.query, item, why))
        return alerts

    def _why_left_out(self, ask: Ask, board: Board, item: Item) -> str | None:
        shelf = board.shelves[item.store]
        if item.key not in shelf.by_key:
            gone = "removed" if shelf.abilities.own_ids else "removed or rewritten"
            return "its store cannot be read" if shelf.error else gone
        row = self.answer(replace(ask, as_of=board.now), board, item).row_of(item)
        return row.why if row else None


def _vanished(shelf: Shelf, key: str) -> Item:
    """Stands for an entry that went before it was ever approved, so that only its name is known."""
    name = key.rpartition("@")[0] or key
    return Item(shelf.identity, key, name, Entry("", name), "removed", False, len(shelf.items))


def _asked(ask: Ask, board: Board) -> list[Shelf]:
    return [shelf for shelf in board.shelves.values() if ask.store in (None, shelf.identity)]


def _only_in(answer: Answer, other: Answer) -> list[Row]:
    elsewhere = {row.item[:2] for row in other.hits}
    return [row for row in answer.hits if row.item[:2] not in elsewhere]
