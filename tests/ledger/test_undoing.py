"""Undo and restore after an agent has written: its work stays, or memtui refuses."""

import json
import stat

import pytest

from memtui.actions.approve import Approve
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.pin import PinEntries
from memtui.actions.repair import Rebuild
from memtui.actions.undo import Redo, Undo
from memtui.errors import Refused
from tests.formats.examples import mcp_memory
from tests.formats.examples.agent_memory import MEMORIES, write_store
from tests.safety.action_trial import LATE
from tests.safety.actions import ACTIONS, FIRST, prepare
from tests.safety.world import (
    EXAMPLES,
    ONE_OF_EACH_KIND,
    THOROUGH,
    agent_adds,
    core_on,
    living,
    states,
    with_text,
)
from tests.support.agent_memory_owner import Owner
from tests.support.patience import no_waiting  # noqa: F401


@pytest.mark.parametrize("example", EXAMPLES if THOROUGH else ONE_OF_EACH_KIND)
@pytest.mark.parametrize("action", ["add", "edit", "merge", "supersede", "move-out", "delete"])
def test_undo_keeps_what_an_agent_added(example, action, home, project):
    paths = prepare(example, action, home, project)
    with core_on(*paths) as core:
        before = states(core)
        ACTIONS[action](core)
        agent_adds(paths[0], LATE)
        core.run(Undo())
        late = with_text(core, LATE)
        assert states(core) == before | {late.entry.text: "new"}


@pytest.mark.parametrize("version", [2, 3])
def test_undo_refuses_if_the_agent_changed_the_same_entry(version, home):
    path = write_store(home / "store.json", version)
    with core_on(path) as core:
        (tracked,) = core.run(EditEntries([with_text(core, "Latin")], "Names are plain ASCII.")).entries
        Owner(path, version).update(tracked.id, "Names are in Latin again.")
        before = path.read_bytes()
        with pytest.raises(Refused, match=r"changed by someone else.*from the history"):
            core.run(Undo())
    assert path.read_bytes() == before


def test_a_deleted_line_that_an_agent_saved_again_does_not_return_twice(project):
    path = project / "CLAUDE.md"
    path.write_text("- Use tabs.\n- Ship on Mondays.\n")
    with core_on(path) as core:
        core.run(DeleteEntries([with_text(core, "tabs")]))
        path.write_text(rewritten := "- Ship on Mondays.\n- Use tabs.\n")
        core.run(Undo())
    assert path.read_text() == rewritten


def test_undo_never_takes_an_agents_observation_with_the_entity_that_it_brought_back(home, project):
    path = mcp_memory.build(home, project)
    with core_on(path) as core:
        core.run(
            DeleteEntries(
                [
                    tracked
                    for tracked in living(core)
                    if tracked.entry.text == "oven-2" or tracked.entry.title == "oven-2"
                ][:1]
            )
        )
        core.run(Undo())
        records = [json.loads(line) for line in path.read_text().splitlines()]
        next(record for record in records if record.get("name") == "oven-2")["observations"] = ["Runs hot"]
        mcp_memory.write(path, records)
        with pytest.raises(Refused):
            core.run(Redo())
    assert "Runs hot" in path.read_text()


def test_a_private_file_returns_private(home, project):
    folder = EXAMPLES["claude_code/topics"](home, project)
    (folder / "ovens.md").chmod(0o600)
    with core_on(folder) as core:
        core.run(DeleteEntries([with_text(core, "deck oven")]))
        assert not (folder / "ovens.md").exists()
        core.run(Undo())
    assert stat.S_IMODE((folder / "ovens.md").stat().st_mode) == 0o600


def test_the_copy_of_a_corrupt_store_is_whole_and_private(home, project):
    path, _ = prepare("agent_memory/format3", "restore", home, project)
    damaged = path.read_bytes()
    with core_on(path) as core:
        core.run(Rebuild(core.workspace.open_stores[0]))
        assert states(core)[FIRST] == "reviewed"
    (copy,) = path.parent.glob("*.damaged-*")
    assert (copy.read_bytes(), stat.S_IMODE(copy.stat().st_mode)) == (damaged, 0o600)


def test_restoring_a_wiped_store_whose_ids_an_agent_has_taken(home):
    path = write_store(home / "store.json", 2)
    with core_on(path) as core:
        core.run(Approve(living(core)))
        core.run(PinEntries([with_text(core, "Fernway")]))
        path.unlink()
        assert Owner(path).write(LATE) == "mem_0001"
        core.run(Rebuild(core.workspace.open_stores[0]))
        assert len(core.workspace.open_stores[0].entries) == len(MEMORIES) + 1
        assert states(core) == {text: "reviewed" for text, _, _ in MEMORIES} | {LATE: "new"}
        assert with_text(core, "Fernway").pinned


def test_restoring_does_not_put_the_old_wording_beside_the_new(project):
    path = project / "CLAUDE.md"
    path.write_text("- Ship the depot build on Mondays.\n- Use tabs.\n")
    with core_on(path) as core:
        core.run(Approve(living(core)))
        path.write_text("- Ship the depot build on Fridays.\n")
        core.run(Rebuild(core.workspace.open_stores[0]))
        assert states(core) == {"Ship the depot build on Fridays.": "changed", "Use tabs.": "reviewed"}


@pytest.mark.parametrize("action", [DeleteEntries, MergeEntries])
def test_undo_brings_back_copies_that_were_saved_in_the_same_second(action, project):
    path = write_store(project / "store.json", 2)
    payload = json.loads(path.read_text())
    payload["entries"] += [{**payload["entries"][0], "id": f"copy_{number}"} for number in range(3)]
    path.write_text(json.dumps(payload))
    with core_on(path) as core:
        copies = [core.workspace.find(f"copy_{number}") for number in range(3)]
        core.run(action(copies))
        agent_adds(path, LATE)
        core.run(Undo())
    names = [entry["id"] for entry in json.loads(path.read_text())["entries"]]
    assert names[:-1] == [entry["id"] for entry in payload["entries"]]
