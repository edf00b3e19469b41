"""SIGKILL at every step of every action: afterwards it has happened wholly or not at all."""

import random
import time

import pytest

from tests.safety.action_trial import LATE, ActionTrial
from tests.safety.actions import ACTIONS
from tests.safety.kill import Child, killed_after, killed_at, steps_that_write
from tests.safety.world import (
    EXAMPLES,
    ONE_OF_EACH_KIND,
    THOROUGH,
    HomeCopy,
    agent_adds,
    core_on,
)
from tests.support.patience import no_waiting  # noqa: F401

# All formats share the write path, so usually only three stores get every action.
CASES = [
    (example, action)
    for example in EXAMPLES
    for action in (ACTIONS if THOROUGH or example in ONE_OF_EACH_KIND else ("edit", "move-out"))
]


@pytest.mark.parametrize(("example", "action"), CASES)
def test_a_kill_at_any_step(example, action, home, project, record_property):
    setup = ActionTrial(example, action, home, project)
    happened, kills, agent_writes = [], 0, 0
    for step in steps_that_write(setup.act, home):
        setup.start.return_to()
        kills += killed_at(step, setup.act)
        after_kill = HomeCopy(home)
        happened.append(setup.check(f"step {step}"))
        if setup.recovered and not action.startswith(("repair", "restore")):
            after_kill.return_to()
            agent_adds(setup.paths[0], LATE)
            agent_writes += 1
            assert setup.check(f"step {step}, then an agent's write") in (True, happened[-1])
            assert setup.late == ["new"]
    assert kills and happened == sorted(happened) and happened[-1]
    record_property("kills", kills)
    record_property("agent writes", agent_writes)


@pytest.mark.parametrize("example", EXAMPLES if THOROUGH else ONE_OF_EACH_KIND)
@pytest.mark.parametrize("action", ["move-out", "purge"] if THOROUGH else ["move-out"])
def test_a_second_kill_during_recovery(example, action, home, project, record_property):
    setup = ActionTrial(example, action, home, project)

    def recover():
        core_on(*setup.paths).close()

    for step in steps_that_write(setup.act, home):
        setup.start.return_to()
        killed_at(step, setup.act)
        after_kill = HomeCopy(home)
        if setup.check(f"step {step}"):
            break  # The earliest kill after which the action is finished leaves most to do.
    after_kill.return_to()
    steps = steps_that_write(recover, home)
    for step in steps:
        after_kill.return_to()
        assert killed_at(step, recover)
        assert setup.check(f"step {step} of recovery")
    assert steps
    record_property("kills in recovery", len(steps))


@pytest.mark.parametrize("example", EXAMPLES if THOROUGH else ["mimi/json"])
def test_kills_at_random_moments(example, home, project, record_property):
    chance = random.Random(example)
    action = chance.choice(["merge-across", "move-out", "move-in", "undo", "purge", "supersede"])
    setup = ActionTrial(example, action, home, project)
    began = time.monotonic()
    Child(setup.act).result()
    span, kills = time.monotonic() - began, 0
    while kills < 12:
        setup.start.return_to()
        if killed_after(moment := chance.uniform(0.2, 1) * span, setup.act):
            kills += 1
        else:
            span *= 0.9
        setup.check(f"{action}, after {moment:.4f} s")
    record_property("kills at random", kills)
