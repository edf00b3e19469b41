"""Picks the few lines of a transcript that the index has to parse."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator

from memtui.agents.transcripts.reader import TranscriptReader
from memtui.disk.limits import MIB
from memtui.provenance.transcript_file import Block

Search = Callable[[bytes, bytes], list[int]]
"""Returns each place of a needle in some bytes."""

_WORTH_NUMPY = 100 * MIB


def search_for(size: int) -> Search:
    """numpy finds a short needle several times faster, which pays for its import on this many bytes."""
    return _places_by_numpy if size >= _WORTH_NUMPY else _places


def _places(data: bytes, needle: bytes) -> list[int]:
    found = [data.find(needle)]
    while found[-1] >= 0:
        found.append(data.find(needle, found[-1] + 1))
    return found[:-1]


def _places_by_numpy(data: bytes, needle: bytes) -> list[int]:
    import numpy as np

    # At an even place a needle fills a pair with its first two bytes, at an odd place with the next two.
    pairs = np.frombuffer(data, "<u2", len(data) // 2)
    even, odd = (int.from_bytes(needle[at : at + 2], "little") for at in (0, 1))
    found = ((pairs == even) | (pairs == odd)).nonzero()[0].tolist()
    return [
        at for pair in found for at in (2 * pair - 1, 2 * pair) if at >= 0 and data.startswith(needle, at)
    ]


def lines_that_matter(block: Block, reader: TranscriptReader, search: Search) -> Iterator[Block]:
    """Yield a file's first line, those that may touch memory, and the results that the reader awaits."""
    data, at = block.data, 0
    hits = [*sorted(hit for needle in reader.needles for hit in search(data, needle)), len(data)]
    while at < len(data):
        hit, is_first = hits[bisect_left(hits, at)], not (block.start or at)
        if hit == len(data) and not (reader.awaited or is_first):
            return
        start = at if reader.awaited or is_first else data.rfind(b"\n", 0, hit) + 1
        at = data.find(b"\n", start) + 1 or len(data)
        line = data[start:at]
        if (
            is_first
            or any(call.encode(errors="replace") in line for call in reader.awaited)
            or (hit < at and reader.may_be_call(line))
        ):
            yield Block(block.start + start, line)
