"""Codex's rollouts: each prompt, reply and call is one `item_completed` record."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from memtui.agents.transcripts.events import Event, FileWrite, Prompt, Reply, Run, Source, Told, ToolCall
from memtui.agents.transcripts.reader import (
    Record,
    TranscriptReader,
    files_under,
    list_at,
    text_at,
    text_of_blocks,
    value_at,
    write_from_patch,
)
from memtui.agents.transcripts.shell import shell_effects
from memtui.stores.agent_folders import codex_folder
from memtui.stores.places import Places

_SESSION_FOLDERS = ("sessions", "archived_sessions")
_INSTRUCTION_NAMES = ("AGENTS.md", "AGENTS.override.md")
_SUMMARY = re.compile(r"MEMORY_SUMMARY BEGINS(.*?)(?:MEMORY_SUMMARY ENDS|\Z)", re.DOTALL)


class CodexTranscript(TranscriptReader):
    agent = "codex"
    resume_command = ("codex", "resume")
    needles = (b".md", b'"agents_md"')

    def __init__(self, path: Path, run: Run | None = None) -> None:
        super().__init__(path, run)
        self._root_turn = ""

    @classmethod
    def own_folder(cls, places: Places) -> Path:
        return codex_folder(places)

    @classmethod
    def transcripts(cls, places: Places) -> Iterable[str]:
        own = cls.own_folder(places)
        return [path for name in _SESSION_FOLDERS for path in files_under(own / name, ".jsonl")]

    @classmethod
    def other_copies(cls, places: Places) -> Iterable[str]:
        own = cls.own_folder(places)
        return [
            str(path) for path in (own / "history.jsonl", *own.glob("*.sqlite"), *own.glob("*.sqlite-wal"))
        ]

    def may_be_call(self, line: bytes) -> bool:
        return b'"item_completed"' in line or b'"world_state"' in line or b"MEMORY_SUMMARY BEGINS" in line

    def may_be_conversation(self, line: bytes) -> bool:
        return b'"item_completed"' in line or b'"task_started"' in line

    @property
    def _sessions(self) -> Path:
        return next(
            (folder for folder in self.path.parents if folder.name in _SESSION_FOLDERS), self.path.parent
        )

    def may_be_prompt(self, line: bytes) -> bool:
        return b'"UserMessage"' in line or b'"task_started"' in line

    def parent(self) -> Path | None:
        rollouts = files_under(self._sessions, f"-{self.run.id}.jsonl") if self.run.subagent else ()
        return next(map(Path, rollouts), None)

    def _events(self, record: Record) -> Iterator[Event]:
        kind, time, payload = text_at(record, "type"), text_at(record, "timestamp"), record.get("payload")
        if kind == "session_meta" and not self.run.id:
            parent = text_at(payload, "parent_thread_id")
            subagent = (text_at(payload, "agent_path") or "subagent") if parent else None
            self.run = Run(self.agent, parent or text_at(payload, "id"), text_at(payload, "cwd"), subagent)
        elif kind == "world_state" and (text := text_at(payload, "state", "agents_md", "text")):
            folder = Path(text_at(payload, "state", "agents_md", "directory") or self.run.folder)
            folders = [self._sessions.parent, folder, *folder.parents]
            yield Told(time, [str(each / name) for each in folders for name in _INSTRUCTION_NAMES], text)
        elif kind == "response_item" and text_at(payload, "role") == "developer":
            if summary := _SUMMARY.search(text_of_blocks(value_at(payload, "content"))):
                folders = [self._sessions.parent / name for name in ("memories", "memories_v2")]
                yield Told(time, [str(each / "memory_summary.md") for each in folders], summary[1])
        elif text_at(payload, "type") == "task_started":
            self._root_turn = text_at(payload, "turn_attribution", "root_turn_id")
        elif text_at(payload, "type") == "item_completed":
            yield from self._item(payload, time)

    def _item(self, payload: Any, time: str) -> Iterator[Event]:
        item, thread = value_at(payload, "item"), text_at(payload, "thread_id")
        kind, turn = text_at(item, "type"), text_at(payload, "turn_id")
        call = ToolCall(
            time,
            text_at(item, "id"),
            kind,
            failed=value_at(item, "status") not in (None, "completed") or bool(value_at(item, "exit_code")),
            prompt_id=self._root_turn if self.run.subagent else turn,
            copied_from=thread if (thread == self.run.id) == bool(self.run.subagent) else "",
        )
        if kind == "UserMessage":
            yield Prompt(time, text_of_blocks(item.get("content")), turn)
        elif kind == "AgentMessage":
            yield Reply(time, text_of_blocks(item.get("content")))
        elif kind == "WebSearch":
            yield call._replace(
                source=Source("web", text_at(item, "action", "url") or text_at(item, "query"))
            )
        elif kind == "McpToolCall":
            source = Source("mcp", f"{text_at(item, 'server')}/{text_at(item, 'tool')}")
            yield call._replace(source=source, output=text_of_blocks(value_at(item, "result", "content")))
        elif kind == "CommandExecution":
            yield self._command(call, item)
        elif kind == "FileChange" and isinstance(changes := item.get("changes"), dict):
            writes = [self._write(path, change) for path, change in changes.items()]
            yield call._replace(writes=writes if item.get("status") == "completed" else ())

    def _command(self, call: ToolCall, item: Record) -> ToolCall:
        words = [word for word in list_at(item, "command") if isinstance(word, str)]
        script = (
            words[-1] if words[-2:-1] in (["-lc"], ["-c"]) else " ".join(words) or text_at(item, "command")
        )
        folder = unquote(text_at(item, "cwd").removeprefix("file://")) or self.run.folder
        parts = list_at(item, "parsed_cmd")
        only_file = text_at(parts[0], "path") if [text_at(part, "type") for part in parts] == ["read"] else ""
        source = Source("file", self.absolute(only_file, folder)) if only_file else Source("command", script)
        effects = shell_effects("" if call.failed else script, folder)
        output = text_at(item, "aggregated_output")
        return call._replace(source=source, output=output, writes=effects.writes, reads=effects.reads)

    def _write(self, named: str, change: Any) -> FileWrite:
        path, kind = self.absolute(text_at(change, "move_path") or named), text_at(change, "type")
        if kind in ("add", "delete"):
            return FileWrite(path, text_at(change, "content").split("\n") if kind == "add" else (), (), True)
        lines = text_at(change, "unified_diff").split("\n")
        return write_from_patch(path, dropwhile(lambda line: not line.startswith("@@"), lines))
