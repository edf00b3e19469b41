"""Telling whether an interrupted action has happened wholly or not at all."""

import re

import pytest

from tests.safety.actions import ACTIONS, SECRET, prepare
from tests.safety.world import Moment, desk_on, files_in, strays

LATE = "Zebra crossings were repainted overnight."
"""What an agent saves between the fault and the next start."""


class Scene:
    """One action on one example, with the two states that may follow a kill."""

    def __init__(self, example, action, home, project):
        self.home, self.action = home, action
        if not (paths := prepare(example, action, home, project)):
            pytest.skip("this format has no such damage")
        self.paths, self.start = paths, Moment(home)
        self.before = self.next_start()
        self.act()
        self.after = self.next_start()
        assert self.before != self.after
        self.start.return_to()

    def act(self):
        with desk_on(*self.paths) as desk:
            ACTIONS[self.action](desk)

    def next_start(self):
        """All that the person would see, apart from dates and random ids."""
        with desk_on(*self.paths) as desk:
            assert not desk.journal.unfinished(), desk.take_notices()
            assert not strays(self.home)
            self.recovered = bool(desk.take_notices())
            entries = sorted(
                (number, item.entry.text, item.state, item.pinned, bool(item.entry.superseded_by))
                for number, shelf in enumerate(desk.shelves)
                for item in shelf.items
                if not item.entry.scaffold and LATE not in item.entry.text
            )
            self.late = [item.state for item in desk.shelves[0].items if LATE in item.entry.text]
            files = files_in(self.home)
            return {
                "entries": entries,
                "faults": [bool(shelf.error or shelf.snapshot.owner_error) for shelf in desk.shelves],
                "history": [(action.verb, action.state) for action in desk.act.history()],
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
