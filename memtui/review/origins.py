"""Which runs are behind the changes of the inbox. Nothing here reads a file."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtui.provenance.store_trace import SOURCE_NAMES
from memtui.provenance.traces import Traces
from memtui.provenance.write import Origin, Write
from memtui.review.changes import InboxChange
from memtui.review.file_diff import FileDiff, Hunk
from memtui.review.queues import Queues
from memtui.text.plural import counted
from memtui.text.safe import one_line

_PROMPT_SHOWN = 40


class RunChanges(NamedTuple):
    """The waiting changes in which one run had a hand."""

    latest: Write
    changes: Sequence[InboxChange]


def _origins_in(traces: Traces, file: FileDiff, hunks: Sequence[Hunk]) -> Iterator[Origin]:
    if history := traces.files.get(file.path):
        origins = history.origins(file.after)
        for hunk in hunks:
            added = origins[hunk.new_start : hunk.new_start + len(hunk.added)]
            yield from filter(None, added)
            if not any(line.strip() for line in hunk.added):
                yield from (Origin(write) for write in map(history.remover, hunk.removed) if write)


def origins_of(queues: Queues, change: InboxChange) -> list[Origin]:
    """Return where its lines came from: those from outside first, then the newest."""
    traces = queues.findings.traces
    if not traces.files:
        return []
    if change.status == "flagged":
        found = [
            part.origin for tracked in change.entries for part in traces.of(tracked).parts if part.origin
        ]
    else:
        found = [origin for file in change.files for origin in _origins_in(traces, file, file.hunks)]
    return sorted(dict.fromkeys(found), key=lambda origin: (not origin.outside, -origin.write.time))


def when_and_why(write: Write, now: float, width: int = _PROMPT_SHOWN) -> str:
    """Such as `02:14 · asked "fix the release job"`."""
    moment = time.localtime(write.time)
    when = time.strftime("%H:%M" if moment[:3] == time.localtime(now)[:3] else "%d %b %H:%M", moment)
    prompt = one_line(write.background.prompt or "")
    prompt = prompt if len(prompt) <= width else f"{prompt[: width - 1].rstrip()}…"
    return f'{when} · asked "{prompt}"' if prompt else f"{when} · by {write.run.agent}"


def origin_line(queues: Queues, change: InboxChange, width: int = 100) -> str:
    """Return one line that is safe to print, or nothing if no transcript explains the change."""
    if not (origins := origins_of(queues, change)):
        return ""
    write, outside = origins[0]
    others = len({origin.write.run.id for origin in origins}) - 1
    rest = f" · from {SOURCE_NAMES[outside.kind]}" if outside else ""
    rest += f" · and {counted(others, 'other run')}" if others else ""
    doubt = "" if write.is_certain else "likely "
    room = width - len(doubt + when_and_why(write, queues.now, 1) + rest) + 1
    return doubt + when_and_why(write, queues.now, max(room, 8)) + rest


def changes_by_run(queues: Queues) -> list[RunChanges]:
    """Group the inbox by run, the latest run first. A change that no transcript explains is left out."""
    writes: dict[str, list[Write]] = {}
    changes: dict[str, dict[InboxChange, None]] = {}
    for change in queues.changes:
        for origin in origins_of(queues, change):
            writes.setdefault(origin.write.run.id, []).append(origin.write)
            changes.setdefault(origin.write.run.id, {})[change] = None
    groups = [
        RunChanges(max(writes[run], key=lambda write: write.time), list(changes[run])) for run in writes
    ]
    return sorted(groups, key=lambda group: -group.latest.time)
