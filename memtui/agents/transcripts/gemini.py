"""Gemini CLI's chats: a message is written again each time that it grows, with all its calls."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memtui.agents.transcripts.events import Event, FileWrite, Prompt, Reply, Run, Source, Told, ToolCall
from memtui.agents.transcripts.reader import (
    Record,
    TranscriptReader,
    files_under,
    list_at,
    text_at,
    text_of_blocks,
    value_at,
)
from memtui.agents.transcripts.shell import shell_effects
from memtui.disk.files import read_file
from memtui.errors import Unreadable
from memtui.stores.agent_folders import gemini_folder
from memtui.stores.places import Places

_CONTEXT = re.compile(
    r"^--- Context from: ([^\n]+) ---$(.*?)(?=^--- (?:End of )?Context from: |\Z)", re.M | re.S
)
_MCP_NAME = re.compile(r"(.+) \((.+) MCP Server\)")
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_URL = re.compile(r"https?://\S+")


class GeminiTranscript(TranscriptReader):
    agent = "gemini"
    resume_command = ("gemini", "--resume")

    def __init__(self, path: Path, run: Run | None = None) -> None:
        super().__init__(path, run)
        self._seen: set[str] = set()

    @classmethod
    def own_folder(cls, places: Places) -> Path:
        return gemini_folder(places)

    @classmethod
    def transcripts(cls, places: Places) -> Iterable[str]:
        folders = cls.own_folder(places).glob("tmp/*/chats")
        return [path for folder in folders for path in files_under(folder, ".jsonl")]

    @classmethod
    def other_copies(cls, places: Places) -> Iterable[str]:
        own, patterns = (
            cls.own_folder(places),
            ("logs.json", "shell_history", "chats/*.json", "checkpoint*.json"),
        )
        return [str(path) for pattern in patterns for path in own.glob(f"tmp/*/{pattern}")]

    def may_be_call(self, line: bytes) -> bool:
        return b'"success"' in line or b"<session_context>" in line

    def may_be_conversation(self, line: bytes) -> bool:
        return b'"type"' in line

    def may_be_prompt(self, line: bytes) -> bool:
        return b'"user"' in line

    def parent(self) -> Path | None:
        chats = files_under(self.path.parents[1], f"-{self.run.id[:8]}.jsonl") if self.run.subagent else ()
        return next(map(Path, chats), None)

    def _project(self) -> str:
        chats = next((folder for folder in self.path.parents if folder.name == "chats"), self.path.parent)
        with suppress(Unreadable):
            return (read_file(chats.with_name(".project_root"), 4096) or b"").decode(errors="replace").strip()
        return ""

    def _is_first(self, name: str) -> bool:
        is_first = name not in self._seen
        self._seen.add(name)
        return is_first

    def _events(self, record: Record) -> Iterator[Event]:
        kind, time, message = text_at(record, "type"), text_at(record, "timestamp"), text_at(record, "id")
        if not self.run.id and (session := text_at(record, "sessionId")):
            subagent = "subagent" if record.get("kind") == "subagent" else None
            self.run = Run(
                self.agent, self.path.parent.name if subagent else session, self._project(), subagent
            )
        text = text_of_blocks(record.get("content"))
        if kind == "user" and text.startswith("<session_context>"):
            yield from (Told(time, [self.absolute(path)], told) for path, told in _CONTEXT.findall(text))
        elif kind == "user" and text and not self.run.subagent and self._is_first(message):
            yield Prompt(time, text.partition("<hook_context>")[0].strip())
        elif kind == "gemini":
            if text and self._is_first(message):
                yield Reply(time, text)
            for call in list_at(record, "toolCalls"):
                has_ended = text_at(call, "status") in ("success", "error", "cancelled")
                if has_ended and self._is_first(f"{message} {text_at(call, 'id')}"):
                    yield self._call(call, message, time)

    def _call(self, record: Record, message: str, time: str) -> ToolCall:
        tool, given, shown = text_at(record, "name"), record.get("args"), record.get("resultDisplay")
        responses = (
            text_at(part, "functionResponse", "response", "output") for part in list_at(record, "result")
        )
        output = "\n".join(responses)
        is_shell = tool == "run_shell_command"
        call = ToolCall(
            text_at(record, "timestamp") or time,
            text_at(record, "id"),
            tool,
            failed=record["status"] != "success" or bool(is_shell and _FAILED_COMMAND.search(output)),
            source=self._source(tool, record),
            output=output,
            reply_id=message,
        )
        if call.failed:
            return call
        if is_shell:
            folder = self.absolute(text_at(given, "dir_path") or ".")
            effects = shell_effects(text_at(given, "command"), folder)
            return call._replace(writes=effects.writes, reads=effects.reads)
        path = self.absolute(text_at(shown, "filePath") or text_at(given, "file_path"))
        if tool in ("write_file", "replace") and path:
            return call._replace(writes=[_write(path, given, shown)])
        return call._replace(reads=[path]) if tool == "read_file" else call

    def _source(self, tool: str, record: Record) -> Source | None:
        given = record.get("args")
        if tool.startswith("mcp_"):
            name = _MCP_NAME.fullmatch(text_at(record, "displayName")[:300])
            return Source("mcp", f"{name[2]}/{name[1]}" if name else tool.removeprefix("mcp_"))
        if tool in ("web_fetch", "google_web_search"):
            asked = text_at(given, "url") or text_at(given, "prompt") or text_at(given, "query")
            return Source("web", " ".join(_URL.findall(asked)) or asked)
        if tool == "read_file":
            return Source("file", self.absolute(text_at(given, "file_path")))
        return Source("command", text_at(given, "command")) if tool == "run_shell_command" else None


def _write(path: str, given: Any, shown: Any) -> FileWrite:
    if isinstance(value_at(shown, "newContent"), str):
        return FileWrite(path, shown["newContent"].split("\n"), text_at(shown, "originalContent").split("\n"))
    if content := text_at(given, "content"):
        return FileWrite(path, content.split("\n"), (), replaces_all=True, is_certain=False)
    return FileWrite(path, text_at(given, "new_string").split("\n"), text_at(given, "old_string").split("\n"))
