"""memtui's own hooks in an agent's settings file. As a store, `memtui setup` is one undoable write."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from memtui.disk.files import decode
from memtui.errors import Refused, Unreadable
from memtui.model import Delete, Edit, Entry, Restore
from memtui.stores import jsondoc
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

STATUS_LINE = "statusLine"

_OURS = re.compile(r"\bmemtui'? hook [\w-]+ \|\| true$")


def hook_entry(name: str, value: dict[str, Any]) -> Entry:
    """Return the entry for an event's group of hooks, or for the status line."""
    return Entry(json.dumps(value, sort_keys=True), id=name)


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OURS.search(str(hook.get("command"))))


def _hooks_of(group: object) -> list[object]:
    return group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []


class HookSettings(Store[dict[str, Any]]):
    """Its entries are memtui's hooks, by event. Discovery never finds it, and no path is taken for one."""

    ledger_id = "HookSettings"
    format = "hook-settings"
    owner = "the agent"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        return ()

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return ()

    def parse(self, image: Image) -> Snapshot[dict[str, Any]]:
        text = decode(self.path, image.get(str(self.path), b"")).text
        settings = jsondoc.load(self.path, text) if text.strip() else {}
        events = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(events, dict) or not all(isinstance(groups, list) for groups in events.values()):
            raise Unreadable(self.path, "is not an object with a list of hooks for each event")
        entries = (
            [hook_entry(STATUS_LINE, settings[STATUS_LINE])] if _is_ours(settings.get(STATUS_LINE)) else []
        )
        for event, groups in events.items():
            own = (
                {**group, "hooks": hooks}
                for group in groups
                if (hooks := [*filter(_is_ours, _hooks_of(group))])
            )
            entries += [hook_entry(event, group) for group in list(own)[:1]]
        return Snapshot(image, entries, Abilities(own_ids=True), parsed=settings)

    def apply(self, snapshot: Snapshot[dict[str, Any]], edits: Sequence[Edit], now: float) -> Image:
        try:
            settings = json.loads(json.dumps(snapshot.parsed, allow_nan=False))
        except ValueError:
            raise Refused(f"{self.path}: holds a number too large to be written again") from None
        for edit in edits:
            if not isinstance(edit, Delete | Restore):
                raise Refused(f"{self.path}: only `memtui setup` changes these")
            _take_out(settings, edit.entry.id if isinstance(edit, Delete) else edit.old.id)
            if isinstance(edit, Restore) and edit.old.id == STATUS_LINE:
                settings.setdefault(STATUS_LINE, json.loads(edit.old.text))
            elif isinstance(edit, Restore):
                settings.setdefault("hooks", {}).setdefault(edit.old.id, []).append(json.loads(edit.old.text))
        old = decode(self.path, snapshot.image.get(str(self.path), b""))
        indent = re.search(r"\n([ \t]+)", old.text)
        text = jsondoc.dump(settings, indent[1] if indent else 2) + "\n" * (old.text[-1:] in ("", "\n"))
        return {str(self.path): old.encode(text.replace("\n", old.newline))}

    def serve(self, snapshot: Snapshot[dict[str, Any]], request: Request, tools: Tools) -> Served:
        return Served(remark="settings are not given to the agent")


def _take_out(settings: dict[str, Any], name: str) -> None:
    """Remove memtui's hooks for one event, with the group, list and table that they leave empty."""
    if name == STATUS_LINE and _is_ours(settings.get(name)):
        del settings[name]
    events = settings.get("hooks", {})
    for group in [group for group in events.get(name, ()) if any(map(_is_ours, _hooks_of(group)))]:
        group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
        if not group["hooks"]:
            events[name].remove(group)
        if not events[name]:
            del events[name]
        if not events:
            del settings["hooks"]
