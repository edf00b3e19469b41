"""The commands that decide about entries without an editor."""

from __future__ import annotations

import time
from functools import partial
from typing import TYPE_CHECKING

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
from memtui.ui.picker import Choice
from memtui.ui.views import key_of
from memtui.workspace.lookup import name_of

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp

_TIME_TO_READ = 0.5


class Deciding:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state

    def _seen(self) -> list[TrackedEntry]:
        """The targets, unless an agent has swapped the one under the cursor as the key went down."""
        state = self._state
        if not state.selection and time.monotonic() - state.rewritten_at < _TIME_TO_READ:
            raise Refused("this row has just changed: have another look")
        return state.targets

    async def approve(self) -> None:
        state = self._state
        row, alone = state.row, not state.selection
        entries = self._seen()
        bulk = ApproveUnflagged(entries)
        await self._app.acting.act(Approve(entries, state.queues) if len(entries) == 1 else bulk)
        if (
            alone
            and row
            and state.row
            and key_of(state.row) == key_of(row)
            and state.tracked
            and state.tracked.state == "reviewed"
        ):
            state.move_to(state.cursor + 1)

    async def approve_all(self) -> None:
        entries = [row for row in self._state.rows if isinstance(row, TrackedEntry)]
        if not entries:
            raise Refused("there are no entries in this list to approve")
        await self._app.acting.act(ApproveUnflagged(entries))

    async def start_from_now(self) -> None:
        queues = self._state.queues
        everything = list(queues.inbox)
        tracked = await self._app.acting.work(partial(tracked_by_git, self._state.core.workspace, everything))
        choices = [
            Choice(
                [(f"{what} ({len(entries):,})", None)],
                partial(self._app.acting.act, ApproveUnflagged(entries)),
            )
            for what, entries in (
                ("All stores", everything),
                ("Only the instruction files that git tracks", tracked),
            )
            if entries
        ]
        intro = "Approves what is there now, unread. Flagged entries stay in the inbox."
        await self._app.pick("Start from now", choices, intro)

    async def dismiss(self) -> None:
        state = self._state
        group = state.group
        await self._app.acting.act(DismissGroup(group) if group else Dismiss(self._seen(), state.queues))

    async def revert(self) -> None:
        row = self._state.row
        await self._app.acting.act(
            RestoreFromHistory(row) if isinstance(row, PastAction) else Revert(self._seen())
        )

    async def undo(self) -> None:
        await self._app.acting.act(Undo(), follow=True)

    async def redo(self) -> None:
        await self._app.acting.act(Redo(), follow=True)

    async def open(self) -> None:
        state = self._state
        if isinstance(state.row, PastAction):
            await self._app.acting.act(Undo(state.row))
        elif state.group and not state.group.why:
            await self._app.run_command("merge")
        elif state.row:
            await self._app.run_command("edit")

    async def keep(self) -> None:
        group, (keeper,) = self._state.group, self._seen()[:1]
        assert group
        await self._app.acting.act(keep_one(self._state.queues, group, keeper))

    async def delete(self) -> None:
        await self._app.acting.act(DeleteEntries(self._seen()))

    async def redact(self) -> None:
        await self._app.acting.act(Redact(self._seen()))

    async def purge(self) -> None:
        entries, colours = self._seen(), self._state.colours
        purge = partial(self._app.acting.act, Purge(entries))
        choices = [
            Choice([("n ", colours.key), ("Keep it", None)], self._app.acting.nothing, "n"),
            Choice([("y ", colours.key), ("Purge for good", colours.bad)], purge, "y"),
        ]
        intro = "This erases it from the store, the history and the caches. It cannot be undone."
        await self._app.pick(f"Purge {one_line(name_of(entries))}?", choices, intro)

    async def pin(self) -> None:
        state, entries = self._state, self._seen()
        on = not all(tracked.pinned for tracked in entries)
        outcome = await self._app.acting.act(PinEntries(entries, on))
        pinned = outcome.entries if on and outcome else []
        types = (type_that_lasts(state.open_store_of(tracked), tracked) for tracked in pinned)
        if state.message and (lasting := next(filter(None, types), None)):
            offer = state.keys.fill(f"it still fades: {{retype}} makes it a {lasting}, which does not")
            state.message = state.message._replace(remarks=[*state.message.remarks, offer])

    async def retype(self) -> None:
        entries = self._seen()
        open_stores = [self._state.open_store_of(tracked) for tracked in entries]
        types = types_in_common(open_stores)
        if not types:
            raise Refused(
                "this store has no types to choose from"
                if len(entries) == 1
                else "these have no type in common"
            )
        lasting, muted = open_stores[0].abilities.lasting_type, self._state.colours.muted
        now = {tracked.entry.type for tracked in entries}
        choices = [
            Choice(
                [(kind, None), ("  does not fade" * (kind == lasting) + "  as now" * (now == {kind}), muted)],
                partial(self._app.acting.act, EditEntries(entries, type=kind)),
            )
            for kind in sorted(types, key=lambda kind: kind != lasting)
        ]
        await self._app.pick(f"Type of {one_line(name_of(entries))}", choices)

    async def move(self) -> None:
        state, entries = self._state, self._seen()
        home = await self._app.acting.work(
            lambda: state.core.workspace.open_store(state.core.workspace.store_for_new_entries())
        )
        open_stores = {**state.queues.open_stores, home.identity: home}.values()
        choices = [
            Choice(
                [
                    (one_line(open_store.store.label), None),
                    (f"  {self._app.short_path(open_store.store.path)}", state.colours.muted),
                ],
                partial(self._app.acting.act, MoveEntries(entries, open_store)),
                indent=2,
            )
            for open_store in open_stores
            if not open_store.read_only and all(tracked.store != open_store.identity for tracked in entries)
        ]
        if not choices:
            raise Refused("no other store is open; `memtui move ID --to PATH` takes any path")
        await self._app.pick(f"Move {one_line(name_of(entries))} to", choices)

    async def sweep(self) -> None:
        choices = [
            Choice(
                [(f"Below {below:.2f}: delete {counted(count, 'entry', 'entries')}", None)],
                partial(self._app.acting.act, Sweep(below)),
            )
            for below, count in sweep_bounds(self._state.queues).items()
        ]
        if not choices:
            raise Refused("nothing unpinned has faded")
        await self._app.pick(
            "Sweep", choices, "Deletes faded entries in one step that undo takes back. Pins stay."
        )
