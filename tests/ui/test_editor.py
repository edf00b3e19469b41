"""Writing: inline and in $EDITOR. What was typed is never lost, and what was not touched stays as it was."""

import shlex
import sys

import pytest

from memtui.ui.commands import edit
from tests.formats.examples import gortex, hermes, openchamber
from tests.support.commands import entry_with
from tests.support.fake_secrets import Fakes
from tests.support.pottery import NOTES, write_notes
from tests.support.reviewer import reviewing, saved, texts

FIRST = NOTES[0][0]
KEY = Fakes().key()
AWKWARD = f"Use {KEY} here.\x1b[31m \u202eback\x0c page\u2028line\ttab ‹U+0041› [b]x[/b] end"


@pytest.fixture
def editor(monkeypatch):
    """Sets $EDITOR to a line of Python, in which `file` is the path that it was given."""

    def use(code):
        script = f"import sys, pathlib; file = pathlib.Path(sys.argv[1]); {code}"
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-Sc", script]))

    return use


@pytest.mark.parametrize("keys", [["e"], ["enter", "e"]])
async def test_an_edit_is_saved_and_approved_by_that_act(store, keys):
    async with reviewing(store) as me:
        await me.press("6", *keys)
        assert "Edit “The big kiln" in me.screen and "ctrl+s save" in me.screen
        me.send(*" Qq", "backspace", "backspace", *"Vent it.", "enter", *"Then wait.")
        await me.press("ctrl+s")
        assert "Vent it." in me.screen and "Then wait." in me.screen
    assert texts(store)[0] == f"{FIRST} Vent it.\nThen wait."
    assert entry_with("Vent it", "--store", store)["state"] == "reviewed"


async def test_an_untouched_editor_writes_nothing(store):
    before = store.read_bytes()
    async with reviewing(store) as me:
        await me.press("e", "ctrl+s")
        assert "Nothing changed" in me.status
    assert store.read_bytes() == before


async def test_a_new_memory_creates_the_store_and_has_the_type_that_was_shown(project):
    async with reviewing() as me:
        assert "No memories yet" in me.listing
        await me.press("n")
        shown = me.prose.partition("│ type ")[2].split()[0]
        await me.type("Aprons are washed on Sundays.")
        await me.press("ctrl+s")
        assert "Aprons" in me.row
    (entry,) = saved(project / ".agent_memory/store.json").values()
    assert (entry["text"], entry["type"]) == ("Aprons are washed on Sundays.", shown)


async def test_the_title_and_type_have_their_own_lines(home, project):
    store = openchamber.build_global(home, project)
    async with reviewing(store) as me:
        await me.press("6", "e", "tab", "end", "ctrl+u", *"Ovens", "tab", "end", "ctrl+u")
        await me.type("reference")
        await me.press("ctrl+s")
        text = me.state.tracked.entry.text
    entry = entry_with(text, "--store", store)
    assert (entry["title"], entry["type"]) == ("Ovens", "reference")


async def test_a_stores_own_fields_can_be_edited(home, project):
    store = gortex.EXAMPLES["gortex-database"](home, project)
    async with reviewing(store) as me:
        await me.press("6", "e")
        await me.click("tags  ")
        await me.press("end", "ctrl+u")
        await me.type("glaze")
        await me.press("ctrl+s")
    async with reviewing(store) as me:
        await me.press("6")
        assert "tags: glaze" in me.detail


async def test_duplicates_are_merged_from_a_text_that_has_both(project):
    short = "Wedge the clay well before throwing it on the wheel."
    long = f"{short} Always."
    store = write_notes(project, [(short, "fact", 9), (long, "fact", 1), (short, "fact", 0)])
    async with reviewing(store) as me:
        await me.press("3", "enter")
        assert "To merge" in me.detail and "Merge into" in me.screen
        await me.press("ctrl+s")
    assert texts(store) == [long]


async def test_a_selection_is_merged_into_the_first(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "m")
        assert "select the entries to merge with space" in me.status
        await me.press("j", "space", "g", "space", "m", "ctrl+s")
    merged = saved(reviewed)["mem_0002"]["text"]
    assert FIRST in merged and NOTES[1][0] in merged and len(saved(reviewed)) == 6


async def test_an_entry_is_superseded_by_a_new_text(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "j", "s")
        await me.rewrite("Glaze is ordered online at any time.")
        await me.press("ctrl+s")
        assert "Glaze is ordered online" in me.row
    new = entry_with("Glaze", "--store", reviewed)
    assert (new["text"], new["type"]) == ("Glaze is ordered online at any time.", "decision")


@pytest.mark.parametrize("outside", [False, True])
async def test_secrets_and_control_characters_come_through_an_edit_unseen_and_whole(project, editor, outside):
    store = write_notes(project, [(AWKWARD, "fact", 1)])
    editor(f"text = file.read_text(); assert {KEY[8:]!r} not in text; file.write_text(text.strip() + '!')")
    async with reviewing(store) as me:
        await me.press("e")
        assert "‹secret " in me.screen and "‹U+202E›" in me.screen and KEY[8:] not in me.screen
        await me.press(*(["ctrl+o"] if outside else ["!", "ctrl+s"]))
    assert texts(store) == [AWKWARD + "!"]


async def test_a_cancelled_text_can_be_reopened(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!", "escape")
        assert "z reopens" in me.status and texts(reviewed)[0] == FIRST
        await me.press("j", "z", "ctrl+s")
    assert texts(reviewed)[:2] == [FIRST + "!", NOTES[1][0]]


async def test_text_in_an_editor_at_quitting_is_offered_at_the_next_start(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!", "ctrl+q")
    async with reviewing(reviewed) as me:
        assert "Unsaved text" in me.screen
        await me.press("z", "ctrl+s")
    async with reviewing(reviewed) as me:
        assert "Unsaved text" not in me.screen
    assert texts(reviewed)[0] == FIRST + "!"


async def test_a_refused_save_keeps_the_editor_and_the_text(home, project):
    store = hermes.build_profile(home, project)
    before = store.read_bytes()
    async with reviewing(store) as me:
        await me.press("e")
        await me.paste(" Far too long." * 120)
        assert "✗" in me.recall
        await me.press("ctrl+s")
        assert "1,375" in me.status and "Far too long." in me.screen and store.read_bytes() == before
        await me.rewrite("Short enough.")
        await me.press("ctrl+s")
    assert "Short enough." in store.read_text()


async def test_an_agents_write_elsewhere_leaves_the_editor_alone(reviewed, agent):
    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!")
        agent.write("Aprons are washed on Sundays.")
        await me.sees("Aprons")
        await me.press("?", "ctrl+s")
    assert texts(reviewed)[0] == FIRST + "!?" and len(texts(reviewed)) == 8


async def test_an_agents_rewrite_is_shown_before_it_can_be_saved_over(reviewed, agent):
    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!")
        agent.update("mem_0001", FIRST.replace("six", "ten"))
        await me.press("ctrl+s")
        assert "someone changed this entry" in me.status and "[-six-]{+ten+}" in me.detail
        assert "cone ten" in texts(reviewed)[0]
        await me.press("ctrl+s")
    assert texts(reviewed)[0] == FIRST + "!"


async def test_an_entry_that_an_agent_removes_meanwhile_is_saved_anew_with_its_type(reviewed, agent):
    async with reviewing(reviewed) as me:
        await me.press("6", "j", "e", "!")
        agent.forget("mem_0002")
        await me.press("ctrl+s")
        assert "removed meanwhile" in me.status and len(saved(reviewed)) == 6
        await me.press("ctrl+s")
    assert entry_with("noon.!", "--store", reviewed)["type"] == "decision"


async def test_the_outside_editor_gets_a_private_file_that_is_removed(reviewed, editor, home):
    editor("file.write_text(f'{file.stat().st_mode & 0o777:o} {file.parent.stat().st_mode & 0o777:o}\\r\\n')")
    async with reviewing(reviewed) as me:
        await me.press("6", "E")
        assert me.row.startswith("600 700")
    assert texts(reviewed)[0] == "600 700" and not list((home / ".memtui/unsaved").iterdir())


@pytest.mark.parametrize(
    ("command", "said"),
    [("no-such-editor", "could not be started"), ("'", "could not be started"), ("false", "status 1")],
)
async def test_a_missing_or_failing_editor_is_told_and_keys_still_work(reviewed, monkeypatch, command, said):
    monkeypatch.setenv("EDITOR", command)
    async with reviewing(reviewed) as me:
        await me.press("6", "E")
        assert said in me.status
        await me.press("j")
        assert "Glaze" in me.row
    assert texts(reviewed)[0] == FIRST


async def test_what_a_failing_editor_wrote_is_kept_but_not_saved(reviewed, editor):
    editor("file.write_text('Half a thought'); sys.exit(3)")
    async with reviewing(reviewed) as me:
        await me.press("6", "E")
        assert "status 3" in me.status and "Half a thought" in me.screen and texts(reviewed)[0] == FIRST


async def test_an_editor_that_removes_its_file_loses_nothing(reviewed, editor):
    editor("file.unlink()")
    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!", "ctrl+o", "ctrl+s")
    assert texts(reviewed)[0] == FIRST + "!"


async def test_the_screen_can_be_drawn_behind_a_dialog_the_instant_the_editor_closes(reviewed):
    drawn = []

    async def close_and_draw():
        await edit.take_key(me.app.window, "ctrl+g")
        drawn.append(me.screen)

    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!")
        me.app.call_later(close_and_draw)
        await me.idle()
    assert "Edit “" not in drawn[0] and "Approved · fact" in drawn[0]


async def test_what_is_merged_can_be_scrolled_beside_the_editor(project):
    notes = [("\n".join(f"{kind} {number}." for number in range(20)), "fact", 1) for kind in ("Jug", "Cup")]
    async with reviewing(write_notes(project, notes), size=(80, 24)) as me:
        await me.type("6*m")
        assert "more: pgdn" in me.detail and "Jug 19" not in me.detail
        await me.press(*["pagedown"] * 4)
        assert "Jug 19. Cup 19." in me.detail


async def test_each_cancelled_text_can_be_reopened(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "e", "!", "escape", "j", "e", "?", "escape")
        await me.press("z", "ctrl+s", "z", "ctrl+s")
    assert texts(reviewed)[:2] == [FIRST + "!", NOTES[1][0] + "?"]
