"""Reads a transcript in blocks of whole lines, in bounded memory, while its agent may be appending."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from memtui.disk.limits import MIB

LOOK_BACK = 24 * MIB
"""How far before a write its prompt and sources are sought."""
_BLOCK = MIB // 4
_LONGEST_LINE = 8 * MIB
_EDGE = 64


class Block(NamedTuple):
    """One or more lines, and the byte at which they start."""

    start: int
    data: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.data)


class TranscriptFile:
    """An open transcript. It holds on to the last blocks, so that looking back needs no second read."""

    def __init__(self, path: str) -> None:
        self._file = open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb")  # noqa: SIM115 (see close)
        self._kept: deque[Block] = deque()
        self.read_to = 0
        """The end of the last whole line that `blocks` has passed."""

    def close(self) -> None:
        self._file.close()

    def blocks(self, start: int) -> Iterator[Block]:
        """Yield from `start` on. A half-written last line is left for later, and a huge one is skipped."""
        self.read_to = start
        self._kept.clear()
        self._file.seek(start)
        while data := self._file.read(_BLOCK):
            if not data.endswith(b"\n"):
                data += self._file.readline(_LONGEST_LINE)
            whole = data.rfind(b"\n") + 1
            rest = data[whole:]
            block = Block(self.read_to, data if not rest or _is_complete(rest) else data[:whole])
            self.read_to = block.end
            self._kept.append(block)
            while self._kept[0].end < block.start - LOOK_BACK:
                self._kept.popleft()
            yield block
            if len(block.data) < len(data) and not (len(rest) >= _LONGEST_LINE and self._skip_line()):
                return

    def _skip_line(self) -> bool:
        while piece := self._file.readline(_BLOCK):
            if piece.endswith(b"\n"):
                self.read_to = self._file.tell()
                return True
        return False

    def lines(self, start: int, end: int) -> Iterator[Block]:
        """Yield the lines up to the one that reaches `end`. The first is cut if `start` lies inside it."""
        is_kept = self._kept and self._kept[0].start <= start and end <= self._kept[-1].end
        for block in list(self._kept) if is_kept else self.blocks(start):
            at = max(0, start - block.start)
            while at < len(block.data):
                after = block.data.find(b"\n", at) + 1 or len(block.data)
                yield Block(block.start + at, block.data[at:after])
                if block.start + (at := after) >= end:
                    return

    def line_at(self, start: int) -> bytes:
        self._file.seek(start)
        return self._file.readline(_LONGEST_LINE)

    def seal(self, end: int) -> bytes:
        """Return a hash of the bytes at both ends of the first `end`, which tells a replaced file."""
        size, descriptor = min(_EDGE, end), self._file.fileno()
        edges = os.pread(descriptor, size, 0) + os.pread(descriptor, size, end - size)
        return blake2b(edges, digest_size=8).digest()


def _is_complete(line: bytes) -> bool:
    try:
        return len(line) < _LONGEST_LINE and line.endswith(b"}") and bool(json.loads(line))
    except (ValueError, RecursionError):
        return False
