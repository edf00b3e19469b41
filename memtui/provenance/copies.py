"""Finds the agents' own files that still hold a text: transcripts, file history and prompt history."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from memtui.agents.transcripts.registry import READERS
from memtui.disk.limits import MIB
from memtui.disk.spellings import spellings
from memtui.stores.places import Places


def agents_files_holding(texts: Iterable[str], places: Places) -> Iterator[str]:
    needles = list(
        {form.encode("utf-8", "surrogatepass") for text in texts for form in spellings(text) if text}
    )
    for reader in READERS.values() if needles else ():
        for path in (*sorted(reader.transcripts(places)), *sorted(reader.other_copies(places))):
            if os.path.isfile(path) and _holds(path, needles):
                yield path


def _holds(path: str, needles: Sequence[bytes]) -> bool:
    overlap, tail = max(map(len, needles)), b""
    with suppress(OSError), open(path, "rb") as file:
        while block := file.read(MIB):
            block = tail + block
            if any(needle in block for needle in needles):
                return True
            tail = block[-overlap:]
    return False
