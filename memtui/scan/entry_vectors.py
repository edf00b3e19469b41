"""Loads or makes a vector for each open entry."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from memtui.embeddings.text_tools import TextTools
from memtui.scan.entries import entries_to_scan
from memtui.workspace.open_store import OpenStore

_CHUNK = 256


class EntryVectors:
    def __init__(self, text_tools: TextTools) -> None:
        self._text_tools = text_tools
        self._embedded: Sequence[OpenStore] | None = None
        """The open stores whose vectors are all held."""

    def embed_entries(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        if self._text_tools.vectors.ready and open_stores is not self._embedded:
            texts = list(dict.fromkeys(entry.full_text for entry in entries_to_scan(open_stores).values()))
            yield from self.embed_texts(texts, open_stores)
            self._embedded = None if self._text_tools.missing(texts) else open_stores

    def embed_texts(self, texts: Sequence[str], open_stores: Sequence[OpenStore]) -> Iterator[str]:
        """Hold a vector for each text. Where many are missing, the stores' own vectors are used."""
        text_tools = self._text_tools
        missing = text_tools.missing(texts)
        if len(missing) > _CHUNK:
            for open_store in open_stores:
                own = open_store.store.stored_vectors(open_store.snapshot) if open_store.entries else {}
                text_tools.take_over({entry.full_text: vector for entry, vector in own.items()})
            missing = text_tools.missing(missing)
        done, size = 0, _CHUNK
        while done < len(missing):
            yield f"embedding {done:,} of {len(missing):,}"
            began = time.monotonic()
            if not text_tools.fetch(missing[done : done + size]):
                return
            done += size
            size = (
                min(size * 2, _CHUNK * 16) if time.monotonic() - began < 0.2 else _CHUNK
            )  # Cached vectors are quick, so take more at once.
