"""Many actions in a row, chosen at random from a fixed seed, and then all taken back."""

import os
import random
from contextlib import suppress

import pytest

from memtui.actions.add import AddEntry
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.pin import PinEntries
from memtui.actions.supersede import SupersedeEntries
from memtui.actions.undo import Undo
from memtui.errors import Refused
from memtui.model import Add

RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "1"))
WORDS = ["otter", "kiln", "Zürich", "plinth", "7 kg", "`make`", "雪", "velvet", "quay", "lantern", "fjord"]


def act_at_random(example, chance):
    core, text = example.core, f"Note that {' '.join(chance.sample(WORDS, 4))}."
    entries = [
        tracked
        for tracked in example.open_store.entries
        if tracked.state == "reviewed" and not tracked.entry.scaffold
    ]
    first, second = chance.sample(entries, 2)
    actions = [
        lambda: core.run(AddEntry(example.open_store, text)),
        lambda: core.run(EditEntries([first], text)),
        lambda: core.run(EditEntries([first], f"{text}\nA second line.")),
        lambda: core.run(PinEntries([first], not first.pinned)),
        lambda: core.run(SupersedeEntries([first], text=text)),
        lambda: core.run(MergeEntries([first, second])),
        lambda: core.run(SupersedeEntries([first], second)),
        lambda: core.run(DeleteEntries([first])),
    ]
    with suppress(Refused):
        return chance.choice(actions if len(entries) > 3 else actions[:1])().number
    return None


def standing(example):
    entries = (tracked for tracked in example.open_store.entries if not tracked.entry.scaffold)
    return sorted((tracked.entry.text, tracked.state, tracked.pinned) for tracked in entries)


@pytest.mark.parametrize("seed", range(RUNS))
@pytest.mark.parametrize("agent_writes", [False, True])
def test_any_run_of_actions_leaves_the_inbox_empty_and_can_be_undone(one_of_each, agent_writes, seed):
    example, chance = one_of_each, random.Random(seed)
    example.approve_all()
    contents, steps = example.contents(), []
    for _ in range(8):
        before = standing(example)
        if act_at_random(example, chance):
            steps.append(before)
        assert {tracked.state for tracked in example.open_store.entries} == {"reviewed"}
    extra = []
    if agent_writes:
        example.agent_writes(lambda _: Add("Quokka feeding happens at noon."))
        extra = [("Quokka feeding happens at noon.", "new", False)]
    assert steps
    for before in reversed(steps):
        example.core.run(Undo())
        assert standing(example) == sorted(before + extra)
    assert agent_writes or example.contents() == contents
