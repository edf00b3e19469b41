"""The open stores, the ledger and the scan, behind one object."""

from __future__ import annotations

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Self

from memtui.embeddings.text_tools import Meaning
from memtui.errors import MemtuiError, Refused
from memtui.ledger.journal import Journal
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.states import Item
from memtui.model import LONG_ID, SHORT_ID_LENGTH
from memtui.paths import data_folder
from memtui.review.queues import Board
from memtui.scan.came_back import retired_items
from memtui.scan.scanner import Scanner
from memtui.settings import load_settings
from memtui.stores.base import Store
from memtui.stores.reader import Reader
from memtui.workspace.discovery import stores_at
from memtui.workspace.open_store import Shelf, hazard_of, shelve
from memtui.workspace.scope import Choice, choose, store_for_new_entries

if TYPE_CHECKING:
    from memtui.actions.actions import Actions
    from memtui.ledger.writer import Writer
    from memtui.recall.preview import Previewer


class Desk:
    """`refresh` and the actions run one at a time. Scans and previews may run beside them."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self.settings = load_settings()
        self.ledger = Ledger(data_folder())
        chosen = choose(choice, self.settings, self.ledger)
        self.places, self.hidden = chosen.places, chosen.hidden
        self.journal = Journal(self.ledger)
        self.meaning = Meaning(choice.offline)
        self.scanner = Scanner(self.ledger, self.meaning, self.settings.patterns)
        self.shelves: Sequence[Shelf] = ()
        self.mutex = threading.RLock()
        self._notices, self._unmade = chosen.problems, chosen.unmade
        self._readers = {store.identity: Reader(store) for store in chosen.stores}
        self._ledger_version: tuple[int, int] | None = None
        self._board = Board((), self.scanner.findings, 0.0)
        for store in chosen.stores:
            store.clear_stale_lock()
        try:
            if self.journal.unfinished():
                self._notices += self.writer.recover()
        except LedgerReplaced:
            pass
        self.refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Waits for an action that is under way."""
        self.meaning.vectors.close()
        with self.mutex:
            self.ledger.close()

    @cached_property
    def writer(self) -> Writer:
        from memtui.actions.redact import forget_texts
        from memtui.ledger.writer import Writer

        return Writer(self.ledger, lambda texts: forget_texts(self, texts))

    @cached_property
    def act(self) -> Actions:
        from memtui.actions.actions import Actions

        return Actions(self)

    @cached_property
    def preview(self) -> Previewer:
        from memtui.recall.preview import Previewer

        return Previewer(self)

    def take_notices(self) -> list[str]:
        """What the person should hear once: a damaged ledger, an interrupted action."""
        notices = [*self._notices, *filter(None, [self.ledger.notice])]
        self._notices, self.ledger.notice = [], None
        return notices

    def refresh(self, decided: Sequence[str] = ()) -> bool:
        """Pick up what agents and other windows wrote, and decisions on these stores. True if any."""
        with self.mutex:
            try:
                return self._refresh(decided)
            except LedgerReplaced:
                return self._refresh(list(self._readers))

    def _refresh(self, decided: Sequence[str]) -> bool:
        version = self.ledger.outside_version()
        old = {shelf.identity: shelf for shelf in self.shelves}
        shelves = []
        for identity, reader in self._readers.items():
            shelf = old.get(identity)
            outdated = reader.poll() or identity in decided or version != self._ledger_version
            if (
                not shelf
                or outdated
                or (reader.snapshot or shelf.snapshot) is not shelf.snapshot
                or (shelf.hazard != hazard_of(reader.store, self.ledger, self.choice.force))
            ):
                shelf = shelve(reader, self.ledger, self.choice.force)
            shelves.append(shelf)
        self._ledger_version = version
        changed = shelves != list(self.shelves)
        if changed:
            self.shelves = shelves
        return changed

    def rediscover(self) -> None:
        """Open stores that have come into being since the start."""
        for store in choose(self.choice, self.settings, self.ledger).stores:
            self.reader(store)

    def reader(self, store: Store) -> Reader:
        """The reader of a store, which is open from now on."""
        with self.mutex:
            return self._readers.setdefault(store.identity, Reader(store))

    def shelf(self, store: Store | str) -> Shelf:
        """By identity, or by a store that need not be open yet."""
        with self.mutex:
            identity = store if isinstance(store, str) else self.reader(store).store.identity
            if all(shelf.identity != identity for shelf in self.shelves):
                self.refresh()
            return next(shelf for shelf in self.shelves if shelf.identity == identity)

    def shelf_at(self, path: str) -> Shelf:
        return self.shelf(stores_at(path)[0])

    def store_for_new_entries(self) -> Store:
        stores = [shelf.store for shelf in self.shelves]
        return self._unmade or store_for_new_entries(self.choice, stores, self.places)

    def board(self, now: float | None = None) -> Board:
        board, shelves, findings = self._board, self.shelves, self.scanner.findings
        if now is not None:
            return Board(shelves, findings, now)
        if (
            board.findings is not findings
            or list(board.shelves.values()) != list(shelves)
            or time.time() - board.now > 600
        ):
            self._board = board = Board(shelves, findings, time.time())
        return board

    def wait_for_tools(self, progress: Callable[[str], None] | None = None, model: bool = True) -> None:
        """For commands, which wait where the app would go on without."""
        self.meaning.patient = True
        self.meaning.tokens.load()
        if model:
            self.meaning.vectors.load(progress)

    def scan_steps(
        self, now: float | None = None, cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        """The whole scan, which yields its progress. What is done is kept if the caller stops early."""
        shelves, scanner = self.shelves, self.scanner
        yield from scanner.flag_thoroughly(shelves)
        yield from scanner.compare(shelves, cancelled)
        scanner.find_comebacks(shelves)
        scanner.find_stale(shelves, now or time.time())

    def scan(self, now: float | None = None) -> Board:
        for _ in self.scan_steps(now):
            pass
        return self.board(now)

    def find(self, name: str, expect: str | None = None) -> Item:
        """The entry with this id. `PATH:ID` names one of several stores, by its path or a folder above."""
        matches = [item for shelf in self.shelves for item in shelf.items if item.id == name]
        if not matches and len(name) >= SHORT_ID_LENGTH:
            everything = (item for shelf in self.shelves for item in shelf.items)
            matches = [item for item in everything if item.id.startswith(name) and LONG_ID.fullmatch(item.id)]
        for cut in re.finditer("(?<=.):", "" if matches else name):
            place = os.path.realpath(os.path.expanduser(name[: cut.start()]))
            shelves = (shelf for shelf in self.shelves if f"{shelf.identity}/".startswith(f"{place}/"))
            matches += [item for shelf in shelves for item in shelf.items if item.id == name[cut.end() :]]
        if not matches:
            if error := next((shelf.error for shelf in self.shelves if shelf.error), None):
                raise error
            if retired_items(self.ledger, self.shelves, name):
                way_on = "`memtui history` lists that action, and `memtui undo N` takes it back"
                raise MemtuiError(f"no entry has the id {name} since you took it out; {way_on}")
            raise MemtuiError(f"no entry has the id {name}; `memtui report --all` lists the ids")
        if len(matches) > 1:
            paths = " and ".join(dict.fromkeys(str(self.shelf(item.store).store.path) for item in matches))
            raise MemtuiError(f"{name} is in {paths}; name one with --store PATH, or as PATH:{name}")
        if expect is not None and matches[0].entry.fingerprint != expect:
            raise Refused(f"{name} has changed since that fingerprint was taken, so nothing was done")
        return matches[0]
