"""The variables of the person's shell that move memtui's folders, kept for when an agent starts memtui.

A client may pass on little but HOME, so nothing else decides where they are kept. Hooks import this
before every tool call, so it imports next to nothing.
"""

from __future__ import annotations

import json
import os

LEDGER_VARIABLES = ("MEMTUI_HOME", "XDG_DATA_HOME")
"""The first that is set decides where the ledger is."""
_FOLDER_VARIABLES = (*LEDGER_VARIABLES, "MEMTUI_CACHE", "XDG_CACHE_HOME")
_VARIABLES = (*_FOLDER_VARIABLES, "MEMTUI_OFFLINE")
_MOST_BYTES = 1 << 16


def record_path() -> str:
    return os.path.expanduser("~/.local/state/memtui/variables.json")


def current() -> dict[str, str]:
    """Return those that are set, with paths that hold in any working folder."""
    found = {name: value for name in _VARIABLES if (value := os.environ.get(name))}
    for name in found.keys() & _FOLDER_VARIABLES:
        if name.startswith("MEMTUI_"):
            found[name] = os.path.abspath(os.path.expanduser(found[name]))
        elif not os.path.isabs(found[name]):  # XDG says to ignore it.
            del found[name]
    return found


def read_record() -> dict[str, str]:
    """Return the variables, and under `folder` where they put the ledger. Empty if the ledger is gone."""
    try:
        with open(os.open(record_path(), os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            record = json.loads(file.read(_MOST_BYTES) or b"")
    except (OSError, ValueError, RecursionError):
        return {}
    if not (isinstance(record, dict) and all(isinstance(v, str) and "\0" not in v for v in record.values())):
        return {}
    return record if os.path.isdir(record.get("folder", "")) else {}


def write_record(record: dict[str, str]) -> None:
    path = record_path()
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    temporary = f"{path}.{os.getpid()}"
    with open(temporary, "w", encoding="ascii") as file:
        json.dump(record, file, indent=2)
    os.replace(temporary, path)


class RestoredVariables:
    """Sets the recorded variables that this process lacks, unless it was given a ledger of its own."""

    def __init__(self) -> None:
        self._given = current()
        self._restored: dict[str, str] = {}
        self.refresh()

    def refresh(self) -> bool:
        """Follow the record as it is now. True if that changed a variable."""
        record = read_record()
        decisive = next((name for name in LEDGER_VARIABLES if name in self._given), None)
        if decisive and self._given[decisive] != record.get(decisive):
            record = {}
        wanted = {name: record[name] for name in _VARIABLES if name in record and name not in self._given}
        before, self._restored = self._restored, wanted
        for name in before.keys() - wanted.keys():
            del os.environ[name]
        os.environ.update(wanted)
        return wanted != before
