"""The tables of `claude-mem.db`, and which of their rows are one project's."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from memtui.disk.connections import allow_index_triggers, connect, inspect
from memtui.disk.database import Table, transaction
from memtui.disk.spellings import spellings
from memtui.stores.base import Image

# A worktree's rows are filed under `project/worktree`, and "0" is the character after "/".
_FILED = "project = :name OR (project >= :name || '/' AND project < :name || '0')"
_INDEXES = ("observations_fts", "session_summaries_fts", "user_prompts_fts")
_COPIES = {
    "sdk_sessions": ("user_prompt", "custom_title"),
    "user_prompts": ("prompt_text",),
    "pending_messages": ("tool_input", "tool_response", "last_user_message", "last_assistant_message"),
    "tool_uses": ("tool_input", "tool_response"),
}
"""The columns that are no entries, but hold what the entries were made from."""
_SYNC_QUEUES = ("sync_outbox", "sync_content_outbox", "sync_dead_letter")


class ClaudeMemTables:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.observations = Table(path, "observations", ("id",))
        self.summaries = Table(path, "session_summaries", ("id",))
        self.sessions = Table(path, "sdk_sessions", ("id",))
        self.synced = Table(path, "sync_entity_heads", ("entity_id",))
        self.last_ids = Table(path, "sqlite_sequence", ("name",))

    def is_claude_mem(self) -> bool:
        return {"project", "narrative", "concepts"} <= set(self.observations.columns())

    def projects(self) -> list[str] | None:
        """Return the projects' names, without their worktrees'. None if the database cannot be read."""
        tables = (self.sessions, self.observations, self.summaries)
        query = " UNION ".join(f"SELECT DISTINCT project FROM {table.name}" for table in tables)
        try:
            names = inspect(self.path, lambda opened: [str(name) for (name,) in opened.execute(query)])
        except (sqlite3.Error, OSError):
            return None
        return sorted({name.partition("/")[0] for name in names})

    def read(self, project: str) -> Image:
        name, image, sessions = {"name": project}, Image(), _FILED
        for table in (self.observations, self.summaries):
            own = _FILED + " OR merged_into_project = :name" * ("merged_into_project" in table.columns())
            if rows := table.read(own, name):
                image |= rows
                theirs = f"SELECT memory_session_id FROM {table.name} WHERE {own}"
                sessions += f" OR memory_session_id IN ({theirs})"
        image |= self.sessions.read(sessions, name)
        image |= self.synced.read("kind != 'prompt'")
        return image | self.last_ids.read("name IN ('observations', 'session_summaries')")

    def erase_copies(self, replacements: Mapping[str, str]) -> list[str]:
        """Replace secrets in the prompts and tool calls, and build the search indexes afresh.

        An index keeps the words of a deleted row until it is rebuilt. Returns what was not reached.
        """
        if not os.path.isfile(self.path):
            return []
        longest_first = sorted(replacements, key=len, reverse=True)
        pairs = [(form, replacements[secret]) for secret in longest_first for form in spellings(secret)]
        try:
            with closing(connect(self.path)) as connection, transaction(connection):
                allow_index_triggers(connection)
                connection.execute("PRAGMA secure_delete = ON")
                for table, columns in _COPIES.items():
                    for column in _columns(connection, table) & set(columns):
                        change = f"SET {column} = replace({column}, ?1, ?2) WHERE instr({column}, ?1)"
                        connection.executemany(f"UPDATE {table} {change}", pairs)
                for index in (name for name in _INDEXES if _columns(connection, name)):
                    connection.execute(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
                queues = (name for name in _SYNC_QUEUES if _columns(connection, name))
                waiting = any(connection.execute(f"SELECT 1 FROM {name}").fetchone() for name in queues)
        except (sqlite3.Error, UnicodeEncodeError) as error:
            return [f"{self.path}: its prompts, tool calls and search indexes ({error})"]
        return [f"{self.path}: what waits there for cloud sync"] * waiting


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))}
