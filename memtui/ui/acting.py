"""Carrying out an action for the person: off the key loop, with consent where needed, and told afterwards."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from memtui.actions.action import Action, Outcome
from memtui.actions.add import AddEntry
from memtui.actions.allow import AllowWrites
from memtui.actions.run import NeedsConsent
from memtui.errors import Refused
from memtui.text.safe import one_line
from memtui.ui.picker import Choice
from memtui.ui.views import key_of
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp

Result = TypeVar("Result")

_SAY_WORKING_AFTER = 0.3


class Acting:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state

    async def work(self, job: Callable[[], Result]) -> Result:
        """Run a job on the desk's thread. Keys wait for it; the screen does not."""
        future = asyncio.wrap_future(self._app.background.act(job))
        if not (await asyncio.wait([future], timeout=_SAY_WORKING_AFTER))[0]:
            self._app.say("working…")
            await asyncio.wait([future])
            self._state.message = None
        return future.result()

    async def run(self, action: Action) -> Outcome:
        return await self.work(partial(self._state.core.run, action))

    async def act(self, action: Action, follow: bool = False) -> Outcome | None:
        """`follow` takes the cursor to what comes back into the list."""
        listed = set(map(key_of, self._state.rows)) if follow else set()
        try:
            outcome = await self.run(action)
        except NeedsConsent as refusal:
            await self.may_write([refusal.open_store], partial(self.act, action))
            return None
        if follow:
            self._state.list_rows(*[key for key in map(key_of, self._state.rows) if key not in listed][:1])
        self.announce(outcome)
        return outcome

    def announce(self, outcome: Outcome) -> None:
        state = self._state
        state.selection.clear()
        summary = outcome.summary
        if outcome.number:
            state.outcomes.append(outcome)
            if outcome.action.offers_undo:
                summary += state.keys.fill(" ({undo} undoes)")
        if outcome.action.erases:
            state.left = tuple(left for left in state.left if left.file)
        if isinstance(outcome.action, AddEntry) and outcome.entries:
            state.go_to(outcome.entries[0])
        self._app.say(
            summary,
            "good" if outcome.number else "plain",
            [remark.replace(f"{Path.home()}/", "~/") for remark in outcome.remarks],
        )

    async def may_write(
        self, open_stores: Sequence[OpenStore], then: Callable[[], Awaitable[object]]
    ) -> bool:
        """False if the person has first to allow it; `then` runs if they do."""
        open_store = next(
            (
                now
                for open_store in open_stores
                if (now := self._state.queues.open_stores.get(open_store.identity, open_store)).read_only
            ),
            None,
        )
        if open_store is None:
            return True
        if not (open_store.read_only == open_store.hazard and open_store.store.hazard_can_be_accepted):
            raise Refused(f"{open_store.store.label} is read-only: {open_store.read_only}")

        async def allow() -> None:
            await self.run(AllowWrites(open_store))
            await then()

        choices = [
            Choice([("Leave it read-only", None)], self.nothing),
            Choice([("Allow writes to it from now on", None)], allow),
        ]
        await self._app.pick(f"{one_line(open_store.store.label)} is read-only", choices, open_store.hazard)
        return False

    async def nothing(self) -> None:
        """The choice that only closes a dialog."""
