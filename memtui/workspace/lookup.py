"""Finds the entry that a typed id names, and names entries in messages."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from memtui.errors import MemtuiError
from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.ledger import Ledger
from memtui.ledger.states import TrackedEntry
from memtui.model import LONG_ID, SHORT_ID_LENGTH, short_id
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore
from memtui.workspace.retired import retired_entries


def name_of(entries: Sequence[TrackedEntry]) -> str:
    """Return the id of one entry, or the count of several."""
    return short_id(entries[0].id) if len(entries) == 1 else counted(len(entries), "entry", "entries")


def find_entry(open_stores: Sequence[OpenStore], ledger: Ledger, name: str) -> TrackedEntry:
    """Return the entry with this id. `PATH:ID` picks a store by its path, a folder above or its project."""
    everything = [tracked for open_store in open_stores for tracked in open_store.by_key.values()]
    matches = [tracked for tracked in everything if tracked.id == name]
    if not matches and len(name) >= SHORT_ID_LENGTH:
        matches = [
            tracked for tracked in everything if tracked.id.startswith(name) and LONG_ID.fullmatch(tracked.id)
        ]
    for colon in re.finditer("(?<=.):", "" if matches else name):
        place = os.path.realpath(os.path.expanduser(name[: colon.start()]))
        named = (open_store for open_store in open_stores if _is_at(open_store, place))
        found = [tracked for each in named for tracked in each.entries if tracked.id == name[colon.end() :]]
        matches += [tracked for tracked in found if tracked.store == place] or found
    if not matches:
        if error := next((open_store.error for open_store in open_stores if open_store.error), None):
            raise error
        if retired_entries(ledger, open_stores, name):
            way_on = "`memtui history` lists that action, and `memtui undo N` takes it back"
            raise MemtuiError(f"no entry has the id {name} since you took it out; {way_on}")
        raise MemtuiError(f"no entry has the id {name}; `memtui report --all` lists the ids")
    if len(matches) > 1:
        paths = {open_store.identity: str(open_store.store.path) for open_store in open_stores}
        stores = list(dict.fromkeys(paths[tracked.store] for tracked in matches))
        holders = " and ".join(stores if len(stores) <= 3 else [*stores[:2], f"{len(stores) - 2} more"])
        raise MemtuiError(f"{name} is in {holders}; name one with --store PATH, or as PATH:{name}")
    return matches[0]


def _is_at(open_store: OpenStore, place: str) -> bool:
    return f"{open_store.identity}/".startswith(f"{place}/") or str(open_store.project) == place


def qualified_ids(open_stores: Iterable[OpenStore], cwd: Path) -> dict[EntryRef, str]:
    """For each entry whose id another open store has too, return the `PATH:ID` that names it alone."""
    holders: dict[str, list[tuple[OpenStore, EntryRef]]] = {}
    for open_store in open_stores:
        for tracked in open_store.entries:
            holders.setdefault(tracked.id, []).append((open_store, tracked.ref))
    names = {}
    for name, sharing in holders.items():
        for open_store, ref in sharing if len(sharing) > 1 else ():
            place = str(open_store.project)
            if not open_store.project or sum(_is_at(other, place) for other, _ in sharing) > 1:
                place = open_store.identity
            names[ref] = (
                f"{Path(place).relative_to(cwd) if Path(place).is_relative_to(cwd) else place}:{name}"
            )
    return names
