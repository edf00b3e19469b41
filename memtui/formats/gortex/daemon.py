"""Changing rows through `gortex call`, while the daemon holds them in its cache."""

from __future__ import annotations

import json
import os
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from memtui.disk import limits
from memtui.disk.database import Row
from memtui.disk.files import read_file
from memtui.disk.write import HalfWritten, PartChanges
from memtui.errors import Refused, Unreadable
from memtui.formats.gortex import locations, table
from memtui.formats.gortex.records import LISTS, Record, float32, lower

_SECONDS = 30
_BOOKKEEPING = ("updated_at", "last_accessed", "access_count")
"""The daemon sets these itself."""
_DELETE = "delete a memory: gortex has no command for that"
_ADD = "add a memory that memtui could undo: gortex's command picks its own id, and none deletes"
_TRIMMED = ("title", "kind", "source", "superseded_by")


def write_rows(program: str, path: Path, changes: PartChanges) -> bool:
    """Have the daemon change each row, and check that it did. False if a row is no longer as it was read."""
    current = _rows(path)
    keys_with = Counter(row["id"] for row in current.values())
    calls = {}
    for part, (before, after) in changes.items():
        if before is None or after is None:
            raise _cannot(path, _DELETE if after is None else _ADD)
        old, new = (table.record_of(json.loads(side)) for side in (before, after))
        if keys_with[old["id"]] > 1:
            raise _cannot(path, f"tell the two memories apart that have the id {old['id']}")
        if part not in current or (_differences(current[part], old) and _differences(current[part], new)):
            return False
        if changed := _differences(current[part], new):
            calls[part] = new, {name: _argument(path, name, value) for name, value in changed.items()}
    scope = {"scope": "global"} if path.parent.name in locations.GLOBAL_FOLDERS else {}
    for done, (part, (new, arguments)) in enumerate(calls.items()):
        # No new links, so that the memory is what the person approved.
        failure = _call(program, {"id": new["id"], **arguments, **scope, "no_autolink": True})
        row = _rows(path).get(part)
        # After a call that went well, any other difference is the agent's own change.
        if row is None or (_differences(row, new) if failure else not _differences(row, current[part])):
            why = f"{path}: the gortex daemon did not change {new['id']}: {failure or 'it gave no reason'}"
            raise HalfWritten(why) if done else Refused(f"{why}. {locations.STOP_FIRST}")
    return True


def _rows(path: Path) -> dict[str, Record]:
    memories = table.memories(path)
    return {part: table.record_of(row) for part, row in memories.rows(memories.read())}


def _differences(old: Record, new: Record) -> Record:
    return {name: value for name, value in new.items() if name not in _BOOKKEEPING and value != old[name]}


def _cannot(path: Path, what: str) -> Refused:
    return Refused(f"{path}: the gortex daemon is running, and cannot {what}. {locations.STOP_FIRST}")


def _argument(path: Path, name: str, value: Any) -> Any:
    """Return the value as `store_memory` takes it, if the daemon will store just that."""
    if name == "pinned":
        return bool(value)
    if not value:  # It takes an empty value to mean "as it is".
        raise _cannot(path, f"clear a memory's {name}")
    if name in LISTS.values():
        stored = (lower(item) if name == "tags" else item for item in ",".join(value).split(","))
        is_exact, value = list(dict.fromkeys(filter(None, map(str.strip, stored)))) == value, ",".join(value)
    elif name in _TRIMMED:
        is_exact = value == value.strip()
    else:
        is_exact = name in ("body", "importance") or (name == "confidence" and 0 < value == float32(value))
    if not is_exact or (isinstance(value, str) and value.encode(errors="ignore").decode() != value):
        raise _cannot(path, f"set a memory's {name} to that")
    return value


def _call(program: str, arguments: Row) -> str | None:
    """Run the command, and return why it failed. Memory text goes only to its standard input."""
    command = [program, "call", "store_memory", "--json", "-", "--index", str(_tracked_repository())]
    try:
        result = subprocess.run(
            command, input=json.dumps(arguments).encode(), capture_output=True, timeout=_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {_SECONDS} seconds"
    except OSError as error:
        return f"{program} cannot be run ({error.strerror})"
    said = [
        line for line in result.stderr.decode(errors="replace").splitlines() if not line.startswith("note:")
    ]
    return (" ".join(said)[:300] or f"status {result.returncode}") if result.returncode else None


def _tracked_repository() -> Path:
    """Return a repository by which to reach the daemon. Its memories are the same from each."""
    import yaml

    try:
        config = yaml.safe_load(read_file(locations.config_file(Path.home(), os.environ), limits.MIB) or b"")
        active = (config.get("projects") or {}).get(config.get("active_project")) or {}
        paths = [Path(each["path"]) for holder in (active, config) for each in holder.get("repos") or ()]
    except (Unreadable, yaml.YAMLError, AttributeError, TypeError, KeyError):
        paths = []
    return next((path for path in paths if path.is_absolute() and os.path.isdir(path)), Path.cwd())
