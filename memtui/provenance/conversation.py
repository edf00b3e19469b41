"""The stretch of a conversation round a write, masked, and the command that continues it."""

from __future__ import annotations

import os
import re
import shlex
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.agents.transcripts.events import Event, Prompt, Reply, ToolCall
from memtui.agents.transcripts.registry import READERS
from memtui.detectors.mask import masked, redactions
from memtui.disk.limits import MIB
from memtui.provenance.transcript_file import LOOK_BACK, TranscriptFile
from memtui.provenance.write import Write

_RUN_ID = re.compile(r"\w[\w.-]*", re.ASCII)
_BEFORE = 30
_AFTER = 4
_SHOWN = 1500
_MASKING_MARGIN = 500


class Turn(NamedTuple):
    """One step of a conversation. Its texts are masked, but not yet made safe to print."""

    who: Literal["person", "agent", "tool"]
    title: str
    text: str
    is_the_write: bool = False


class Conversation(NamedTuple):
    turns: Sequence[Turn]
    """Empty if the transcript is gone."""
    resume: str


def resume_command(write: Write) -> str:
    """Return nothing if the transcript is gone, or its id or folder could pass for something else."""
    run = write.run
    if not (_RUN_ID.fullmatch(run.id) and run.folder.isprintable() and os.path.exists(write.transcript)):
        return ""
    command = shlex.join([*READERS[run.agent].resume_command, run.id])
    return f"cd {shlex.quote(run.folder)} && {command}" if os.path.isabs(run.folder) else command


def events_around(write: Write) -> Iterator[Event]:
    reader = READERS[write.run.agent](Path(write.transcript), write.run)
    with suppress(OSError), closing(TranscriptFile(write.transcript)) as file:
        for line in file.lines(max(0, write.end - LOOK_BACK), write.end + MIB):
            if reader.may_be_conversation(line.data):
                yield from reader.events(line.data)


def is_call_of(write: Write, event: Event) -> bool:
    return isinstance(event, ToolCall) and (event.id, event.time) == (write.call, write.stamp)


def removed_lines(write: Write) -> list[str]:
    """Read from the transcript, unmasked, the lines that a call took out of the file."""
    for event in events_around(write):
        if isinstance(event, ToolCall) and is_call_of(write, event):
            changes = (each for each in event.writes if os.path.realpath(each.path) == write.path)
            return [line for each in changes for line in each.removed]
    return []


def conversation_around(write: Write) -> Conversation:
    """Reads the transcript. It shows the prompt, the last steps before the write, and a few after."""
    before: deque[Turn] = deque(maxlen=_BEFORE)
    after: list[Turn] = []
    prompt: Turn | None = None
    for event in events_around(write):
        if not (turn := _turn(event, write)):
            continue
        if after or turn.is_the_write:
            after.append(turn)
            if len(after) > _AFTER:
                break
        else:
            before.append(turn)
            prompt = turn if turn.who == "person" else prompt
    if not after:
        return Conversation((), "")
    if not prompt and write.background.prompt:
        prompt = Turn("person", "You", write.background.prompt)
    turns = [*([prompt] if prompt and prompt not in before else []), *before, *after]
    secrets = redactions(text for turn in turns for text in (turn.title, turn.text))

    def shown(text: str) -> str:
        text = masked(text)
        for secret, replacement in secrets.items():
            text = text.replace(secret, replacement)
        return text[:_SHOWN] + "…" * (len(text) > _SHOWN)

    shown_turns = [turn._replace(title=shown(turn.title), text=shown(turn.text)) for turn in turns]
    return Conversation(shown_turns, resume_command(write))


def _turn(event: Event, write: Write) -> Turn | None:
    length = _SHOWN + _MASKING_MARGIN
    if isinstance(event, Prompt):
        return Turn("person", "You", event.text[:length])
    if isinstance(event, Reply):
        return Turn("agent", write.run.subagent or write.run.agent, event.text[:length])
    if not isinstance(event, ToolCall):
        return None
    what = (
        event.source.what if event.source else ", ".join(os.path.basename(each.path) for each in event.writes)
    )
    changes = []
    for each in event.writes:
        old, new = set(each.removed), set(each.added)
        changes += [f"- {line}" for line in each.removed if line not in new and line.strip()]
        changes += [f"+ {line}" for line in each.added if line not in old and line.strip()]
    title = f"{event.tool}{' (failed)' * event.failed} {what}".strip()
    return Turn(
        "tool", title[:length], ("\n".join(changes) or event.output)[:length], is_call_of(write, event)
    )
