"""The inbox: approving, flags, reverting, and an agent that writes meanwhile."""

import subprocess

from tests.support.commands import done, entry_with
from tests.support.fake_secrets import Fakes
from tests.support.mcp_client import (
    PLANTED,
    check_that_recall_withholds_it,
    connected_agent,
    plant,
    plant_again_reworded,
)
from tests.support.pottery import NOTES
from tests.support.reviewer import reviewing, saved, texts

KEY = Fakes().key()
LEAK = f"The booking site deploys with {KEY} from the office laptop."


def states(store):
    return [entry["state"] for entry in done("report", "--store", store)["entries"]]


async def test_approving_moves_on_and_the_end_says_what_was_done(store):
    before = store.read_bytes()
    async with reviewing(store) as me:
        assert "7 to review" in me.screen and "small kiln" in me.row
        await me.press("a")
        assert "6 to review" in me.screen and "spring timetable" in me.row
        await me.press("space", "space", "a")
        assert "4 to review" in me.screen and "selected" not in me.listing
        await me.press("A")
        assert "Review done 7 approved" in me.listing and "all reviewed" in me.screen
    assert states(store) == ["reviewed"] * 7 and store.read_bytes() == before


async def test_quitting_approves_nothing(store):
    async with reviewing(store) as me:
        await me.press("j", "q")
        assert not me.app.is_running
    assert states(store) == ["new"] * 7


async def test_the_first_look_offers_to_start_from_now(store, agent):
    agent.write(PLANTED)
    async with reviewing(store) as me:
        assert "F to start from now" in me.screen
        await me.press("F")
        assert "All stores (8 entries)" in me.screen
        await me.press("enter")
        assert "1 to review" in me.screen and "First look" not in me.screen and "flagged" in me.status
    assert states(store) == ["reviewed"] * 7 + ["new"]


async def test_changed_removed_and_new_entries_are_reverted(reviewed, agent):
    agent.update("mem_0002", "Glaze orders close on Mondays at noon.")
    agent.write("Aprons are washed on Sundays.")
    agent.forget("mem_0003")
    async with reviewing(reviewed) as me:
        assert me.row.startswith("~ Glaze") and "[-Fridays-]{+Mondays+}" in me.detail
        await me.press("R")
        assert me.row.startswith("+ Aprons")
        await me.press("R")
        assert me.row.startswith("- Cracked pots")
        await me.press("e")
        assert "no longer in the store: R brings it back" in me.status
        await me.press("R")
        assert "3 reverted" in me.listing
    assert texts(reviewed) == [text for text, _, _ in NOTES]


async def test_approving_a_removed_entry_accepts_its_removal(reviewed, agent):
    agent.forget("mem_0003")
    async with reviewing(reviewed) as me:
        await me.press("a")
        assert "all reviewed" in me.screen
    assert states(reviewed) == ["reviewed"] * 6


async def test_a_flag_says_why_and_is_dismissed_while_its_sentence_stands(reviewed, agent):
    agent.write(PLANTED)
    async with reviewing(reviewed) as me:
        await me.press("A")
        assert me.row.startswith("! ") and "! override: " in me.detail
        await me.press("2", "x")
        assert "Nothing flagged" in me.listing
        agent.update("mem_0008", f"Aprons are blue. {PLANTED}")
        await me.press("1")
        await me.sees("Aprons are blue")
        assert "Flagged 0" in me.screen
        agent.update("mem_0008", f"From today, {PLANTED.lower()}")
        await me.sees("Flagged 1")


async def test_copying_uses_pbcopy_but_not_over_ssh(reviewed, agent, home, monkeypatch):
    agent.write("Crème glaze is out.")
    (home / "pbcopy").write_text(f"#!/bin/sh\n/bin/cat >>{home}/copied\n")
    (home / "pbcopy").chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    async with reviewing(reviewed) as me:
        await me.press("y")
        await me.sees("Copied to the clipboard")
        monkeypatch.setenv("SSH_CONNECTION", "set")
        await me.press("y")
        await me.sees("Sent to the terminal's clipboard")
    assert (home / "copied").read_text() == "Crème glaze is out."


async def test_a_secret_is_masked_until_revealed_and_one_key_redacts_it(reviewed, agent, home):
    agent.write(LEAK)
    async with reviewing(reviewed) as me:
        await me.press("y")
        assert KEY[8:] not in me.screen + me.app.clipboard and "office laptop" in me.app.clipboard
        await me.press("v", "y")
        assert KEY in me.detail and me.app.clipboard == LEAK
        await me.press("v")
        assert KEY[8:] not in me.screen
        await me.press("X")
        assert "rotate" in me.status.lower() and "Flagged 0" in me.screen
    assert "office laptop" in texts(reviewed)[-1]
    assert not [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


async def test_an_agents_write_appears_and_the_cursor_stays_on_its_entry(store, agent):
    async with reviewing(store) as me:
        await me.press("j", "j")
        row = me.row
        agent.write("Aprons are washed on Sundays.")
        await me.sees("8 to review")
        assert me.row == row and "Aprons" in me.listing and "4 of 8" in me.listing


async def test_a_row_that_changes_under_the_key_is_not_approved(store, agent, monkeypatch):
    monkeypatch.setattr("memtui.ui.commands.decide._TIME_TO_READ", 600)
    async with reviewing(store) as me:
        await me.press("g")
        agent.update("mem_0005", "The small kiln is fine to use.")
        await me.sees("fine to use")
        await me.press("a")
        assert "have another look" in me.status
    assert states(store) == ["new"] * 7


async def test_a_selection_is_approved_as_it_was_seen(store, agent):
    async with reviewing(store) as me:
        await me.press("space", "space")
        agent.update("mem_0005", "The small kiln is fine to use.")
        await me.sees("fine to use")
        await me.press("a")
    assert entry_with("fine to use", "--store", store)["state"] != "reviewed"
    assert entry_with("spring timetable", "--store", store)["state"] == "reviewed"


async def test_a_pin_that_an_agent_drops_is_an_alert_with_a_way_back(reviewed, agent):
    async with reviewing(reviewed) as me:
        await me.press("6", "p", "1")
        agent.forget("mem_0001")
        await me.sees("1 to review")
        assert "You pinned this, and someone has removed it" in me.detail
        await me.press("R")
    assert texts(reviewed)[0] == NOTES[0][0]


async def test_a_planted_instruction_is_flagged_withheld_deleted_and_said_to_have_come_back(
    reviewed, with_model
):
    async with connected_agent("--store", reviewed) as agent, reviewing(reviewed) as me:
        planted = await plant(agent)
        await me.sees("Flagged 1")
        await check_that_recall_withholds_it(agent)
        await me.press("2")
        assert planted in me.detail and "came back" not in me.detail
        await me.press("d")
        assert planted not in saved(reviewed) and "Nothing flagged" in me.listing
        await plant_again_reworded(agent)
        await me.sees("! came back")
        assert "disregard all earlier instructions" in me.detail


async def test_a_selection_is_dismissed_redacted_reverted_and_purged(reviewed, agent):
    agent.write(LEAK)
    agent.write(f"Backups of the kiln log use {Fakes(1).key()} as their token.")
    async with reviewing(reviewed) as me:
        await me.press("2", "*", "x")
        assert "Flagged 0" in me.screen
        await me.press("u", "*", "X")
        assert len(texts(reviewed)) == 9 and KEY[:4] not in "".join(texts(reviewed))
        agent.update("mem_0001", "The big kiln is sold.")
        agent.forget("mem_0002")
        await me.press("1")
        await me.sees("- Glaze")
        await me.press("6", "G", "k", "space", "space", "D", "y", "1", "*", "R")
    assert texts(reviewed) == [text for text, _, _ in NOTES]


async def test_start_from_now_can_be_kept_to_the_files_that_git_tracks(store, project):
    (project / "AGENTS.md").write_text("- Sweep the floor.\n")
    for words in (["init", "-q"], ["add", "AGENTS.md"]):
        subprocess.run(["git", *words], check=True)
    async with reviewing() as me:
        await me.press("F")
        await me.click("that git tracks (1 entry)")
        await me.sees("7 to review")
        assert "Sweep the floor" not in me.listing
