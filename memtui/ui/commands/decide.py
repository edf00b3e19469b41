"""The commands that decide about entries without an editor."""

from __future__ import annotations

import time
from functools import partial

from memtui.actions.approve import Approve, ApproveUnflagged, tracked_by_git
from memtui.actions.delete import DeleteEntries
from memtui.actions.dismiss import Dismiss
from memtui.actions.edit import EditEntries, types_in_common
from memtui.actions.groups import DismissGroup, keep_one
from memtui.actions.move import MoveEntries
from memtui.actions.pin import PinEntries, type_that_lasts
from memtui.actions.purge import Purge
from memtui.actions.redact import Redact
from memtui.actions.revert import Revert
from memtui.actions.sweep import Sweep, sweep_bounds
from memtui.actions.undo import Redo, RestoreFromHistory, Undo
from memtui.errors import Refused
from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.commands.act import act, nothing, work
from memtui.ui.screens.picker import Option
from memtui.ui.tabs import key_of
from memtui.ui.window import Window
from memtui.workspace.lookup import name_of

_TIME_TO_READ = 0.5


def _seen(ui: Window) -> list[TrackedEntry]:
    """Return the targets, or refuse if an agent has swapped the one under the cursor as the key went down."""
    state = ui.state
    if not state.selection and time.monotonic() - state.rewritten_at < _TIME_TO_READ:
        raise Refused("this row has just changed: have another look")
    return state.targets


async def approve(ui: Window) -> None:
    state = ui.state
    row, alone = state.row, not state.selection
    entries = _seen(ui)
    bulk = ApproveUnflagged(entries)
    await act(ui, Approve(entries, state.queues) if len(entries) == 1 else bulk)
    if (
        alone
        and row
        and state.row
        and key_of(state.row) == key_of(row)
        and state.tracked
        and state.tracked.state == "reviewed"
    ):
        state.move_to(state.cursor + 1)


async def approve_all(ui: Window) -> None:
    entries = [row for row in ui.state.rows if isinstance(row, TrackedEntry)]
    if not entries:
        raise Refused("there are no entries in this list to approve")
    await act(ui, ApproveUnflagged(entries))


async def start_from_now(ui: Window) -> None:
    queues = ui.state.queues
    everything = list(queues.inbox)
    tracked = await work(ui, partial(tracked_by_git, ui.state.core.workspace, everything))
    choices = [
        Option(
            [(f"{what} ({len(entries):,})", None)],
            partial(act, ui, ApproveUnflagged(entries)),
        )
        for what, entries in (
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
    await act(ui, DismissGroup(group) if group else Dismiss(_seen(ui), state.queues))


async def revert(ui: Window) -> None:
    row = ui.state.row
    await act(ui, RestoreFromHistory(row) if isinstance(row, PastAction) else Revert(_seen(ui)))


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
        await ui.run_command("edit")


async def keep(ui: Window) -> None:
    group, (keeper,) = ui.state.group, _seen(ui)[:1]
    assert group
    await act(ui, keep_one(ui.state.queues, group, keeper))


async def delete(ui: Window) -> None:
    await act(ui, DeleteEntries(_seen(ui)))


async def redact(ui: Window) -> None:
    await act(ui, Redact(_seen(ui)))


async def purge(ui: Window) -> None:
    entries, colours = _seen(ui), ui.state.colours
    purge = partial(act, ui, Purge(entries))
    choices = [
        Option([("n ", colours.key), ("Keep it", None)], nothing, "n"),
        Option([("y ", colours.key), ("Purge for good", colours.bad)], purge, "y"),
    ]
    intro = "This erases it from the store, the history and the caches. It cannot be undone."
    await ui.pick(f"Purge {one_line(name_of(entries))}?", choices, intro)


async def pin(ui: Window) -> None:
    state, entries = ui.state, _seen(ui)
    on = not all(tracked.pinned for tracked in entries)
    outcome = await act(ui, PinEntries(entries, on))
    pinned = outcome.entries if on and outcome else []
    types = (type_that_lasts(state.open_store_of(tracked), tracked) for tracked in pinned)
    if state.message and (lasting := next(filter(None, types), None)):
        offer = state.keys.fill(f"it still fades: {{retype}} makes it a {lasting}, which does not")
        state.message = state.message._replace(remarks=[*state.message.remarks, offer])


async def retype(ui: Window) -> None:
    entries = _seen(ui)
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
    await ui.pick(f"Type of {one_line(name_of(entries))}", choices)


async def move(ui: Window) -> None:
    state, entries = ui.state, _seen(ui)
    home = await work(
        ui, lambda: state.core.workspace.open_store(state.core.workspace.store_for_new_entries())
    )
    open_stores = {**state.queues.open_stores, home.identity: home}.values()
    choices = [
        Option(
            [
                (one_line(open_store.store.label), None),
                (f"  {ui.short_path(open_store.store.path)}", state.colours.muted),
            ],
            partial(act, ui, MoveEntries(entries, open_store)),
            indent=2,
        )
        for open_store in open_stores
        if not open_store.read_only and all(tracked.store != open_store.identity for tracked in entries)
    ]
    if not choices:
        raise Refused("no other store is open; `memtui move ID --to PATH` takes any path")
    await ui.pick(f"Move {one_line(name_of(entries))} to", choices)


async def sweep(ui: Window) -> None:
    choices = [
        Option(
            [(f"Below {below:.2f}: delete {counted(count, 'entry', 'entries')}", None)],
            partial(act, ui, Sweep(below)),
        )
        for below, count in sweep_bounds(ui.state.queues).items()
    ]
    if not choices:
        raise Refused("nothing unpinned has faded")
    await ui.pick("Sweep", choices, "Deletes faded entries in one step that undo takes back. Pins stay.")
