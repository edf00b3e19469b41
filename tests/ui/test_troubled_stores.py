"""Stores that are damaged, or that memtui must not write to."""

import subprocess

from tests.formats.examples import gortex, openclaw
from tests.support.pottery import NOTES
from tests.support.reviewer import reviewing, texts


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


async def test_a_store_that_breaks_while_open_is_told_and_restored(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("f")
        assert "no store needs mending" in me.status
        reviewed.write_text('{"entries": [{"id": ')
        await me.sees("cannot be read (store.json, line 1)")
        assert "all reviewed" not in me.screen
        await me.press("f")
        await me.click("put back the entries")
        assert "cannot be read" not in me.screen
    assert texts(reviewed) == [text for text, _, _ in NOTES]
    assert b'{"entries": [{"id": ' in contents(reviewed.parent).values()


async def test_a_file_that_would_stop_the_agent_is_repaired(reviewed):
    clean = reviewed.read_bytes()
    reviewed.write_bytes(b"\xef\xbb\xbf" + clean)
    async with reviewing(reviewed) as me:
        assert "the agent cannot load it" in me.screen and "spring timetable" not in me.recall
        await me.press("f", "enter")
        assert "cannot load" not in me.screen and "spring timetable" in me.recall
    assert reviewed.read_bytes() == clean


async def test_openclaw_is_written_only_after_the_hazard_was_shown_and_accepted(home, project):
    store = openclaw.workspace(home, project)
    (store / "SOUL.md").unlink()
    for name in ("MEMORY.md", "USER.md", "memory/2026-05-02.md", "memory/suppliers.md"):
        openclaw.record(store, name)
    before = contents(store)
    async with reviewing(store) as me:
        await me.press("d")
        assert "Leave it read-only" in me.screen
        await me.press("enter", "a", "e", "escape")
        assert contents(store) == before
        await me.press("e", "j", "enter", "!", "ctrl+s")
        assert contents(store) != before
    edited = contents(store)
    async with reviewing(store) as me:
        await me.press("d")
    assert contents(store) != edited


async def test_an_openclaw_file_that_has_no_record_is_edited_with_no_question(home, project):
    store = openclaw.record(openclaw.workspace(home, project), "memory/suppliers.md")
    before = contents(store)
    async with reviewing(store) as me:
        await me.press("e", "!", "ctrl+s")
    assert contents(store) != before


async def test_a_running_gortex_can_be_reviewed_and_is_written_once_it_stops(home, project):
    store, pid_file = gortex.EXAMPLES["gortex-gob"](home, project), home / ".gortex/cache/daemon.pid"
    before = store.read_bytes()
    pid_file.parent.mkdir()
    with subprocess.Popen(["gortex", "-c", "read line"], executable="sh", stdin=subprocess.PIPE) as daemon:
        pid_file.write_text(str(daemon.pid))
        async with reviewing(store) as me:
            await me.press("a")
            assert "Approved" in me.status
            for key in "de":
                await me.press(key)
                assert "gortex daemon stop" in me.status and store.read_bytes() == before
            daemon.communicate(b"\n")
            await me.until(lambda: "read-only" not in me.detail, "it stays read-only")
            await me.press("d")
    assert store.read_bytes() != before
