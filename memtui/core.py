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

from memtui.embeddings.text_tools import TextTools
from memtui.errors import MemtuiError, Refused
from memtui.ledger.journal import Journal
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.states import TrackedEntry
from memtui.model import LONG_ID, SHORT_ID_LENGTH
from memtui.paths import data_folder
from memtui.review.queues import Queues
from memtui.scan.came_back import retired_entries
from memtui.scan.scanner import Scanner
from memtui.settings import load_settings
from memtui.stores.base import Store
from memtui.stores.reader import Reader
from memtui.workspace.discovery import stores_at
from memtui.workspace.open_store import OpenStore, hazard_of, load_open_store
from memtui.workspace.scope import Scope, find_stores, store_for_new_entries

if TYPE_CHECKING:
    from memtui.actions.actions import Actions
    from memtui.ledger.writer import Writer
    from memtui.recall.preview import Previewer


class Core:
    """`refresh` and the actions run one at a time. Scans and previews may run beside them."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.settings = load_settings()
        self.ledger = Ledger(data_folder())
        chosen = find_stores(scope, self.settings, self.ledger)
        self.places, self.hidden = chosen.places, chosen.hidden
        self.journal = Journal(self.ledger)
        self.text_tools = TextTools(scope.offline)
        self.scanner = Scanner(self.ledger, self.text_tools, self.settings.patterns)
        self.open_stores: Sequence[OpenStore] = ()
        self.mutex = threading.RLock()
        self._notices, self._unmade = chosen.problems, chosen.unmade
        self._readers = {store.identity: Reader(store) for store in chosen.stores}
        self._ledger_version: tuple[int, int] | None = None
        self._queues = Queues((), self.scanner.findings, 0.0)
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
        self.text_tools.vectors.close()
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
        old = {open_store.identity: open_store for open_store in self.open_stores}
        open_stores = []
        for identity, reader in self._readers.items():
            open_store = old.get(identity)
            outdated = reader.poll() or identity in decided or version != self._ledger_version
            if (
                not open_store
                or outdated
                or (reader.snapshot or open_store.snapshot) is not open_store.snapshot
                or (open_store.hazard != hazard_of(reader.store, self.ledger, self.scope.force))
            ):
                open_store = load_open_store(reader, self.ledger, self.scope.force)
            open_stores.append(open_store)
        self._ledger_version = version
        changed = open_stores != list(self.open_stores)
        if changed:
            self.open_stores = open_stores
        return changed

    def rediscover(self) -> None:
        """Open stores that have come into being since the start."""
        for store in find_stores(self.scope, self.settings, self.ledger).stores:
            self.reader(store)

    def reader(self, store: Store) -> Reader:
        """The reader of a store, which is open from now on."""
        with self.mutex:
            return self._readers.setdefault(store.identity, Reader(store))

    def open_store(self, store: Store | str) -> OpenStore:
        """By identity, or by a store that need not be open yet."""
        with self.mutex:
            identity = store if isinstance(store, str) else self.reader(store).store.identity
            if all(open_store.identity != identity for open_store in self.open_stores):
                self.refresh()
            return next(open_store for open_store in self.open_stores if open_store.identity == identity)

    def open_store_at(self, path: str) -> OpenStore:
        return self.open_store(stores_at(path)[0])

    def store_for_new_entries(self) -> Store:
        stores = [open_store.store for open_store in self.open_stores]
        return self._unmade or store_for_new_entries(self.scope, stores, self.places)

    def queues(self, now: float | None = None) -> Queues:
        queues, open_stores, findings = self._queues, self.open_stores, self.scanner.findings
        if now is not None:
            return Queues(open_stores, findings, now)
        if (
            queues.findings is not findings
            or list(queues.open_stores.values()) != list(open_stores)
            or time.time() - queues.now > 600
        ):
            self._queues = queues = Queues(open_stores, findings, time.time())
        return queues

    def wait_for_tools(self, progress: Callable[[str], None] | None = None, model: bool = True) -> None:
        """For commands, which wait where the app would go on without."""
        self.text_tools.patient = True
        self.text_tools.tokens.load()
        if model:
            self.text_tools.vectors.load(progress)

    def scan_steps(
        self, now: float | None = None, cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        """The whole scan, which yields its progress. What is done is kept if the caller stops early."""
        open_stores, scanner = self.open_stores, self.scanner
        yield from scanner.flag_thoroughly(open_stores)
        yield from scanner.compare(open_stores, cancelled)
        scanner.find_came_back(open_stores)
        scanner.find_stale(open_stores, now or time.time())

    def scan(self, now: float | None = None) -> Queues:
        for _ in self.scan_steps(now):
            pass
        return self.queues(now)

    def find(self, name: str, expect: str | None = None) -> TrackedEntry:
        """The entry with this id. `PATH:ID` names one of several stores, by its path or a folder above."""
        matches = [
            tracked for open_store in self.open_stores for tracked in open_store.entries if tracked.id == name
        ]
        if not matches and len(name) >= SHORT_ID_LENGTH:
            everything = (tracked for open_store in self.open_stores for tracked in open_store.entries)
            matches = [
                tracked
                for tracked in everything
                if tracked.id.startswith(name) and LONG_ID.fullmatch(tracked.id)
            ]
        for cut in re.finditer("(?<=.):", "" if matches else name):
            place = os.path.realpath(os.path.expanduser(name[: cut.start()]))
            open_stores = (
                open_store
                for open_store in self.open_stores
                if f"{open_store.identity}/".startswith(f"{place}/")
            )
            matches += [
                tracked
                for open_store in open_stores
                for tracked in open_store.entries
                if tracked.id == name[cut.end() :]
            ]
        if not matches:
            if error := next((open_store.error for open_store in self.open_stores if open_store.error), None):
                raise error
            if retired_entries(self.ledger, self.open_stores, name):
                way_on = "`memtui history` lists that action, and `memtui undo N` takes it back"
                raise MemtuiError(f"no entry has the id {name} since you took it out; {way_on}")
            raise MemtuiError(f"no entry has the id {name}; `memtui report --all` lists the ids")
        if len(matches) > 1:
            paths = " and ".join(
                dict.fromkeys(str(self.open_store(tracked.store).store.path) for tracked in matches)
            )
            raise MemtuiError(f"{name} is in {paths}; name one with --store PATH, or as PATH:{name}")
        if expect is not None and matches[0].entry.fingerprint != expect:
            raise Refused(f"{name} has changed since that fingerprint was taken, so nothing was done")
        return matches[0]
