"""What the reader has open: a Markdown file or one entry, and the place in it."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.states import TrackedEntry
from memtui.review.queues import Queues
from memtui.stores.entry_files import is_markdown, lines_of, path_of


class LinkNumber(NamedTuple):
    block: int
    number: int


@dataclass
class ReaderPlace:
    ref: EntryRef
    """The entry that it was opened on."""
    path: str | None
    """None for an entry that is not part of a Markdown file."""
    line: int = 0
    """The line of the source at which the person is."""
    top: tuple[int, int] | None = None
    """The block at the top of the screen, and the row in it. None until `line` has been brought into view."""
    link: LinkNumber | None = None

    @classmethod
    def of(cls, queues: Queues, tracked: TrackedEntry, path: str | None = None) -> ReaderPlace:
        open_store = queues.open_stores[tracked.store]
        path = path or path_of(open_store.store, tracked.entry)
        if not (is_markdown(path) and path in open_store.snapshot.image):
            return cls(tracked.ref, None)
        is_whole = path.endswith(f"/{tracked.id}")
        return cls(tracked.ref, path, 0 if is_whole else max(tracked.entry.line - 1, 0))

    def entries(self, queues: Queues) -> list[TrackedEntry]:
        """Return the entries whose text is shown."""
        if (open_store := queues.open_stores.get(self.ref.store)) is None:
            return []
        in_file = [
            tracked
            for tracked in (open_store.entries if self.path else ())
            if tracked.state != "removed" and path_of(open_store.store, tracked.entry) == self.path
        ]
        return in_file or [*filter(None, [open_store.by_key.get(self.ref.key)])]

    def tracked(self, queues: Queues) -> TrackedEntry | None:
        entries = self.entries(queues)
        above = [tracked for tracked in entries if tracked.entry.line <= self.line + 1]
        return max(above, key=lambda tracked: tracked.entry.line, default=next(iter(entries), None))

    def lines(self, queues: Queues) -> list[str]:
        open_store = queues.open_stores.get(self.ref.store)
        if open_store and self.path and self.path in open_store.snapshot.image:
            return lines_of(self.path, open_store.snapshot.image[self.path])
        return [line for tracked in self.entries(queues) for line in tracked.entry.caption.split("\n")]

    def linked(self, queues: Queues, target: str, is_name: bool) -> ReaderPlace | None:
        """Return the note that a link leads to, if an open store has it. No other file is ever read."""
        address = target.partition("|")[0].partition("#")[0].partition(' "')[0].strip("<> ")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path or ""), unquote(address)))
        for open_store in queues.open_stores.values():
            for tracked in open_store.entries if not is_name or open_store.identity == self.ref.store else ():
                file = path_of(open_store.store, tracked.entry)
                names = (posixpath.splitext(posixpath.basename(file))[0], tracked.entry.title or "")
                found = _plain(address) in map(_plain, names) if is_name else file == path
                if address and found and tracked.state != "removed":
                    return ReaderPlace(tracked.ref, file if is_markdown(file) else None)
        return None


def _plain(name: str) -> str:
    return name.casefold().removesuffix(".md").replace("_", "-")
