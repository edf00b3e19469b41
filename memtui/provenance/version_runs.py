"""Finds the write behind each recorded version of an entry."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.ledger.versions import Version
from memtui.provenance.history import FileHistory
from memtui.provenance.store_trace import file_of
from memtui.provenance.traces import Traces
from memtui.provenance.write import Write
from memtui.workspace.open_store import OpenStore

_LAG_SECONDS = 5
"""A call is recorded when it ends, which may be after memtui saw what it wrote."""


def writes_of_versions(
    traces: Traces, open_stores: Sequence[OpenStore], versions: Sequence[Version]
) -> list[Write | None]:
    """`versions` are newest first. A version gets a write only for what sets it apart from the one before."""
    stores = {open_store.identity: open_store for open_store in open_stores}
    last: dict[tuple[str, str], str] = {}
    found: list[Write | None] = []
    for version in reversed(versions):
        open_store, name = stores[version.store], (version.store, version.key)
        tracked = open_store.by_key.get(version.key)
        before = last.get(name, tracked.before.text if tracked and tracked.before else "")
        last[name] = after = version.entry.text
        if version.change == "removed":
            before, after, last[name] = after, "", ""
        history = traces.files.get(file_of(open_store, version.entry), FileHistory())
        moments = (version.time, version.time + _LAG_SECONDS)
        writes = (_latest_write(history.until(moment), before, after) for moment in moments)
        found.append(next(filter(None, writes), None))
    return found[::-1]


def _latest_write(history: FileHistory, before: str, after: str) -> Write | None:
    old, new = (history.as_written(text.split("\n")) for text in (before, after))
    if added := {line for line in new if line.strip()}.difference(old):
        origins = zip(new, history.origins(new), strict=True)
        writes = [origin.write for line, origin in origins if origin and line in added]
    else:
        writes = [write for write in map(history.remover, set(old).difference(new)) if write]
    return max(writes, key=lambda write: write.time, default=None)
