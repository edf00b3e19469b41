"""Which entries the scan looks at, and in which order."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.model import Entry
from memtui.workspace.open_store import OpenStore


def comparable(entry: Entry) -> bool:
    """Whether it makes a claim that another entry could repeat or contradict."""
    silent = entry.superseded_by or entry.scaffold or entry.archived or entry.is_skill
    is_stock = entry.advice and any(advice.kind == "stock" for advice in entry.advice)
    return not (silent or is_stock or entry.full_text.rstrip()[-1:] in ("", ":"))


def entries_to_scan(open_stores: Sequence[OpenStore], with_removed: bool = True) -> dict[str, Entry]:
    """Return the entries by fingerprint, the unreviewed first."""
    entries = [
        tracked
        for open_store in open_stores
        for tracked in (*open_store.entries, *open_store.structure)
        if with_removed or tracked.state != "removed"
    ]
    waiting = {tracked.entry.fingerprint: tracked.entry for tracked in entries if tracked.state != "reviewed"}
    # The approved text of a changed entry is scanned too, since `--reviewed-only` serves it.
    earlier = {
        tracked.before.fingerprint: tracked.before for tracked in entries if with_removed and tracked.before
    }
    return waiting | {tracked.entry.fingerprint: tracked.entry for tracked in entries} | earlier
