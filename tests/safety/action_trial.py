"""Telling whether an interrupted action has happened wholly or not at all."""

import re

import pytest

from tests.safety.actions import ACTIONS, SECRET, prepare
from tests.safety.world import HomeCopy, core_on, files_in, strays

LATE = "Zebra crossings were repainted overnight."
"""What an agent saves between the fault and the next start."""


class ActionTrial:
    """One action on one example, with the two states that may follow a kill."""

    def __init__(self, example, action, home, project):
        self.home, self.action = home, action
        if not (paths := prepare(example, action, home, project)):
            pytest.skip("this format has no such damage")
        self.paths, self.start = paths, HomeCopy(home)
        self.before = self.next_start()
        self.act()
        self.after = self.next_start()
        assert self.before != self.after
        self.start.return_to()

    def act(self):
        with core_on(*self.paths) as core:
            ACTIONS[self.action](core)

    def next_start(self):
        """All that the person would see, apart from dates and random ids."""
        with core_on(*self.paths) as core:
            assert not core.workspace.journal.unfinished(), core.workspace.take_notices()
            assert not strays(self.home)
            self.recovered = bool(core.workspace.take_notices())
            entries = sorted(
                (number, tracked.entry.text, tracked.state, tracked.pinned, bool(tracked.entry.superseded_by))
                for number, open_store in enumerate(core.workspace.open_stores)
                for tracked in open_store.entries
                if not tracked.entry.scaffold and LATE not in tracked.entry.text
            )
            self.late = [
                tracked.state
                for tracked in core.workspace.open_stores[0].entries
                if LATE in tracked.entry.text
            ]
            files = files_in(self.home)
            return {
                "entries": entries,
                "faults": [
                    bool(open_store.error or open_store.snapshot.owner_error)
                    for open_store in core.workspace.open_stores
                ],
                "history": [(action.verb, action.state) for action in core.workspace.history()],
                "copies": sum(bool(re.search(r"\.damaged-\d+$", name)) for name in files),
                "secret": self.action in ("redact", "purge")
                and any(SECRET.encode() in data for data in files.values()),
            }

    def check(self, when):
        found = self.next_start()
        expected = self.before if found["history"] == self.before["history"] else self.after
        assert not (odd := set(found["entries"]) ^ set(expected["entries"])), (when, odd)
        assert found == expected, when
        return expected is self.after
