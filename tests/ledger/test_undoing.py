"""Undo and restore after an agent has written: its work stays, or memtui refuses."""

import json
import stat

import pytest

from memtui.errors import Refused
from tests.formats.examples import mcp_memory
from tests.formats.examples.agent_memory import MEMORIES, write_store
from tests.safety.action_setup import LATE
from tests.safety.actions import ACTIONS, FIRST, prepare
from tests.safety.world import (
    EXAMPLES,
    ONE_OF_EACH_KIND,
    THOROUGH,
    agent_adds,
    desk_on,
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
    with desk_on(*paths) as desk:
        before = states(desk)
        ACTIONS[action](desk)
        agent_adds(paths[0], LATE)
        desk.act.undo()
        late = with_text(desk, LATE)
        assert states(desk) == before | {late.entry.text: "new"}


@pytest.mark.parametrize("version", [2, 3])
def test_undo_refuses_if_the_agent_changed_the_same_entry(version, home):
    path = write_store(home / "store.json", version)
    with desk_on(path) as desk:
        (item,) = desk.act.edit([with_text(desk, "Latin")], "Names are plain ASCII.").items
        Owner(path, version).update(item.id, "Names are in Latin again.")
        before = path.read_bytes()
        with pytest.raises(Refused, match=r"changed by someone else.*from the history"):
            desk.act.undo()
    assert path.read_bytes() == before


def test_a_deleted_line_that_an_agent_saved_again_does_not_return_twice(project):
    path = project / "CLAUDE.md"
    path.write_text("- Use tabs.\n- Ship on Mondays.\n")
    with desk_on(path) as desk:
        desk.act.delete([with_text(desk, "tabs")])
        path.write_text(rewritten := "- Ship on Mondays.\n- Use tabs.\n")
        desk.act.undo()
    assert path.read_text() == rewritten


def test_undo_never_takes_an_agents_observation_with_the_entity_that_it_brought_back(home, project):
    path = mcp_memory.build(home, project)
    with desk_on(path) as desk:
        desk.act.delete(
            [item for item in living(desk) if item.entry.text == "oven-2" or item.entry.title == "oven-2"][:1]
        )
        desk.act.undo()
        records = [json.loads(line) for line in path.read_text().splitlines()]
        next(record for record in records if record.get("name") == "oven-2")["observations"] = ["Runs hot"]
        mcp_memory.write(path, records)
        with pytest.raises(Refused):
            desk.act.redo()
    assert "Runs hot" in path.read_text()


def test_a_private_file_returns_private(home, project):
    folder = EXAMPLES["claude_code/topics"](home, project)
    (folder / "ovens.md").chmod(0o600)
    with desk_on(folder) as desk:
        desk.act.delete([with_text(desk, "deck oven")])
        assert not (folder / "ovens.md").exists()
        desk.act.undo()
    assert stat.S_IMODE((folder / "ovens.md").stat().st_mode) == 0o600


def test_the_copy_of_a_corrupt_store_is_whole_and_private(home, project):
    path, _ = prepare("agent_memory/format3", "restore", home, project)
    damaged = path.read_bytes()
    with desk_on(path) as desk:
        desk.act.rebuild(desk.shelves[0])
        assert states(desk)[FIRST] == "reviewed"
    (copy,) = path.parent.glob("*.damaged-*")
    assert (copy.read_bytes(), stat.S_IMODE(copy.stat().st_mode)) == (damaged, 0o600)


def test_restoring_a_wiped_store_whose_ids_an_agent_has_taken(home):
    path = write_store(home / "store.json", 2)
    with desk_on(path) as desk:
        desk.act.approve(living(desk))
        desk.act.pin([with_text(desk, "Fernway")])
        path.unlink()
        assert Owner(path).write(LATE) == "mem_0001"
        desk.act.rebuild(desk.shelves[0])
        assert len(desk.shelves[0].items) == len(MEMORIES) + 1
        assert states(desk) == {text: "reviewed" for text, _, _ in MEMORIES} | {LATE: "new"}
        assert with_text(desk, "Fernway").pinned


def test_restoring_does_not_put_the_old_wording_beside_the_new(project):
    path = project / "CLAUDE.md"
    path.write_text("- Ship the depot build on Mondays.\n- Use tabs.\n")
    with desk_on(path) as desk:
        desk.act.approve(living(desk))
        path.write_text("- Ship the depot build on Fridays.\n")
        desk.act.rebuild(desk.shelves[0])
        assert states(desk) == {"Ship the depot build on Fridays.": "changed", "Use tabs.": "reviewed"}


@pytest.mark.parametrize("action", ["delete", "merge"])
def test_undo_brings_back_copies_that_were_saved_in_the_same_second(action, project):
    path = write_store(project / "store.json", 2)
    payload = json.loads(path.read_text())
    payload["entries"] += [{**payload["entries"][0], "id": f"copy_{number}"} for number in range(3)]
    path.write_text(json.dumps(payload))
    with desk_on(path) as desk:
        copies = [desk.find(f"copy_{number}") for number in range(3)]
        getattr(desk.act, action)(copies)
        agent_adds(path, LATE)
        desk.act.undo()
    names = [entry["id"] for entry in json.loads(path.read_text())["entries"]]
    assert names[:-1] == [entry["id"] for entry in payload["entries"]]
