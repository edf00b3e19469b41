"""What keeps a whole store from serving its agent. It needs no scan, so that `summary` can tell of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

from memtui.detectors.structure import conflict_markers
from memtui.model import Advice
from memtui.stores.base import Gauge, Snapshot
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

_NO_ROOM = 0.95
"""From this share of a limit, an ordinary new memory may no longer fit."""
_TROUBLES: WeakKeyDictionary[Snapshot, list[Advice]] = WeakKeyDictionary()
"""Every new overview asks, and the answer takes a look at every entry."""


def store_troubles(open_store: OpenStore) -> Sequence[Advice]:
    """Return the troubles of a store that could be read."""
    snapshot = open_store.snapshot
    if open_store.error:
        return []
    if (known := _TROUBLES.get(snapshot)) is None:
        known = _TROUBLES[snapshot] = list(_troubles_in(snapshot))
    return known


def _troubles_in(snapshot: Snapshot) -> Iterator[Advice]:
    if snapshot.owner_error:
        yield Advice("damaged", f"the agent cannot load it, so it has no memory: {snapshot.owner_error}")
    elif snapshot.repair:
        yield Advice("damaged", next(iter(snapshot.warnings), f"it needs a repair: {snapshot.repair}"))
    if snapshot.withheld:
        yield Advice("withheld", snapshot.withheld)
    cut = sum(
        any(advice.kind == "cut" for advice in entry.advice) for entry in snapshot.entries if entry.advice
    )
    lost = f"{counted(cut, 'entry does', 'entries do')} not reach the agent in full"
    full = [gauge for gauge in snapshot.gauges if gauge.used >= _NO_ROOM * gauge.limit]
    if gauge := max(full, key=lambda gauge: gauge.used / max(gauge.limit, 1), default=None):
        state = (
            f"full ({fill(gauge)}):"
            if gauge.used >= gauge.limit
            else f"nearly full ({fill(gauge)}); when full,"
        )
        yield Advice("full", f"{state} {gauge.when_full}" + f"; {lost}" * bool(cut))
    elif cut:
        yield Advice("cut", lost)
    if marked := next(filter(conflict_markers, snapshot.with_structure), None):
        where = f", at {marked.where}" if marked.where else ""
        yield Advice("conflict-markers", f"a git merge is unfinished{where}")


def fill(gauge: Gauge) -> str:
    return f"{gauge.used:,} of {gauge.limit:,} {gauge.unit}"
