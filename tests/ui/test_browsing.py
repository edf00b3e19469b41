"""Moving about by keys and mouse, the menus, and the settings."""

import pytest
from textual import events

from memtui.errors import Unreadable
from memtui.ui.command_table import COMMANDS, SECTIONS
from memtui.ui.tabs import VIEWS
from memtui.ui.widgets.bars import CommandClicked
from tests.support.agent_memory_owner import distinct_text
from tests.support.commands import done
from tests.support.pottery import write_notes
from tests.support.projects import RULES, write
from tests.support.reviewer import reviewing, saved


def settle(home, settings):
    (home / ".memtui").mkdir(exist_ok=True)
    (home / ".memtui/settings.toml").write_text(settings)


async def test_every_way_of_moving_through_a_long_list(project):
    store = write_notes(project, [(distinct_text("jug", number), "fact", 1) for number in range(90)])
    async with reviewing(store, size=(80, 24)) as me:
        page = me.app.main.listing.page
        steps = {"j": 2, "down": 3, "k": 2, "up": 1, "pagedown": 1 + page, "ctrl+f": 1 + 2 * page}
        steps |= {"ctrl+u": 1 + page, "pageup": 1, "G": 90, "g": 1, "end": 90, "home": 1}
        for key, place in steps.items():
            await me.press(key)
            assert f" {place} of 90" in me.listing and me.state.tracked.entry.text.startswith(me.row[2:20])


async def test_every_tab_is_reached_and_an_empty_one_says_what_to_do(project):
    async with reviewing(size=(80, 24)) as me:
        for number, view in list(enumerate(VIEWS, 1))[1:]:
            await me.press(str(number))
            assert f"{view.name} " in me.listing and view.empty in me.listing
            assert " ".join(me.state.keys.fill(view.advice).split()) in me.listing
        await me.press("tab")
        assert me.listing.startswith("Inbox")
        await me.press("shift+tab")
        assert me.listing.startswith("History")


async def test_a_long_text_is_read_by_scrolling_the_detail(project):
    store = write_notes(project, [("\n".join(f"Step {number}." for number in range(40)), "fact", 1)])
    async with reviewing(store, size=(80, 24)) as me:
        assert "more: J" in me.detail and "Step 39" not in me.detail
        await me.type("J" * 9)
        assert "Step 39" in me.detail and "Step 0." not in me.detail
        await me.type("K" * 9)
        assert "Step 0." in me.detail


async def test_a_filter_narrows_the_list_and_what_approve_all_approves(store):
    async with reviewing(store, size=(80, 24)) as me:
        await me.type("/KILN state")
        assert "1 of 2" in me.listing and me.lines[4].endswith("│")
        await me.press("enter", "A")
        assert "Nothing matches" in me.listing and "5 to review" in me.screen
        await me.press("escape")
        assert "1 of 5" in me.listing and me.lines[4].endswith("│")


async def test_all_is_sorted_five_ways(reviewed):
    async with reviewing(reviewed) as me:
        for order, top in (
            ("newest first", "small kiln"),
            ("oldest first", "controller"),
            ("longest first", "controller"),
            ("most faded first", "controller"),
            ("store order", "big kiln"),
        ):
            await me.press("o")
            assert f"All · {order}" in me.listing and top in me.row


async def test_both_sides_of_a_conflict_show_in_a_narrow_pane(project):
    store = write_notes(project, [(f"A class is limited to {n} students.", "fact", 20 - n) for n in (8, 12)])
    async with reviewing(store, size=(60, 30)) as me:
        await me.press("4")
        assert "○ older" in me.screen and "● newer ← keep" in me.screen


async def test_the_mouse_picks_tabs_rows_hits_and_footer_keys(reviewed):
    async with reviewing(reviewed) as me:
        await me.click("All 7")
        await me.click("Cracked pots")
        assert "mem_0003" in me.detail
        me.app.post_message(events.MouseScrollDown(None, 5, 5, 0, 1, 0, False, False, False, 5, 5))
        await me.sees("4 of 7")
        await me.click("d delete")
        assert "mem_0004" not in saved(reviewed)
        await me.click("Press r")
        await me.type("glaze orders")
        await me.click(" tok  Glaze")
        assert "Glaze orders" in me.row and me.state.mode == "list"
        await me.click("? help")
        await me.click("memtui")
        assert "type to search" not in me.screen


async def test_help_fits_a_small_screen_and_opens_each_group(store):
    async with reviewing(store, size=(80, 24)) as me:
        await me.press("?")
        assert "Every morning" in me.screen and "≠ conflict" in me.screen and "more ·" not in me.screen
        await me.click("Secrets")
        assert [command.help in me.screen for command in SECTIONS["Secrets"]] == [True] * 3
        await me.press("escape")
        assert me.app.screen is me.app.main


async def test_two_clicks_that_come_together_open_one_dialog(store):
    async with reviewing(store) as me:
        for _ in range(2):
            me.app.main.status.post_message(CommandClicked("help"))
        await me.sees("Every morning")
        await me.press("escape")
        assert me.app.screen is me.app.main


@pytest.mark.parametrize("way_in", ["", "2", "6", "7", "6\n"])
async def test_no_key_silently_does_nothing(reviewed, way_in):
    keys = {key for command in COMMANDS.values() for key in command.keys.split()} | {"Z", "f5"}
    async with reviewing(reviewed, size=(80, 24)) as me:
        for key in sorted(keys - {"q", "ctrl+q", "ctrl+c", "E", "d", "p"}):
            me.state.reading = []
            await me.type("1" + way_in)
            before = me.lines[:-1]
            await me.press(key)
            assert me.state.message or me.lines[:-1] != before, key
            await me.press(*["escape"] * (me.state.mode != "list" or me.app.screen is not me.app.main))


@pytest.mark.parametrize("keys", ["M", "1n"])
async def test_a_command_that_is_left_adds_no_store(project, keys):
    write(project, {"CLAUDE.md": RULES, "AGENTS.md": "- Wedge the clay twice.\n"})
    done("approve", "--all")
    async with reviewing() as me:
        await me.press("6", *keys, "escape")
        assert "2 stores" in me.lines[0]


async def test_the_palette_lists_every_command_and_help_runs_the_one_found(reviewed):
    async with reviewing(reviewed, size=(100, 110)) as me:
        await me.press("6", ":")
        listed = [command for command in COMMANDS.values() if command not in SECTIONS["Reader"]]
        assert not [command.name for command in listed if command.help not in me.screen]
        await me.press("escape")
        await me.type("?history keeps\n")
        assert "mem_0001" not in saved(reviewed)
        await me.press("ctrl+p")
        await me.type("chosen one\n")
        assert "works on a row of Duplicates or Conflicts" in me.status
        await me.type(":no such thing\n")
        assert len(saved(reviewed)) == 6


async def test_stores_shows_what_was_found_its_cost_and_where_memtui_looked(store):
    async with reviewing(size=(100, 100)) as me:
        await me.press("S")
        for words in (
            "./.agent_memory/store.json",
            "7 entries",
            "tokens in every run",
            "where memtui looked",
        ):
            assert words in me.screen


async def test_keys_and_theme_come_from_the_settings(reviewed, home):
    settle(home, 'theme = "light"\n[keys]\ndelete = "ctrl+d delete"\nundo = "d"\n')
    async with reviewing(reviewed) as me:
        await me.press("6", "delete")
        assert "(d undoes)" in me.status and "ctrl+d delete" in me.screen and not me.app.current_theme.dark
        await me.press("d")
        assert len(saved(reviewed)) == 7
        light = me.state.colours.base
        await me.type("Cnord\n")
        assert 'theme = "nord"' in me.status and me.state.colours.base != light


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('theme = "plaid"', "no theme 'plaid'"),
        ('[keys]\nexplode = "x"', "no command 'explode'"),
        ('[keys]\nundo = "Ctrl-Z"', "'Ctrl-Z' is no key"),
    ],
)
async def test_a_wrong_setting_is_named(store, home, settings, said):
    settle(home, settings)
    with pytest.raises(Unreadable, match=said):
        async with reviewing(store):
            pass


async def test_selected_rows_that_the_filter_hides_are_counted(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "space", "space")
        assert "2 selected" in me.listing and "not shown" not in me.listing
        await me.type("/zzzz\n")
        assert "2 selected, 2 not shown" in me.listing
