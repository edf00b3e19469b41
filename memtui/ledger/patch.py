"""Reversible byte patches, which the journal keeps in place of whole files."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

_SMALL = 4096
_ANCHOR = 1024
_MAX_DEPTH = 24


def checksum(data: bytes | None) -> str | None:
    return None if data is None else sha256(data).hexdigest()


class Patch(NamedTuple):
    part: str
    before: str | None
    after: str | None
    """Checksums of the whole part. None is absent."""
    hunks: list[tuple[int, str, str]]
    """Offset in the old bytes, what stood there and what replaces it, one character for each byte."""
    mode: int | None = None
    """The permissions of a created or deleted file, so that undo restores them."""
    link: str | None = None
    """Where a deleted file led, if it was a symbolic link."""

    @classmethod
    def between(cls, part: str, before: bytes | None, after: bytes | None, mode: int | None = None) -> Patch:
        return cls(part, checksum(before), checksum(after), _hunks(before or b"", after or b"", 0, 0), mode)

    def applied_to(self, data: bytes | None) -> bytes | None:
        if self.after is None:
            return None
        parts: list[bytes] = []
        data, done = data or b"", 0
        for offset, old, new in self.hunks:
            parts += (data[done:offset], new.encode("latin-1"))
            done = offset + len(old)
        return b"".join((*parts, data[done:]))

    def shows_in(self, data: bytes) -> bool | None:
        """Whether data that was written to since holds the new bytes or the old. None if both or neither."""
        text = data.decode("latin-1")
        has_old = all(old in text for _, old, _ in self.hunks)
        has_new = all(new in text for _, _, new in self.hunks)
        return None if has_old == has_new else has_new

    def reversed(self) -> Patch:
        hunks, shift = [], 0
        for offset, old, new in self.hunks:
            hunks.append((offset + shift, new, old))
            shift += len(new) - len(old)
        return Patch(self.part, self.after, self.before, hunks, self.mode)


def _hunks(old: bytes, new: bytes, offset: int, depth: int) -> list[tuple[int, str, str]]:
    """Find what differs by trimming shared ends and splitting at shared runs. difflib is quadratic."""
    head = _shared_length(old, new, from_end=False)
    old, new, offset = old[head:], new[head:], offset + head
    tail = _shared_length(old, new, from_end=True)
    old, new = old[: len(old) - tail], new[: len(new) - tail]
    if min(len(old), len(new)) > _SMALL and depth < _MAX_DEPTH:
        for eighths in (4, 3, 5, 2, 6, 1):
            here = len(old) * eighths // 8
            anchor = old[here : here + _ANCHOR]
            if (there := new.find(anchor)) >= 0 and new.find(anchor, there + 1) < 0:
                return _hunks(old[:here], new[:there], offset, depth + 1) + _hunks(
                    old[here:], new[there:], offset + here, depth + 1
                )
    return [(offset, old.decode("latin-1"), new.decode("latin-1"))] if old or new else []


def _shared_length(first: bytes, second: bytes, from_end: bool) -> int:
    def window(data: bytes, start: int, size: int) -> bytes:
        return data[len(data) - start - size : len(data) - start] if from_end else data[start : start + size]

    shared, most, step = 0, min(len(first), len(second)), 1 << 16
    while step:
        if shared + step <= most and window(first, shared, step) == window(second, shared, step):
            shared += step
        else:
            step //= 2
    return shared
