"""The ledger's tables. A change is a new step at the end; a released step is never edited."""

from __future__ import annotations

import sqlite3

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE marks (
            store TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
            detail TEXT NOT NULL, PRIMARY KEY (store, kind, key))""",
        # Opening a store reads this index alone, and none of the content.
        "CREATE INDEX mark_values ON marks (store, kind, key, value)",
        """CREATE TABLE journal (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, kind TEXT NOT NULL,
            state TEXT NOT NULL, verb TEXT NOT NULL, summary TEXT NOT NULL, reverses INTEGER,
            record TEXT NOT NULL)""",
        "CREATE INDEX open_actions ON journal (id) WHERE state = 'open'",
        """CREATE TABLE journal_stores (
            store TEXT NOT NULL, action INTEGER NOT NULL, PRIMARY KEY (store, action)) WITHOUT ROWID""",
    ),
)


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Bring an older ledger up to date. The caller's transaction makes it all or nothing."""
    for version in range(max(version_of(connection), 0), len(MIGRATIONS)):
        for statement in MIGRATIONS[version]:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {version + 1}")
