"""Which ledger the MCP server and the hooks use, when the client that starts them passes on no variable."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from memtui.errors import MemtuiError
from memtui.ledger.ledger import LEDGER_FILE, Ledger
from memtui.paths import SETTINGS_FILE, usual_data_folder
from memtui.shell_variables import current, read_record, write_record


def offer_to_agents(ledger: Ledger) -> list[str]:
    """Record a person's variables, unless another ledger has the better claim. Return what to tell them."""
    if ledger.in_memory:
        return []
    with suppress(OSError, MemtuiError):  # A home that cannot be written leaves agents as they were.
        mine = {"folder": os.path.abspath(ledger.path.parent), **current()}
        held = read_record() or {"folder": str(usual_data_folder())}
        is_same = os.path.realpath(mine["folder"]) == os.path.realpath(held["folder"])
        if is_same or (claim := _claim(mine)) >= _claim(held):
            if mine != {name: value for name, value in held.items() if name != "told"}:
                write_record(mine)
        elif claim[0] and held.get("told") != mine["folder"]:
            write_record({**held, "told": mine["folder"]})
            return [
                f"agents that start memtui without your variables use the ledger in {held['folder']}, "
                f"not this one; give them MEMTUI_HOME={mine['folder']}, or move that folder away"
            ]
    return []


def _claim(record: dict[str, str]) -> tuple[bool, float, bool]:
    """A ledger counts by its last decision. MEMTUI_HOME is often set for a trial, so there any is old."""
    folder, decided = Path(record["folder"]).absolute(), None
    address = f"{(folder / LEDGER_FILE).as_uri()}?mode=ro"
    with suppress(sqlite3.Error, UnicodeDecodeError), closing(sqlite3.connect(address, uri=True)) as database:
        statement = "SELECT ifnull(at + 0, 0) FROM journal WHERE kind != 'agent' ORDER BY id DESC LIMIT 1"
        decided = database.execute(statement).fetchone()
    when = decided[0] if decided and "MEMTUI_HOME" not in record else 0.0
    return bool(decided), when, not decided and (folder / SETTINGS_FILE).exists()
