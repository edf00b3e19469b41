"""What happens in a run, in the same terms for every agent. All text is untrusted, and none is masked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

SourceKind = Literal["web", "mcp", "file", "command"]


class Run(NamedTuple):
    agent: str
    id: str
    folder: str = ""
    """The working folder."""
    subagent: str | None = None
    """The name of the subagent that acted. `id` is then its parent's."""


class Source(NamedTuple):
    """Something that a run read."""

    kind: SourceKind
    what: str


class FileWrite(NamedTuple):
    path: str
    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    replaces_all: bool = False
    """The file now holds only `added`, and what it held before is not on record."""
    is_certain: bool = True
    """False where the record shows the attempt, but not what it changed on disk."""


class Prompt(NamedTuple):
    """What the person asked."""

    time: str
    text: str
    id: str = ""


class Reply(NamedTuple):
    """What the agent said."""

    time: str
    text: str


class Told(NamedTuple):
    """The text of an instruction file or index, as the run was given it."""

    time: str
    paths: Sequence[str]
    """More than one where the record does not say which of these files the text is from."""
    text: str


class ToolCall(NamedTuple):
    """A tool call that has ended."""

    time: str
    id: str
    tool: str
    failed: bool = False
    source: Source | None = None
    output: str = ""
    writes: Sequence[FileWrite] = ()
    reads: Sequence[str] = ()
    """The paths of the files that it read. From a command they may hold wildcards."""
    reply_id: str = ""
    """Calls of one reply are made together, so none has seen another's output."""
    prompt_id: str = ""
    copied_from: str = ""
    """In a fork, the id of the run that really made the call."""


Event = Prompt | Reply | Told | ToolCall
