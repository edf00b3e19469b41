"""Mending long notes in the app: split, promote, fit, the remedies of Fading, and relinking."""

import subprocess

from tests.support.reviewer import reviewing
from tests.ui.kiln_notes import BEFORE, approve_everything, index, note, write_memory


async def test_a_note_is_split_at_the_chosen_heading(night):
    async with reviewing() as me:
        await me.press("j", "H")
        await me.click("│  Cooling")
    assert "Open the lid" not in (night / "firing.md").read_text()
    assert sum("Open the lid" in path.read_text() for path in night.iterdir()) == 1


async def test_a_note_is_promoted(night, project):
    async with reviewing() as me:
        await me.press("G", "^")
        assert "Promote “Standing orders” to" in me.screen
        await me.press("enter")
    assert "Cafe 3 takes 9 cups" in (project / "CLAUDE.md").read_text() and not (night / "orders.md").exists()


async def test_fit_shows_its_plan_before_it_writes(home, project):
    sections = (
        f"\n## Week {week}\n" + "".join(f"- Pot {week}.{n} dried.\n" for n in range(30)) for week in range(8)
    )
    text = "# Memory\n" + "".join(sections)
    folder = write_memory(home, project, {"MEMORY.md": text})
    approve_everything()
    async with reviewing() as me:
        assert "L fits it" in me.screen
        await me.press("L")
        assert "No text is dropped" in me.prose and "→" in me.screen
        await me.press("n")
        assert (folder / "MEMORY.md").read_text() == text
        await me.press("5", "f", "y")
        assert "L fits it" not in me.screen
    assert (folder / "MEMORY.md").read_text().count("\n") <= 200


async def test_a_first_run_leads_to_what_is_worth_fixing_and_one_key_mends_it(home, project):
    orphans = {
        f"{name}.md": note(name, f"Where the {name} are kept", f"The {name} go in the shed.")
        for name in ("bats", "ribs", "cones")
    }
    folder = write_memory(home, project, BEFORE | orphans)
    async with reviewing(size=(80, 24)) as me:
        await me.press("F", "enter")
        assert "Most worth fixing" in me.listing and "orphan Where the bats are kept" in me.listing
        await me.press("5")
        await me.go_to("The bats go")
        assert "f add its index line" in me.detail
        await me.press("f")
        assert "bats.md" in (folder / "MEMORY.md").read_text()
        await me.press("W")
        await me.click("Add its index line: 2 entries")
    assert all(name in (folder / "MEMORY.md").read_text() for name in orphans)


async def test_stranded_memory_is_offered_its_new_folder(home, monkeypatch):
    old, new = home / "studio", home / "workshop"
    old.mkdir()
    subprocess.run(["git", "init", "-q"], cwd=old, check=True)
    (old / "CLAUDE.md").write_text("- Sweep the floor.\n")
    files = {"MEMORY.md": index("clay"), "clay.md": note("clay", "Which clay we buy", "Buff.")}
    write_memory(home, old, files)
    monkeypatch.chdir(old)
    approve_everything()
    monkeypatch.chdir(old.rename(new))
    async with reviewing() as me:
        await me.sees("f moves it to workshop")
        await me.press("f", "enter")
        assert "f moves it" not in me.screen
    (moved,) = (home / ".claude" / "projects").glob("*workshop/memory/clay.md")
    assert moved.read_text() == files["clay.md"]


async def test_a_conflict_is_two_sentences_and_is_mended_at_one(home, project):
    filler = "".join(f"Shelf {n} was washed in week {n * 2}.\n\n" for n in range(30))
    sentences = {
        "old": "The kiln dashboard listens on port 8080.",
        "new": "The kiln dashboard listens on port 9090.",
    }
    files = {
        "old.md": note("old", "Shelf care", f"{filler}{sentences['old']} Ines set it up."),
        "new.md": note("new", "The dashboard", f"We buy buff clay.\n\n{sentences['new']}"),
    }
    folder = write_memory(home, project, files)
    async with reviewing(size=(140, 30)) as me:
        await me.press("4")
        (line,) = [line for line in me.lines if "8080" in line and "9090" in line]
        assert line.count("listens on port") == 2 and "Shelf 3 was" not in me.detail
        await me.press("c")
    texts = "".join((folder / name).read_text() for name in files)
    assert texts.count("listens on port") == 1 and filler in texts and "Ines set it up." in texts
