"""`memtui blame`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from memtui.cli.output import emit, page, store_errors, trace
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.provenance.conversation import resume_command
from memtui.provenance.store_trace import SOURCE_NAMES
from memtui.provenance.traces import EntryTrace, TracedPart
from memtui.provenance.write import Origin, Write
from memtui.text.safe import one_line, visible
from memtui.text.times import local_time

_SOURCES_SHOWN = 6


def blame(core: Core, arguments: Namespace) -> int:
    tracked = core.workspace.find(arguments.id)
    trace(core)
    found = core.scanner.findings.traces.of(tracked)
    text = tracked.entry.text if arguments.reveal else masked(tracked.entry.text)
    found = found._replace(parts=found.parts or [TracedPart(0, len(text), None)])
    if arguments.json:
        parts = [_part_document(part) for part in found.parts]
        emit({"text": text, "parts": parts, "later_runs": found.later._asdict()})
    else:
        page(_lines(text, found))
    return store_errors(core)


def _part_document(part: TracedPart) -> dict[str, Any]:
    run, outside = (run_document(part.origin.write), part.origin.outside) if part.origin else (None, None)
    document = {"start": part.start, "end": part.end, "run": run}
    return document | ({"outside_source": outside._asdict()} if outside else {})


def run_document(write: Write) -> dict[str, Any]:
    return {
        "agent": write.run.agent,
        "id": write.run.id,
        "time": write.stamp,
        "prompt": write.background.prompt,
        "tool": write.tool,
        "subagent": write.run.subagent,
        "read_before": [source._asdict() for source in write.background.read_before],
        "certain": write.is_certain,
    }


def _lines(text: str, found: EntryTrace) -> Iterator[str]:
    described: set[Write] = set()
    for part in found.parts:
        yield from _about(part.origin, described) if part.origin else ["No transcript explains this:"]
        yield from (
            f"  │ {line}".rstrip() for line in visible(text[part.start : part.end]).strip("\n").split("\n")
        )
        yield ""
    if any(found.later):
        yield f"Later runs on record: {found.later.told:,} told of it, {found.later.read:,} read it."


def _about(origin: Origin, described: set[Write]) -> Iterator[str]:
    write, run = origin.write, origin.write.run
    when = local_time(write.time)
    through = f"{write.tool} in subagent {run.subagent}" if run.subagent else write.tool
    doubt = "" if write.is_certain else " (likely: the transcript does not show what reached the file)"
    rows = []
    if write not in described:
        described.add(write)
        sources = write.background.read_before
        rows += [("asked", f'"{write.background.prompt}"')] if write.background.prompt else []
        rows += [("read", f"{len(sources) - _SOURCES_SHOWN} more before these")] * (
            len(sources) > _SOURCES_SHOWN
        )
        rows += [("read", f"{source.kind}: {source.what}") for source in sources[-_SOURCES_SHOWN:]]
        rows += [("resume", command)] if (command := resume_command(write)) else []
    if origin.outside:
        rows.append(("from", f"{SOURCE_NAMES[origin.outside.kind]}, not your prompts: {origin.outside.what}"))
    yield f"{when}  " + one_line(f"{run.agent} run {run.id}, through {through}{doubt}")
    yield from (f"  {name:<7}{one_line(value)}" for name, value in rows)
