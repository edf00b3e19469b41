"""Replays the writes to one file, to tell which of them added or removed each line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from memtui.provenance.write import Origin, Write, line_hash


class FileHistory:
    def __init__(self, writes: Sequence[Write] = ()) -> None:
        """`writes` are oldest first."""
        self.writes = writes
        self._standing: dict[bytes, list[Write]] = {}
        """For each line, the write that added each copy of it."""
        self._removers: dict[bytes, Write] = {}
        for write in writes:
            self._replay(write)

    def _replay(self, write: Write) -> None:
        standing, added = self._standing, Counter(write.added)
        removed = list(write.removed)
        if write.replaces_all:
            held = Counter({line: len(authors) for line, authors in standing.items()})
            removed = list((held if write.is_certain else held - added).elements())
            added = added if write.is_certain else added - held
        for line in removed:
            standing[line] = standing.get(line, [])[1:]
            self._removers[line] = write
        for line in added.elements():
            if line not in write.background.repeated:
                standing.setdefault(line, []).append(write)

    def until(self, time: float) -> FileHistory:
        return FileHistory([write for write in self.writes if write.time <= time])

    def as_written(self, texts: Sequence[str]) -> list[str]:
        """Return an entry's lines with the bullet that a run wrote, which the entry's text leaves out."""
        first, *rest = texts
        spellings = (bullet + first for bullet in ("", "- ", "* ", "+ "))
        return [next((text for text in spellings if line_hash(text) in self._standing), first), *rest]

    def origins(self, lines: Sequence[str]) -> list[Origin | None]:
        """Return where each line of the file came from. A blank line has no origin."""
        if not self.writes:
            return [None] * len(lines)
        keys = {at: line_hash(line) for at, line in enumerate(lines) if line.strip()}
        copies = Counter(keys.values())
        found: dict[int, Write] = {}
        for at, key in keys.items():
            authors = self._standing.get(key, [])[-copies[key] :]
            if len(authors) == copies[key] and len(set(authors)) == 1:
                found[at] = authors[0]
        # Of equal lines, a copy is a write's only if it stands beside another line of that write.
        order = list(keys)
        for before, at, after in zip([-1, *order], order, [*order[1:], -1], strict=False):
            if at not in found:
                beside = {found.get(other) for other in (before, after) if copies[keys.get(other, b"")] == 1}
                if (
                    len(likely := {write for write in self._standing.get(keys[at], ()) if write in beside})
                    == 1
                ):
                    found[at] = likely.pop()
        return [
            Origin(found[at], found[at].background.outside.get(keys[at])) if at in found else None
            for at in range(len(lines))
        ]

    def remover(self, line: str) -> Write | None:
        """Return the write that took out a line which the file no longer has."""
        return self.remover_of(line_hash(line)) if line.strip() else None

    def remover_of(self, key: bytes) -> Write | None:
        if self._standing.get(key):
            return None
        if key in self._removers or not self.writes:
            return self._removers.get(key)
        # Deleting or overwriting a file also takes the lines that no run wrote.
        last = self.writes[-1]
        overwrote = last.replaces_all and not (last.is_certain and last.added)
        return last if overwrote and key not in last.added else None
