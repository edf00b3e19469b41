"""Carries out an action off the key loop, asks for consent where a store needs it, and says what was done."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from memtui.actions.action import Action, Outcome
from memtui.actions.add import AddEntry
from memtui.actions.allow import AllowWrites
from memtui.actions.run import NeedsConsent
from memtui.errors import Refused
from memtui.text.safe import one_line
from memtui.ui.names import summary_in_words
from memtui.ui.screens.picker import Option
from memtui.ui.tabs import key_of
from memtui.ui.window import Window
from memtui.workspace.open_store import OpenStore

Result = TypeVar("Result")

_SAY_WORKING_AFTER = 0.3


async def work(ui: Window, job: Callable[[], Result]) -> Result:
    """Run a job on the watcher's thread. Keys wait for it; the screen does not."""
    future = asyncio.wrap_future(ui.watcher.act(job))
    if not (await asyncio.wait([future], timeout=_SAY_WORKING_AFTER))[0]:
        ui.say("working…")
        await asyncio.wait([future])
        ui.state.message = None
    return future.result()


async def run(ui: Window, action: Action) -> Outcome:
    return await work(ui, partial(ui.state.core.run, action))


async def act(ui: Window, action: Action, follow: bool = False) -> Outcome | None:
    """Run an action and say what it did. `follow` takes the cursor to what comes back into the list."""
    listed = set(map(key_of, ui.state.rows)) if follow else set()
    try:
        outcome = await run(ui, action)
    except NeedsConsent as refusal:
        await may_write(ui, [refusal.open_store], partial(act, ui, action))
        return None
    if follow:
        ui.state.list_rows(*[key for key in map(key_of, ui.state.rows) if key not in listed][:1])
    announce(ui, outcome)
    return outcome


def announce(ui: Window, outcome: Outcome) -> None:
    state = ui.state
    state.selection.clear()
    summary = outcome.summary
    if past := next((each for each in state.overview.history if each.number == outcome.number), None):
        summary = summary_in_words(state, past, summary)
    if outcome.number:
        state.outcomes.append(outcome)
        if outcome.action.offers_undo:
            summary += state.keys.fill(" ({undo} undoes)")
    if outcome.action.erases:
        state.left = tuple(left for left in state.left if left.file)
    if isinstance(outcome.action, AddEntry) and outcome.entries:
        state.go_to(outcome.entries[0])
    ui.say(
        summary,
        "good" if outcome.number else "plain",
        [remark.replace(f"{Path.home()}/", "~/") for remark in outcome.remarks],
    )


async def may_write(
    ui: Window,
    open_stores: Sequence[OpenStore],
    then: Callable[[], Awaitable[object]],
    files: Sequence[str] = (),
) -> bool:
    """Return False if the person has first to allow it; `then` runs if they do."""
    open_store = next(
        (
            now
            for open_store in open_stores
            if (now := ui.state.queues.open_stores.get(open_store.identity, open_store)).read_only
        ),
        None,
    )
    if open_store is None:
        return True
    if not (open_store.read_only == open_store.hazard and open_store.store.hazard_can_be_accepted):
        raise Refused(f"{open_store.store.label} is read-only: {open_store.read_only}")
    if files and not open_store.store.hazard_applies(dict.fromkeys(files)):
        return True

    async def allow() -> None:
        await run(ui, AllowWrites(open_store))
        await then()

    choices = [
        Option([("Leave it read-only", None)], nothing),
        Option([("Allow writes to it from now on", None)], allow),
    ]
    await ui.pick(f"{one_line(open_store.store.label)} is read-only", choices, open_store.hazard)
    return False


async def nothing() -> None:
    """The choice that only closes a dialog."""
