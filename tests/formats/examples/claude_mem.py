"""A small claude-mem database of a made-up project, with the search index that its triggers keep."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

START = 1_770_000_000_000
MINUTE = 60_000
_COMMON = """id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, merged_into_project TEXT,
    memory_session_id TEXT NOT NULL REFERENCES sdk_sessions(memory_session_id) ON DELETE CASCADE,
    files_read TEXT, created_at TEXT NOT NULL, created_at_epoch INTEGER NOT NULL, origin_device_id TEXT,
    discovery_tokens INTEGER DEFAULT 0, sync_rev TEXT NOT NULL DEFAULT '1', later TEXT"""
_SEARCHED = {
    "observations": ("title", "subtitle", "narrative", "text", "facts", "concepts"),
    "session_summaries": ("request", "investigated", "learned", "completed", "next_steps", "notes"),
    "user_prompts": ("prompt_text",),
}


def _schema():
    columns = {table: ", ".join(f"{name} TEXT" for name in names) for table, names in _SEARCHED.items()}
    yield f"""
        PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
        CREATE TABLE sdk_sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, memory_session_id TEXT UNIQUE,
            project TEXT NOT NULL, platform_source TEXT NOT NULL DEFAULT 'claude', user_prompt TEXT,
            started_at_epoch INTEGER);
        CREATE TABLE observations ({_COMMON}, {columns["observations"]}, type TEXT NOT NULL,
            files_modified TEXT, content_hash TEXT, agent_type TEXT,
            UNIQUE (memory_session_id, content_hash));
        CREATE TABLE session_summaries ({_COMMON}, {columns["session_summaries"]});
        CREATE TABLE user_prompts (id INTEGER PRIMARY KEY, prompt_text TEXT);
        CREATE TABLE tool_uses (id INTEGER PRIMARY KEY, tool_input TEXT, tool_response TEXT);
        CREATE TABLE sync_entity_heads (entity_id TEXT PRIMARY KEY, kind TEXT, origin_local_id TEXT);
    """
    for table, names in _SEARCHED.items():
        listed, index = ", ".join(names), f"{table}_fts"
        new, old = (", ".join(f"{side}.{name}" for name in ("id", *names)) for side in ("new", "old"))
        add = f"INSERT INTO {index} (rowid, {listed}) VALUES ({new});"
        drop = f"INSERT INTO {index} ({index}, rowid, {listed}) VALUES ('delete', {old});"
        yield f"CREATE VIRTUAL TABLE {index} USING fts5({listed}, content='{table}', content_rowid='id');"
        for event, body in (("INSERT", add), ("DELETE", drop), ("UPDATE", drop + add)):
            yield f"CREATE TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN {body} END;"


def _saved(minute, project):
    epoch = START + minute * MINUTE
    created = datetime.fromtimestamp(epoch / 1000, UTC).isoformat(timespec="milliseconds")
    where = {"project": project, "memory_session_id": f"run-{project}", "later": "KEEPME"}
    return where | {"created_at": created.replace("+00:00", "Z"), "created_at_epoch": epoch}


def session(project="project", **others):
    return "sdk_sessions", {"memory_session_id": f"run-{project}", "project": project, **others}


def observation(minute, title, project="project", **others):
    usual = {"type": "discovery", "title": title, "concepts": ["gotcha"], "discovery_tokens": 900}
    return "observations", _saved(minute, project) | usual | others


def summary(minute, request, project="project", **others):
    return "session_summaries", _saved(minute, project) | {"request": request} | others


ROWS = [
    session(),
    observation(
        1,
        "Hives are weighed on Mondays",
        subtitle="The scale needs a level stand",
        narrative="A tilted stand reads two kilos light.",
        facts=["The scale is in the north shed", "Readings go in the ledger book"],
    ),
    observation(2, "Smoker fuel is dried hessian", type="decision", files_read=["shed/fuel.md"]),
    observation(3, "Queens of this year are marked blue", narrative="Last year's were green."),
    observation(4, "Honey labels name the meadow: Prés fleuris", type="change", concepts=["pattern"]),
    observation(5, "The extractor stalls above forty frames", type="bugfix", files_modified=["spin/run.py"]),
    summary(6, "Plan the autumn feeding", learned="Syrup ferments in a week", notes="Ask about fondant"),
]


def insert(path, rows):
    with closing(sqlite3.connect(path)) as connection, connection:
        for table, row in rows:
            values = [json.dumps(value) if isinstance(value, list) else value for value in row.values()]
            marks = ", ".join("?" * len(row))
            connection.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", values)
    return path


def write_database(home, rows=ROWS):
    path = home / ".claude-mem" / "claude-mem.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("".join(_schema()))
    return insert(path, rows)


EXAMPLES = {"claude-mem": lambda home, project: write_database(home)}
MALFORMED = {"claude-mem": ("", b"SQLite format 3\0" + b"\xff" * 600)}
