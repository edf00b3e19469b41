"""The commands that decide about entries without an editor."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import partial

from memtui.actions.approve import Approve, ApproveUnflagged, tracked_by_git
from memtui.actions.delete import DeleteEntries
from memtui.actions.dismiss import Dismiss
from memtui.actions.edit import EditEntries, types_in_common
from memtui.actions.groups import DismissGroup, keep_one
from memtui.actions.hunks import RestoreLost, RevertHunk
from memtui.actions.move import MoveEntries
from memtui.actions.pin import PinEntries, type_that_lasts
from memtui.actions.purge import Purge
from memtui.actions.redact import Redact
from memtui.actions.revert import Revert
from memtui.actions.undo import Redo, RestoreFromHistory, Undo
from memtui.errors import Refused
from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.newly_found import newly_found
from memtui.review.queues import Queues
from memtui.stores.base import Store
from memtui.text.plural import counted
from memtui.ui.commands.act import act, nothing, work
from memtui.ui.commands.read import read
from memtui.ui.names import quoted, store_name
from memtui.ui.screens.picker import Option
from memtui.ui.tabs import entries_of, key_of
from memtui.ui.window import Window

_TIME_TO_READ = 0.5
_FEW_STORES = 10


def seen_targets(ui: Window, whole: bool = False) -> list[TrackedEntry]:
    """Return the targets, or refuse if an agent changed the row under the cursor as the key went down."""
    state = ui.state
    if not state.selection and time.monotonic() - state.rewritten_at < _TIME_TO_READ:
        raise Refused("this row has just changed: have another look")
    return state.whole_targets if whole else state.targets


async def approve(ui: Window) -> None:
    state = ui.state
    row, alone = state.row, not state.selection
    entries = seen_targets(ui, whole=True)
    if alone and time.monotonic() - state.flagged_at < _TIME_TO_READ:
        raise Refused("this row has just been flagged: have another look")
    await act(ui, Approve(entries, state.queues) if alone or len(entries) == 1 else ApproveUnflagged(entries))
    is_still_here = row and state.row and key_of(state.row) == key_of(row)
    if alone and is_still_here and state.tracked and state.tracked.state == "reviewed":
        state.move_to(state.cursor + 1)


async def approve_all(ui: Window) -> None:
    entries = [tracked for row in ui.state.rows for tracked in entries_of(row)]
    if not entries:
        raise Refused("there are no entries in this list to approve")
    await act(ui, ApproveUnflagged(entries))


async def approve_project(ui: Window) -> None:
    state = ui.state
    project = state.open_store_of(seen_targets(ui)[0]).store.project
    listed = (tracked for row in state.rows for tracked in entries_of(row))
    await act(
        ui, ApproveUnflagged([each for each in listed if state.open_store_of(each).store.project == project])
    )


async def revert_hunk(ui: Window) -> None:
    entries, change, stop = seen_targets(ui), ui.state.change, ui.state.current_stop
    if change and stop and stop.lost:
        await act(ui, RestoreLost(change, [stop.lost]))
    else:
        await act(ui, RevertHunk(stop.file, stop.hunk) if stop else Revert(entries))


async def restore_lost(ui: Window) -> None:
    seen_targets(ui)
    assert ui.state.change
    await act(ui, RestoreLost(ui.state.change, [stop.lost for stop in ui.state.stops if stop.lost]))


async def _wait_until(ui: Window, is_done: Callable[[], bool]) -> None:
    """Wait for the watcher. Keys wait too, so the status bar says what for."""
    while ui.watcher.busy and ui.app.is_running and not is_done():
        ui.say(f"starting from now when this is done: {ui.state.progress or 'scanning'}…")
        await asyncio.sleep(0.1)
    ui.state.message = None


def _are_scanned(queues: Queues, entries: list[TrackedEntry]) -> bool:
    current = filter(None, map(queues.current, entries))
    return all(tracked.state == "removed" or queues.is_scanned(tracked) for tracked in current)


async def start_from_now(ui: Window) -> None:
    await _wait_until(ui, lambda: not ui.state.overview.unopened)
    if not (everything := list(ui.state.queues.inbox)):
        raise Refused("nothing waits for review")
    tracked = await work(ui, partial(tracked_by_git, ui.state.core.workspace, everything))

    async def start(entries: list[TrackedEntry]) -> None:
        await _wait_until(ui, lambda: _are_scanned(ui.state.queues, entries))
        await act(ui, ApproveUnflagged(entries))
        ui.state.move_to(0)

    choices = [
        Option([(f"{what} ({counted(len(entries), 'entry', 'entries')})", None)], partial(start, entries))
        for what, entries in (
            ("Only the newly found stores", newly_found(ui.state.queues)),
            ("All stores", everything),
            ("Only the instruction files that git tracks", tracked),
        )
        if entries
    ]
    intro = "Approves what is there now, unread. Flagged entries stay in the inbox."
    await ui.pick("Start from now", choices, intro)


async def dismiss(ui: Window) -> None:
    state = ui.state
    group = state.group
    await act(ui, DismissGroup(group) if group else Dismiss(seen_targets(ui, whole=True), state.queues))


async def revert(ui: Window) -> None:
    row = ui.state.row
    await act(
        ui, RestoreFromHistory(row) if isinstance(row, PastAction) else Revert(seen_targets(ui, whole=True))
    )


async def undo(ui: Window) -> None:
    await act(ui, Undo(), follow=True)


async def redo(ui: Window) -> None:
    await act(ui, Redo(), follow=True)


async def open_row(ui: Window) -> None:
    state = ui.state
    if isinstance(state.row, PastAction):
        await act(ui, Undo(state.row))
    elif state.group and not state.group.why:
        await ui.run_command("merge")
    elif state.row:
        await read(ui)


async def keep(ui: Window) -> None:
    group, (keeper,) = ui.state.group, seen_targets(ui)[:1]
    assert group
    await act(ui, keep_one(ui.state.queues, group, keeper))


async def delete(ui: Window) -> None:
    await act(ui, DeleteEntries(seen_targets(ui)))


async def redact(ui: Window) -> None:
    await act(ui, Redact(seen_targets(ui)))


async def purge(ui: Window) -> None:
    entries, colours = seen_targets(ui), ui.state.colours
    purge = partial(act, ui, Purge(entries))
    choices = [
        Option([("n ", colours.key), ("Keep it", None)], nothing, "n"),
        Option([("y ", colours.key), ("Purge for good", colours.bad)], purge, "y"),
    ]
    intro = "This erases it from the store, the history and the caches. It cannot be undone."
    await ui.pick(f"Purge {quoted(entries)}?", choices, intro)


async def pin(ui: Window) -> None:
    state, entries = ui.state, seen_targets(ui)
    on = not all(tracked.pinned for tracked in entries)
    outcome = await act(ui, PinEntries(entries, on))
    pinned = outcome.entries if on and outcome else []
    types = (type_that_lasts(state.open_store_of(tracked), tracked) for tracked in pinned)
    if state.message and (lasting := next(filter(None, types), None)):
        offer = state.keys.fill(f"it still fades: {{retype}} makes it a {lasting}, which does not")
        state.message = state.message._replace(remarks=[*state.message.remarks, offer])


async def retype(ui: Window) -> None:
    entries = seen_targets(ui)
    open_stores = [ui.state.open_store_of(tracked) for tracked in entries]
    types = types_in_common(open_stores)
    if not types:
        raise Refused(
            "this store has no types to choose from" if len(entries) == 1 else "these have no type in common"
        )
    lasting, muted = open_stores[0].abilities.lasting_type, ui.state.colours.muted
    now = {tracked.entry.type for tracked in entries}
    choices = [
        Option(
            [(kind, None), ("  does not fade" * (kind == lasting) + "  as now" * (now == {kind}), muted)],
            partial(act, ui, EditEntries(entries, type=kind)),
        )
        for kind in sorted(types, key=lambda kind: kind != lasting)
    ]
    await ui.pick(f"Type of {quoted(entries)}", choices)


async def move(ui: Window) -> None:
    state, entries = ui.state, seen_targets(ui)
    workspace = state.core.workspace

    async def move_to(store: Store) -> None:
        await act(ui, MoveEntries(entries, await work(ui, partial(workspace.open_store, store))))

    open_stores = state.queues.open_stores
    new = await work(ui, workspace.store_for_new_entries)
    stores = [each.store for each in open_stores.values() if not each.read_only]
    stores += [new] * (new.identity not in open_stores)
    project = state.open_store_of(entries[0]).store.project
    stores.sort(key=lambda store: (store.project != project, store.project is not None))
    choices = [
        Option(
            [(store_name(state, store), None), (f"  {ui.short_path(store.path)}", state.colours.muted)],
            partial(move_to, store),
            indent=2,
        )
        for store in stores
        if all(tracked.store != store.identity for tracked in entries)
    ]
    if not choices:
        raise Refused("no other store is open; `memtui move ID --to PATH` takes any path")
    await ui.pick(f"Move {quoted(entries)} to", choices, searchable=len(choices) > _FEW_STORES)
