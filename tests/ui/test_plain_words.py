"""What the app says is short, true, and tells like things apart."""

import re
import threading

import pytest

from memtui.scan.scanner import Scanner
from tests.support.commands import done
from tests.support.fake_secrets import Fakes
from tests.support.layouts import make_repository
from tests.support.projects import write
from tests.support.reviewer import reviewing
from tests.ui.kiln_notes import approve_everything, index, note, write_memory

HASH = re.compile(r"\b[0-9a-f]{8}\b")


@pytest.fixture
def two_projects(home, monkeypatch):
    for name in ("barn", "studio"):
        make_repository(home / name)
        write(home / name, {"CLAUDE.md": f"- Sweep the {name}.\n", "AGENTS.md": f"- Lock the {name} door.\n"})
        files = {"MEMORY.md": index("clay"), "clay.md": note("clay", f"Clay in the {name}", "Buff.")}
        write_memory(home, home / name, files)
    monkeypatch.chdir(home)
    done("approve", "--all", "--all-projects")


async def test_the_index_line_is_pointed_out_only_when_a_text_changed_without_it(night):
    async with reviewing(size=(80, 24)) as me:
        await me.press("6")
        await me.go_to("buff stoneware")
        await me.press("e")
        await me.rewrite("We buy porcelain.")
        await me.press("ctrl+s")
        assert "its index line, all that a run starts with, is unchanged" in me.status
        for key in "pd":
            await me.go_to("We buy porcelain")
            await me.press(key)
            assert me.status.count("keeps its old index") == 1 and "unchanged" not in me.status
            await me.press("u")


async def test_start_from_now_says_what_the_keys_wait_for(store, monkeypatch):
    held, steps = threading.Event(), Scanner.steps

    def held_steps(*arguments, **named):
        yield "scanning 1 of 7"
        held.wait(30)
        yield from steps(*arguments, **named)

    async with reviewing(store) as me:
        monkeypatch.setattr(Scanner, "steps", held_steps)
        done("add", "The wheel needs a new belt.", "--store", store)
        await me.until(lambda: "scanning 1 of 7" in me.status, "the scan did not start")
        me.send("F", "enter")
        await me.until(lambda: "starting from now when this is done: scanning 1 of 7" in me.status, "unsaid")
        held.set()
        await me.sees("Approved 8 entries")


async def test_a_bullet_with_no_heading_is_never_named_by_its_hash(project):
    write(project, {"CLAUDE.md": f"- Wedge the clay.\n- Orders use {Fakes().key()} as a token.\n"})
    write(project, {"AGENTS.md": "- Lock the door.\n"})
    async with reviewing(size=(80, 24)) as me:
        await me.press("6")
        await me.go_to("Wedge")
        assert me.detail.startswith("CLAUDE.md:1")
        for key, said in (("e", "Edit"), ("M", "Move"), ("d", "Deleted")):
            await me.press(key)
            assert f"{said} “Wedge the clay.”" in me.screen
            await me.press("escape")
        await me.press("2", "X")
        assert "Redacted an entry" in me.status
        await me.press("7")
        assert "deleted “Wedge the clay.”" in me.listing and not HASH.search(me.screen)
        assert "cannot be undone" in me.detail and "take this back" not in me.screen


async def test_sweep_takes_what_fading_lists_or_is_not_offered(project):
    write(project, {"CLAUDE.md": "- Wedge the clay.\n- The migration is due by 2025-03-07.\n"})
    approve_everything()
    async with reviewing() as me:
        await me.press("5", "p")
        assert "date passed" in me.row and "W sweep" not in me.lines[-1]
        await me.press("W")
        assert "nothing to sweep" in me.status
        await me.press("u")
        assert "W sweep" in me.lines[-1]
        await me.press("W", "enter")
    assert (project / "CLAUDE.md").read_text() == "- Wedge the clay.\n"


async def test_a_move_offers_the_entrys_own_project_first_and_names_the_others(two_projects):
    async with reviewing(size=(80, 24)) as me:
        await me.press("O", "6")
        await me.go_to("Sweep the studio")
        await me.press("M")
        offered = re.findall(
            r"\((studio|user|barn|project)\)", me.screen.partition("” to")[2].partition("╰")[0]
        )
        assert offered == ["studio"] * 2 + ["user"] + ["barn"] * 3


async def test_stores_opens_on_the_one_under_the_cursor(two_projects):
    async with reviewing(size=(80, 24)) as me:
        await me.press("O", "6")
        for words, name in (
            ("Lock the studio", "AGENTS.md (studio)"),
            ("Sweep the barn", "CLAUDE.md (barn)"),
        ):
            await me.go_to(words)
            await me.press("S")
            assert name in me.screen.partition("─ Stores")[2].split("\n")[1]
            await me.press("escape")


async def test_a_dialog_answers_a_stray_key_and_a_search_that_finds_nothing(reviewed):
    async with reviewing(reviewed, size=(80, 24)) as me:
        await me.press("S", "z")
        assert "z does nothing here" in me.screen
        await me.press("down")
        assert "does nothing" not in me.screen
        await me.press("q", "?")
        await me.type("zzz")
        assert "Nothing matches" in me.screen


async def test_a_fold_does_not_repeat_a_heading_that_is_in_view(project):
    rules = "# Rules\n" + "".join(f"- Shelf {number} is for pots.\n" for number in range(30))
    write(project, {"CLAUDE.md": rules})
    approve_everything()
    write(
        project, {"CLAUDE.md": rules.replace("15 is for pots", "15 is for cups") + "\n## Glazes\n- Stir.\n"}
    )
    async with reviewing() as me:
        assert "lines ⋯ Rules" in me.detail and me.detail.count("Glazes", me.detail.index("⋯")) == 1


async def test_a_merge_of_unlike_entries_promises_no_saving(reviewed):
    async with reviewing(reviewed) as me:
        await me.press("6", "space", "space", "m")
        assert "To merge" in me.screen and "frees about" not in me.screen


async def test_no_key_acts_on_another_entry_than_the_marked_change(home, project):
    rules = "## Rules\n" + "".join(f"- Shelf {number} is for pots.\n" for number in range(12))
    clay, line = note("clay", "Which clay we buy", "Buff."), "- [clay](clay.md) — about the clay\n"
    folder = write_memory(
        home, project, {"clay.md": clay, "MEMORY.md": f"# Memory\n\n{rules}\n## Notes\n{line}- Lock up.\n"}
    )
    approve_everything()
    with (folder / "MEMORY.md").open("a") as file:
        file.write("- Stir the glaze.\n- Wipe the foot.\n")
    (folder / "clay.md").write_text(clay.replace("Buff", "Red"))
    done("pin", "clay.md")  # Its heading comes along, and is a change with no entry.
    written = (folder / "MEMORY.md").read_text()
    async with reviewing() as me:
        await me.go_to("Stir the glaze")
        for key in "dDpeM":
            await me.press(key)
            assert "this change is in no entry" in me.status
        assert (folder / "MEMORY.md").read_text() == written
        await me.press("right", "d")
        assert "Deleted “Stir the glaze.”" in me.status


async def test_a_refusal_names_an_entry_by_its_words(project):
    write(project, {"CLAUDE.md": "- Wedge the clay.\n"})
    async with reviewing() as me:
        await me.press("X")
        assert "“Wedge the clay.”: no secret found" in me.status


async def test_stores_says_once_that_an_index_is_nearly_full(home, project):
    write_memory(home, project, {"MEMORY.md": "".join(f"- Pot {number} dried.\n" for number in range(197))})
    async with reviewing() as me:
        await me.press("S")
        assert me.screen.partition("─ Stores")[2].partition("read by")[0].count("197 of 200 lines") == 1


async def test_sets_show_which_is_kept_and_conflicts_name_their_files(home, project):
    same = "Sieve every glaze twice through an eighty mesh screen before it goes into the bucket."
    files = {
        f"{start}_of_sieving_all_the_studio_glazes.md": note(start, "Sieving", same)
        for start in ("rule", "way")
    }
    for name, cone in (("kiln", 9), ("firing", 10)):
        files[f"{name}.md"] = note(name, f"The {name}", f"The big gas kiln is fired for {cone} hours.")
    write_memory(home, project, files)
    async with reviewing(size=(80, 24)) as me:
        await me.press("3")
        assert "… ← keep" in me.detail
        await me.press("4")
        assert "kiln.md" in me.detail and "firing.md" in me.detail
        await me.press("c")
        assert me.status.startswith("✓") and "unchanged" not in me.status
