"""The actions that need no editor, and taking them back."""

import pytest

from tests.support.commands import done, entry_with
from tests.support.pottery import NOTES, write_notes
from tests.support.reviewer import reviewing, saved, texts

MIGRATE = "Wedge the clay before throwing it on the wheel."
REWORDED = "Before throwing it on the wheel, wedge the clay."
OLD_LIMIT, NEW_LIMIT = (f"A class is limited to {number} students." for number in (8, 12))


async def test_delete_undo_and_redo_last_across_a_restart(reviewed):
    before = reviewed.read_bytes()
    async with reviewing(reviewed) as me:
        await me.press("6", "d")
        assert "mem_0001" not in saved(reviewed) and "u undoes" in me.status and "Glaze" in me.row
        await me.press("space", "space", "d")
        assert len(saved(reviewed)) == 4
    async with reviewing(reviewed) as me:
        await me.press("6", "G", "u")
        assert len(saved(reviewed)) == 6 and "Glaze" in me.row
        await me.press("u")
        assert reviewed.read_bytes() == before
    async with reviewing(reviewed) as me:
        await me.press("U")
        assert len(saved(reviewed)) == 6


async def test_history_shows_takes_back_and_restores_an_older_action(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "d", "d", "d", "7", "j")
        assert "deleted “Glaze orders" in me.row and f"- {NOTES[1][0]}" in me.detail
        await me.press("enter")
        assert "↶" in me.row and "taken back" in me.detail
        assert list(saved(reviewed))[:2] == ["mem_0002", "mem_0004"]
        await me.press("j", "R")
        assert list(saved(reviewed))[:3] == ["mem_0001", "mem_0002", "mem_0004"]


async def test_pinning_a_fading_entry_offers_a_type_that_lasts(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("5")
        await me.go_to("ERR_TC_OPEN")
        await me.press("p")
        assert "◆" in me.row and "it still fades: T makes it a" in me.status
        await me.press("T")
        assert "does not fade" in me.screen
        await me.press("enter")
        assert "ERR_TC_OPEN" not in me.listing
    assert saved(reviewed)["mem_0004"]["type"] in ("fact", "decision")
    assert entry_with("ERR_TC_OPEN", "--store", reviewed)["pinned"]


async def test_a_selection_is_pinned_kept_from_a_bulk_delete_and_unpinned(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "space", "space", "p")
        assert me.listing.count("◆") == 2
        await me.press("*", "d")
        assert list(saved(reviewed)) == ["mem_0001", "mem_0002"] and "pinned" in me.status
        await me.press("*", "p")
        assert "◆" not in me.listing


async def test_a_selection_changes_type_in_one_step(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "space", "space", "T")
        await me.click("worklog")
        assert [entry["type"] for entry in saved(reviewed).values()][:3] == ["worklog", "worklog", "fact"]


async def test_a_sweep_deletes_what_it_counted_and_spares_pins(project):
    store = write_notes(project, [*NOTES, ("Shelves are being painted.", "state", 90)])
    async with reviewing(store) as me:
        await me.press("5")
        await me.go_to("Shelves")
        assert "Shelves" in me.row and "half-life" in me.detail
        await me.press("p", "W")
        assert "Below 0.05: delete 1 entry" in me.screen
        await me.press("enter")
    assert len(saved(store)) == 7 and "mem_0004" not in saved(store)


@pytest.mark.parametrize("way_out", ["n", "enter", "escape", "q"])
async def test_a_purge_asks_first_and_the_easy_answer_is_no(reviewed, way_out):
    async with reviewing(reviewed) as me:
        await me.press("6", "D")
        assert "cannot be undone" in me.prose
        await me.press(way_out)
        assert "Purge" not in me.screen and len(saved(reviewed)) == 7


async def test_a_purge_leaves_no_copy(reviewed, home):
    async with reviewing(reviewed) as me:
        await me.press("6", "D", "y", "7")
        assert "cannot be undone" in me.detail and "stoneware" not in me.screen
    assert not [file for file in home.rglob("*") if file.is_file() and b"stoneware" in file.read_bytes()]


async def test_entries_move_to_another_store_and_back(reviewed, project):
    rules = project / "AGENTS.md"
    rules.write_text("- Sweep the floor.\n")
    async with reviewing(reviewed, rules) as me:
        await me.press("6", "space", "space", "M")
        assert "./AGENTS.md" in me.screen
        await me.press("enter")
        assert NOTES[0][0] in rules.read_text() and NOTES[1][0] in rules.read_text()
        assert len(saved(reviewed)) == 5
        await me.press("u")
    assert rules.read_text() == "- Sweep the floor.\n" and len(saved(reviewed)) == 7


async def test_a_selection_is_superseded_by_one_of_them(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "space", "space", "s")
        assert "a new text" in me.screen
        await me.press("j", "j", "enter")
    assert list(saved(reviewed))[:2] == ["mem_0002", "mem_0003"]


async def test_six_hundred_copies_are_one_row_and_one_action(project):
    store = write_notes(project, [*NOTES, *[(MIGRATE, "fact", 1)] * 600])
    async with reviewing(store) as me:
        await me.press("3")
        assert me.row.startswith("×600") and "1 of 1" in me.listing and "594 more" in me.detail
        await me.press("c")
        assert texts(store).count(MIGRATE) == 1 and "No duplicates" in me.listing
        await me.press("u")
    assert texts(store).count(MIGRATE) == 600


async def test_the_chosen_duplicate_is_the_one_kept(project):
    store = write_notes(project, [(MIGRATE, "fact", 9), (REWORDED, "fact", 1)])
    async with reviewing(store) as me:
        await me.press("3", "l")
        chosen = me.detail.partition("● ")[2][:8]
        await me.press("c")
    assert list(saved(store)) == [chosen]


@pytest.mark.parametrize(
    ("keys", "left"),
    [("c", [NEW_LIMIT]), ("s", [NEW_LIMIT]), ("hc", [OLD_LIMIT]), ("x", [OLD_LIMIT, NEW_LIMIT])],
)
async def test_a_conflict_is_settled_by_one_key_and_never_merged(project, keys, left):
    store = write_notes(project, [(OLD_LIMIT, "fact", 9), (NEW_LIMIT, "fact", 1)])
    async with reviewing(store) as me:
        await me.press("4", "m")
        assert "these disagree" in me.status and "c keep the newer" in me.screen
        await me.press(*keys)
        assert "No conflicts" in me.listing
    assert texts(store) == left and not done("report", "--store", store)["conflicts"]


async def test_escape_and_a_key_that_arrive_as_one_are_both_obeyed(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "space", "space", "alt+d")
    assert list(saved(reviewed))[:3] == ["mem_0001", "mem_0002", "mem_0004"]


async def test_ones_own_action_is_never_taken_for_an_agents(reviewed, monkeypatch):
    monkeypatch.setattr("memtui.ui.commands.decide._TIME_TO_READ", 600)
    async with reviewing(reviewed) as me:
        run = me.state.core.run

        def run_as_a_scan_ends(action):
            outcome = run(action)
            me.app.window.watcher._publish()
            return outcome

        monkeypatch.setattr(me.state.core, "run", run_as_a_scan_ends)
        await me.press("6", "d", "d")
    assert len(saved(reviewed)) == 5
