"""Small gortex stores of a made-up project, at the places where gortex keeps them."""

import gzip
import json
import sqlite3
import struct
from contextlib import closing

from memtui.formats.gortex import gob
from memtui.formats.gortex.gob import Type
from memtui.formats.gortex.records import COLUMNS

KEY = "0c1d2e3f4a5b_latest"
DAY = 86_400 * 10**9
START = 1_770_000_000 * 10**9


def memory(number, body, **others):
    return {
        "id": f"mem{number:016x}",
        "body": body,
        "kind": "reference",
        "source": "manual",
        "confidence": 1.0,
        "importance": 3,
        "author_agent": "codex",
        "workspace_id": "orchard",
        "project_id": "orchard",
        "created_at": START + number * DAY,
        "updated_at": START + number * DAY,
        **others,
    }


MEMORIES = [
    memory(1, "Crates are weighed before they are labelled.", title="Weigh first", kind="invariant"),
    memory(
        2, "The scale driver drops readings under 50 grams.", file_paths=["scale/read.go"], tags=["scale"]
    ),
    memory(3, "Pickers are paid by the bin, not by the hour.", kind="decision", importance=4),
    memory(4, "Frost alerts go out by text message at dusk.", symbol_ids=["alert/frost.go::Warn"]),
    memory(5, "Variety names keep their accents: Reinette dorée.", importance=2, confidence=0.5),
    memory(6, "Cold room sensors report every ten minutes.", tags=["sensors"], access_count=7),
]

_SQL = {
    "text": "TEXT NOT NULL DEFAULT ''",
    "texts": "TEXT NOT NULL DEFAULT '[]'",
    "real": "REAL NOT NULL DEFAULT 0",
}


def write_database(path, memories=MEMORIES):
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = ", ".join(f"{c.name} {_SQL.get(c.holds, 'INTEGER NOT NULL DEFAULT 0')}" for c in COLUMNS)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(f"""
            PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA user_version = 1;
            CREATE TABLE memories (repo_key TEXT NOT NULL, {columns}, later TEXT NOT NULL DEFAULT '',
                PRIMARY KEY (repo_key, id)) WITHOUT ROWID;
            CREATE TABLE migration_marks (repo_key TEXT, kind TEXT, done_at INTEGER);
            INSERT INTO migration_marks VALUES ('{KEY}', 'memories', {START});
            CREATE TABLE notes (body TEXT); INSERT INTO notes VALUES ('KEEPME');
        """)
        for record in memories:
            row = {"repo_key": KEY, "later": "KEEPME", **record}
            values = [json.dumps(value) if isinstance(value, list) else value for value in row.values()]
            marks = ", ".join("?" * len(row))
            connection.execute(f"INSERT INTO memories ({', '.join(row)}) VALUES ({marks})", values)
    return path


def gob_stream(memories=MEMORIES):
    """With a field that memtui does not know, and type ids other than its own."""
    ids = {"text": 6, "count": 3, "integer": 2, "real": 4, "flag": 1, "time": 72, "texts": 73}
    named = {
        70: ("MemoryStore", Type("struct", (("Version", 6), ("RepoPath", 6), ("Entries", 74)))),
        74: ("[]MemoryEntry", Type("list", element=71)),
        71: ("MemoryEntry", Type("struct", (*((c.gob_name, ids[c.holds]) for c in COLUMNS), ("Later", 6)))),
        72: ("Time", Type("opaque")),
        73: ("[]string", Type("list", element=6)),
    }
    entries = [
        {c.gob_name: _gob_value(c, record[c.name]) for c in COLUMNS if record.get(c.name)}
        | {"Later": "KEEPME"}
        for record in memories
    ]
    types = {number: defined for number, (_, defined) in named.items()}
    return gob.Stream(gob.define(named), types, 70, {"RepoPath": "KEEPME", "Entries": entries})


def _gob_value(column, value):
    if column.holds != "time" or isinstance(value, str):
        return value
    return struct.pack(">Bqih", 1, value // 10**9 + 62_135_596_800, value % 10**9, -1).hex()


def write_gob(path, memories=MEMORIES):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(gob.encode(gob_stream(memories))))
    return path


EXAMPLES = {
    "gortex-database": lambda home, project: write_database(home / ".gortex" / "sidecar.sqlite"),
    "gortex-gob": lambda home, project: write_gob(home / ".gortex" / "memories" / KEY / "memories.gob.gz"),
}
MALFORMED = {
    "gortex-database": ("", b"SQLite format 3\0" + b"\xff" * 600),
    "gortex-gob": ("", gzip.compress(gob.encode(gob_stream())[:-40])),
}
