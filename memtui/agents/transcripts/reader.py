"""What every agent's transcript reader has in common. No field of a record can be relied on."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from memtui.agents.transcripts.events import Event, FileWrite, Run
from memtui.stores.places import Places

Record = dict[str, Any]


class TranscriptReader(ABC):
    """Reads one transcript, a line at a time and in order. Lines may be left out."""

    agent: ClassVar[str]
    resume_command: ClassVar[tuple[str, ...]]
    """What continues a run, given its id."""
    needles: ClassVar[tuple[bytes, ...]] = (b".md",)
    """A line that holds none of these neither writes nor reads memory."""

    def __init__(self, path: Path, run: Run | None = None) -> None:
        self.path = path
        self.run = run or Run(self.agent, "")
        self.awaited: dict[str, Any] = {}
        """By id, the calls whose results are still to come in a later line."""

    @classmethod
    @abstractmethod
    def own_folder(cls, places: Places) -> Path:
        """Return the folder in which the agent keeps its files."""

    @classmethod
    @abstractmethod
    def transcripts(cls, places: Places) -> Iterable[str]:
        """Return the paths of the agent's transcripts."""

    @classmethod
    @abstractmethod
    def other_copies(cls, places: Places) -> Iterable[str]:
        """Return the paths of the other files in which the agent keeps prompts or file contents."""

    @abstractmethod
    def may_be_call(self, line: bytes) -> bool:
        """Whether a line may hold a tool call, or memory that the run was told."""

    @abstractmethod
    def may_be_conversation(self, line: bytes) -> bool:
        """Whether a line is worth parsing for prompts, replies and calls."""

    @abstractmethod
    def may_be_prompt(self, line: bytes) -> bool: ...

    @abstractmethod
    def parent(self) -> Path | None:
        """Return the transcript of the run that started this subagent."""

    @abstractmethod
    def _events(self, record: Record) -> Iterator[Event]: ...

    def events(self, line: bytes) -> list[Event]:
        """Return what a line tells, which is nothing if it is damaged or of an unknown shape."""
        try:
            record = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
            return list(self._events(record)) if isinstance(record, dict) else []
        except (ValueError, RecursionError):
            return []

    def absolute(self, path: str, folder: str = "") -> str:
        return os.path.normpath(os.path.join(folder or self.run.folder, path)) if path else ""


def text_at(value: Any, *keys: str) -> str:
    """Return the text under these keys, or nothing if anything else is there."""
    for key in keys:
        value = value.get(key) if type(value) is dict else None
    return value if type(value) is str else ""


def list_at(value: Any, *keys: str) -> list[Any]:
    found = value_at(value, *keys)
    return found if isinstance(found, list) else []


def value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of_blocks(content: Any) -> str:
    """Return the text of a message's content, which is a text or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(filter(None, (text_at(block, "text") for block in content)))
    return content if isinstance(content, str) else ""


def write_from_patch(path: str, lines: Iterable[Any]) -> FileWrite:
    """`lines` are those of hunks, with no file headers."""
    texts = [line for line in lines if isinstance(line, str)]
    added, removed = ([line[1:] for line in texts if line.startswith(sign)] for sign in "+-")
    return FileWrite(path, added, removed)


def files_under(folder: Path, suffix: str = "", skipped: Iterable[str] = ()) -> Iterator[str]:
    """Yield the files below a folder. Links to folders are not followed."""
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in skipped]
        yield from (os.path.join(place, name) for name in names if name.endswith(suffix))
