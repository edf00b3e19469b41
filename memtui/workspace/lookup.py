"""Finds the entry that a typed id names, and names entries in messages."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from memtui.errors import MemtuiError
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
    """Return the entry with this id. `PATH:ID` picks one of several stores, by its path or a folder above."""
    everything = [tracked for open_store in open_stores for tracked in open_store.entries]
    matches = [tracked for tracked in everything if tracked.id == name]
    if not matches and len(name) >= SHORT_ID_LENGTH:
        matches = [
            tracked for tracked in everything if tracked.id.startswith(name) and LONG_ID.fullmatch(tracked.id)
        ]
    for colon in re.finditer("(?<=.):", "" if matches else name):
        place = os.path.realpath(os.path.expanduser(name[: colon.start()]))
        named = (tracked for tracked in everything if tracked.id == name[colon.end() :])
        matches += [tracked for tracked in named if f"{tracked.store}/".startswith(f"{place}/")]
    if not matches:
        if error := next((open_store.error for open_store in open_stores if open_store.error), None):
            raise error
        if retired_entries(ledger, open_stores, name):
            way_on = "`memtui history` lists that action, and `memtui undo N` takes it back"
            raise MemtuiError(f"no entry has the id {name} since you took it out; {way_on}")
        raise MemtuiError(f"no entry has the id {name}; `memtui report --all` lists the ids")
    if len(matches) > 1:
        paths = {open_store.identity: str(open_store.store.path) for open_store in open_stores}
        holders = " and ".join(dict.fromkeys(paths[tracked.store] for tracked in matches))
        raise MemtuiError(f"{name} is in {holders}; name one with --store PATH, or as PATH:{name}")
    return matches[0]
