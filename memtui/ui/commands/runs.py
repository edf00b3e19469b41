"""The commands about runs: the conversation behind a memory, and the inbox by run."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from functools import partial

from memtui.actions.revert_run import RevertRun
from memtui.errors import Refused
from memtui.provenance.conversation import Conversation, conversation_around
from memtui.provenance.store_trace import SOURCE_NAMES
from memtui.provenance.write import Origin, Write
from memtui.review.changes import InboxChange
from memtui.review.origins import RunChanges, changes_by_run, origins_of, when_and_why
from memtui.text.plural import counted
from memtui.text.safe import one_line, visible
from memtui.ui.commands.act import act
from memtui.ui.lines import Line, excerpt
from memtui.ui.screens.picker import Option
from memtui.ui.state import State
from memtui.ui.window import Window

_OUTPUT_LINES = 4
_TURN_LINES = 12


async def show_origin(ui: Window) -> None:
    state = ui.state
    found = origins_of(state.queues, state.change) if state.change else []
    if not found and state.tracked:
        found = [part.origin for part in state.queues.findings.traces.of(state.tracked).parts if part.origin]
    by_prompt: dict[tuple[str, str | None], Origin] = {}
    for origin in sorted(found, key=lambda origin: not origin.outside):
        by_prompt.setdefault((origin.write.run.id, origin.write.background.prompt), origin)
    origins = list(by_prompt.values())
    if not origins:
        raise Refused("no transcript explains this")
    if len(origins) == 1:
        return await _show_conversation(ui, origins[0])
    options = [
        Option(_run_line(state, each.write), partial(_show_conversation, ui, each)) for each in origins
    ]
    return await ui.pick("Who wrote this", options)


def _run_line(state: State, write: Write) -> Line:
    said = when_and_why(write, state.queues.now)
    return [(said, None), (f" · {write.run.agent}" * bool(write.background.prompt), state.colours.muted)]


async def _show_conversation(ui: Window, origin: Origin) -> None:
    conversation = await asyncio.to_thread(conversation_around, origin.write)
    lines = _conversation_lines(ui.state, origin, conversation)
    await ui.pick("Where it came from", [Option(line, indent=2) for line in lines])


def _conversation_lines(state: State, origin: Origin, conversation: Conversation) -> Iterator[Line]:
    colours, (write, outside) = state.colours, origin
    yield _run_line(state, write)
    if not write.is_certain:
        yield [("Likely: the transcript does not show what reached the file.", colours.muted)]
    if outside:
        yield [(f"From {SOURCE_NAMES[outside.kind]}: {one_line(outside.what)}", colours.bad)]
    if state.tracked and any(later := state.queues.findings.traces.of(state.tracked).later):
        yield [(f"Later runs on record: {later.told:,} told of it, {later.read:,} read it.", colours.muted)]
    if conversation.resume:
        yield [("Resume: ", colours.muted), (visible(conversation.resume), colours.key)]
    if not conversation.turns:
        yield [("The transcript is gone. This is what memtui kept of it.", colours.muted)]
        yield [(one_line(write.background.prompt or ""), None)]
        for kind, what in write.background.read_before:
            yield [(one_line(f"read {kind}: {what}"), colours.muted)]
    for turn in conversation.turns:
        is_output = turn.who == "tool" and not turn.is_the_write
        lines = [one_line(line) for line in turn.text.split("\n") if line.strip()]
        most = _OUTPUT_LINES if is_output else _TURN_LINES
        yield []
        mark = "▶ " * turn.is_the_write
        yield [(mark + one_line(turn.title), colours.accent if turn.who == "tool" else colours.strong)]
        for line in [*lines[:most], *["…"] * (len(lines) > most)]:
            yield [(f"  {line}", colours.muted if is_output else None)]


async def show_runs(ui: Window) -> None:
    """List the inbox by run. A run leads to what can be done with it, and a change to its row."""
    state, options = ui.state, []
    for group in changes_by_run(state.queues):
        options.append(Option(_run_line(state, group.latest), partial(_show_run, ui, group), indent=2))
        options += [
            Option([(f"  {excerpt(change.title)[:70]}", state.colours.muted)], partial(_go_to, ui, change))
            for change in group.changes
        ]
    if not options:
        raise Refused("no transcript explains a change in the inbox")
    await ui.pick("The inbox by run", options)


async def _go_to(ui: Window, change: InboxChange) -> None:
    ui.state.go_to(change.entries[0])


async def _show_run(ui: Window, group: RunChanges) -> None:
    write = group.latest
    revert = f"Revert all that it wrote in {counted(len(group.changes), 'change')}; others' lines stay"
    options = [
        Option([("Read the conversation", None)], partial(_show_conversation, ui, Origin(write))),
        Option([(revert, None)], partial(act, ui, RevertRun(write.run.id))),
    ]
    await ui.pick("One run", options, when_and_why(write, ui.state.queues.now, 200))
