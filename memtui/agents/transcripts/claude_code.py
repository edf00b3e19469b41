"""Claude Code's transcripts: a call and its result are two records, joined by the call's id."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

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
from memtui.disk.files import read_file
from memtui.errors import Unreadable
from memtui.stores.agent_folders import claude_folder
from memtui.stores.places import Places

_TAGGED = re.compile(r"<(command-name|command-args|bash-input|bash-stdout)>(.*?)</\1>", re.DOTALL)
_NOT_A_PROMPT = ("<local-command-", "<task-notification>", "<system-reminder>", "[Request interrupted")
_HEAD = 300
_ATTACHED_MEMORY = (b'"instructions"', b'"nested_memory"', b'"relevant_memories"', b'"filename"')


class _StartedCall(NamedTuple):
    tool: str
    given: Any
    folder: str
    reply_id: str
    copied_from: str


class ClaudeTranscript(TranscriptReader):
    agent = "claude-code"
    resume_command = ("claude", "--resume")

    def __init__(self, path: Path, run: Run | None = None) -> None:
        super().__init__(path, run)
        self._last_command = ""

    @classmethod
    def own_folder(cls, places: Places) -> Path:
        return claude_folder(places)

    @classmethod
    def transcripts(cls, places: Places) -> Iterable[str]:
        return files_under(cls.own_folder(places) / "projects", ".jsonl", ("memory", "tool-results"))

    @classmethod
    def other_copies(cls, places: Places) -> Iterable[str]:
        own = cls.own_folder(places)
        outputs = (path for path in files_under(own / "projects", "", ["memory"]) if "/tool-results/" in path)
        return [*outputs, *files_under(own / "file-history"), str(own / "history.jsonl")]

    def may_be_call(self, line: bytes) -> bool:
        if line.find(b'"prompt_snapshot"', 0, _HEAD) >= 0:  # The client's own prompts, which are long.
            return False
        return b'"tool_use"' in line or (b'"attachment"' in line and any(k in line for k in _ATTACHED_MEMORY))

    def may_be_conversation(self, line: bytes) -> bool:
        return b'"message"' in line or any(kind in line for kind in _ATTACHED_MEMORY)

    def may_be_prompt(self, line: bytes) -> bool:
        return b'"user"' in line and b'"tool_result"' not in line

    def parent(self) -> Path | None:
        folder = next((folder for folder in self.path.parents[:3] if folder.name == "subagents"), None)
        return folder and folder.parent.with_name(f"{folder.parent.name}.jsonl")

    def _subagent(self) -> str | None:
        if not self.parent():
            return None
        with suppress(Unreadable, ValueError, RecursionError):
            about = json.loads(read_file(self.path.with_suffix(".meta.json"), 65_536) or b"")
            return text_at(about, "agentType") or "subagent"
        return "subagent"

    def _events(self, record: Record) -> Iterator[Event]:
        kind, time = text_at(record, "type"), text_at(record, "timestamp")
        if not self.run.folder and text_at(record, "sessionId") and text_at(record, "cwd"):
            self.run = Run(self.agent, record["sessionId"], record["cwd"], self._subagent())
        elif not self.run.id:
            self.run = Run(self.agent, text_at(record, "sessionId"), "", self._subagent())
        if kind == "assistant":
            yield from self._reply(record, time)
        elif kind == "attachment":
            yield from self._attachment(record.get("attachment"), time)
        elif kind == "user":
            blocks = list_at(record, "message", "content")
            results = [block for block in blocks if text_at(block, "type") == "tool_result"]
            for block in results:
                if started := self.awaited.pop(text_at(block, "tool_use_id"), None):
                    yield self._call(started, block, record, is_alone=len(results) == 1)
            if not results:
                yield from self._prompt(record, time)

    def _reply(self, record: Record, time: str) -> Iterator[Event]:
        if text := text_of_blocks(value_at(record, "message", "content")):
            yield Reply(time, text)
        true_run = text_at(record, "requestSessionId") or text_at(record, "forkedFrom", "sessionId")
        for block in list_at(record, "message", "content"):
            if text_at(block, "type") == "tool_use" and text_at(block, "id"):
                self.awaited[block["id"]] = _StartedCall(
                    text_at(block, "name"),
                    block.get("input"),
                    text_at(record, "cwd") or self.run.folder,
                    text_at(record, "message", "id"),
                    "" if true_run == self.run.id else true_run,
                )

    def _prompt(self, record: Record, time: str) -> Iterator[Event]:
        text = text_of_blocks(value_at(record, "message", "content"))
        by_client = record.get("isMeta") or record.get("isCompactSummary") or record.get("isSidechain")
        if by_client or not text or record.get("promptSource") == "system" or self.run.subagent:
            return
        tagged = dict(_TAGGED.findall(text[:100_000])) if text.startswith(("<command-", "<bash-")) else {}
        if "bash-input" in tagged:
            self._last_command = tagged["bash-input"]
        elif "command-name" in tagged:
            command = f"{tagged['command-name']} {tagged.get('command-args', '')}".strip()
            yield Prompt(time, command, text_at(record, "promptId"))
        elif text.startswith("<bash-"):
            yield ToolCall(time, "", "!", source=Source("command", self._last_command), output=text)
        elif "promptSource" in record or not text.startswith(_NOT_A_PROMPT):
            yield Prompt(time, text, text_at(record, "promptId"))

    def _attachment(self, attachment: Any, time: str) -> Iterator[Event]:
        kind = text_at(attachment, "type")
        if kind == "instructions":
            for file in list_at(attachment, "files"):
                yield Told(time, [text_at(file, "path")], text_at(file, "content"))
        elif kind == "nested_memory":
            yield Told(time, [text_at(attachment, "path")], text_at(attachment, "content", "content"))
        elif kind == "relevant_memories":
            paths = [text_at(memory, "path") for memory in list_at(attachment, "memories")]
            yield ToolCall(time, "", "recall", reads=paths)
        elif kind == "file" and (path := self.absolute(text_at(attachment, "filename"))):
            output = text_at(attachment, "content", "file", "content")
            yield ToolCall(time, "", "@", source=Source("file", path), output=output, reads=[path])

    def _call(self, started: _StartedCall, block: Record, record: Record, is_alone: bool) -> ToolCall:
        tool, given = started.tool, started.given
        result = record.get("toolUseResult") if is_alone else None
        call = ToolCall(
            text_at(record, "timestamp"),
            block["tool_use_id"],
            tool,
            failed=bool(block.get("is_error") or value_at(result, "interrupted")),
            source=self._source(started),
            output=text_at(result, "file", "content")
            or text_at(result, "result")
            or text_at(result, "stdout")
            or text_of_blocks(block.get("content")),
            reply_id=started.reply_id,
            prompt_id=text_at(record, "promptId"),
            copied_from=started.copied_from,
        )
        if call.failed:
            return call
        if tool == "Bash":
            effects = shell_effects(text_at(given, "command"), started.folder)
            return call._replace(writes=effects.writes, reads=effects.reads)
        named = text_at(result, "filePath") or text_at(given, "file_path") or text_at(given, "path")
        path = self.absolute(named, started.folder)
        if tool in ("Write", "Edit", "MultiEdit") and path:
            is_new = record.get("toolResultWriteKind") == "create" or call.output.startswith("File created")
            return call._replace(writes=[_write(path, given, result, is_new)])
        return call._replace(reads=[path]) if tool in ("Read", "Grep") and path else call

    def _source(self, started: _StartedCall) -> Source | None:
        tool, given = started.tool, started.given
        if tool.startswith("mcp__"):
            return Source("mcp", tool.removeprefix("mcp__").replace("__", "/", 1))
        if tool in ("WebFetch", "WebSearch"):
            return Source("web", text_at(given, "url") or text_at(given, "query"))
        if tool == "Read":
            return Source("file", self.absolute(text_at(given, "file_path"), started.folder))
        return Source("command", text_at(given, "command")) if tool == "Bash" else None


def _write(path: str, given: Any, result: Any, is_new: bool) -> FileWrite:
    """The result has what reached the disk. A subagent's call has none, so there the input must do."""
    if hunks := list_at(result, "structuredPatch"):
        return write_from_patch(path, (line for hunk in hunks for line in list_at(hunk, "lines")))
    if isinstance(value_at(given, "content"), str):
        lines = (text_at(result, "content") or given["content"]).split("\n")
        if original := text_at(result, "originalFile"):
            return FileWrite(path, lines, original.split("\n"))
        return FileWrite(path, lines, (), True, is_certain=is_new or text_at(result, "type") == "create")
    edits = list_at(given, "edits") or [given]
    added, removed = (
        [line for edit in edits for line in text_at(edit, side).split("\n")]
        for side in ("new_string", "old_string")
    )
    return FileWrite(path, added, removed)
