"""Random actions, agents' writes, restarts and undos, held against a plain dictionary."""

import os
import tempfile
import time
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memtui.actions.add import AddEntry
from memtui.actions.approve import Approve
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.revert import Revert
from memtui.actions.undo import Redo, Undo
from memtui.errors import Refused
from memtui.model import Delete, Update, digest
from memtui.workspace.discovery import stores_at
from tests.safety.world import EXAMPLES, THOROUGH, agent_adds, core_on, living, strays
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.stores import load, save

ANY = st.integers(0, 50)
KINDS = [name for name in EXAMPLES if not name.startswith("instruction_files") or name.endswith("claude")]


class Review(RuleBasedStateMachine):
    """The model: for each memory its text in the store and its approved text. None is absent."""

    def __init__(self, example, folder):
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=folder))
        (self.home / "project" / ".git").mkdir(parents=True)
        os.environ["MEMTUI_HOME"] = str(self.home / "ledger")
        self.path = EXAMPLES[example](self.home, self.home / "project")
        self.core = core_on(self.path)
        self.bystanders = self.others()
        self.stored, self.approved, self.done, self.undone = {}, {}, [], []
        self.numbers = count()

    def teardown(self):
        self.core.close()

    def others(self):
        entries = (tracked.entry for tracked in living(self.core) if not tracked.entry.scaffold)
        return sorted(entry.text for entry in entries if entry.text and "Memo" not in entry.text[:4])

    def wording(self, name):
        """Alike for one memory and unlike for two, as stores with no ids need."""
        return f"Memo{name} {digest(f'a{name}')[:8]} {digest(f'b{name}')[:8]} take{next(self.numbers)}"

    def pick(self, choice):
        names = [name for name, text in self.stored.items() if text]
        return names[choice % len(names)]

    def tracked(self, name):
        text = self.stored[name] or self.approved[name]
        (tracked,) = [
            tracked for tracked in self.core.workspace.open_stores[0].entries if tracked.entry.text == text
        ]
        return tracked

    def person(self, stored, approved):
        """Note an action, as the old and new values of what it changed."""
        step = [
            {name: (table.get(name), value) for name, value in values.items() if table.get(name) != value}
            for table, values in ((self.stored, stored), (self.approved, approved))
        ]
        self.stored |= stored
        self.approved |= approved
        self.done.append(step)
        self.undone.clear()

    def holds(self, least):
        return sum(map(bool, self.stored.values())) >= least

    @rule()
    def agent_saves(self):
        name = next(self.numbers)
        self.stored[name] = self.wording(name)
        agent_adds(self.path, self.stored[name])

    @precondition(lambda self: self.holds(1))
    @rule(choice=ANY, drops=st.booleans())
    def agent_rewrites_or_drops(self, choice, drops):
        name, store = self.pick(choice), stores_at(self.path)[0]
        snapshot, text = load(store), None if drops else self.wording(name)
        (entry,) = [entry for entry in snapshot.entries if entry.text == self.stored[name]]
        save(store, snapshot, Delete(entry) if drops else Update(entry, text))
        self.stored[name] = text

    @rule()
    def add(self):
        name = next(self.numbers)
        self.core.run(AddEntry(self.core.workspace.open_stores[0], text := self.wording(name)))
        self.person({name: text}, {name: text})

    @precondition(lambda self: self.holds(1))
    @rule(choice=ANY)
    def edit(self, choice):
        name = self.pick(choice)
        self.core.run(EditEntries([self.tracked(name)], text := self.wording(name)))
        self.person({name: text}, {name: text})

    @precondition(lambda self: self.holds(1))
    @rule(choice=ANY)
    def delete(self, choice):
        name = self.pick(choice)
        self.core.run(DeleteEntries([self.tracked(name)]))
        self.person({name: None}, {name: None})

    @precondition(lambda self: self.holds(2) and not self.core.workspace.open_stores[0].abilities.supersede)
    @rule(choice=ANY)
    def merge(self, choice):
        keeper, other = self.pick(choice), self.pick(choice + 1)
        self.core.run(MergeEntries([self.tracked(keeper), self.tracked(other)], text := self.wording(keeper)))
        self.person({keeper: text, other: None}, {keeper: text, other: None})

    def inbox(self):
        return [name for name, text in self.stored.items() if text != self.approved.get(name)]

    @precondition(lambda self: self.inbox())
    @rule(choice=ANY, reverts=st.booleans())
    def approve_or_revert(self, choice, reverts):
        name = self.inbox()[choice % len(self.inbox())]
        if reverts:
            self.core.run(Revert([self.tracked(name)]))
            self.person({name: self.approved.get(name)}, {})
        else:
            self.core.run(Approve([self.tracked(name)]))
            self.person({}, {name: self.stored[name]})

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        self.reverse(lambda: self.core.run(Undo()), self.done, self.undone)

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.reverse(lambda: self.core.run(Redo()), self.undone, self.done)

    def reverse(self, action, source, target):
        stored, approved = source[-1]
        if any(self.stored[name] != new for name, (_, new) in stored.items()):
            with pytest.raises(Refused):
                action()
            return
        action()
        self.stored |= {name: old for name, (old, _) in stored.items()}
        self.approved |= {name: old for name, (old, _) in approved.items()}
        target.append([{name: (new, old) for name, (old, new) in table.items()} for table in source.pop()])

    @rule()
    def restart(self):
        self.core.close()
        self.core = core_on(self.path)

    @invariant()
    def the_screen_is_the_model(self):
        self.core.workspace.refresh()
        expected = []
        for name, text in self.stored.items():
            approved = self.approved.get(name)
            if text or approved:
                state = (
                    "reviewed"
                    if text == approved
                    else "changed"
                    if text and approved
                    else "new"
                    if text
                    else "removed"
                )
                expected.append((text or approved, state))
        shown = [
            (tracked.entry.text, tracked.state) for tracked in self.core.workspace.open_stores[0].entries
        ]
        assert sorted(
            pair for pair in shown if pair[0].startswith("Memo") and pair[0][4].isdigit()
        ) == sorted(expected)
        assert self.others() == self.bystanders
        assert not strays(self.home)


@pytest.mark.parametrize(
    "example", KINDS if THOROUGH else ["agent_memory/format2", "instruction_files/claude"]
)
def test_the_core_follows_the_model(example, tmp_path, monkeypatch):
    # agent-memory reuses ids, and tells their holders apart by the second. No person is that quick.
    monkeypatch.setattr(time, "time", count(time.time()).__next__)
    runs = settings(max_examples=8 if THOROUGH else 5, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Review(example, tmp_path), settings=runs)
