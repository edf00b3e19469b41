"""Split, fit, promote and merge from the command line, judged by the files and by what the agent is given."""

import re

import pytest

from tests.support.commands import done, refused, run
from tests.support.notes import ferry_notes

RULE = "- Never push to main without a review.\n"


@pytest.fixture
def notes(home, project):
    return ferry_notes(home, project)


def approve():
    done("approve", "--all")


def waiting():
    return sorted(each["id"] for each in done("report", "--all")["entries"] if each["state"] != "reviewed")


def loaded(store):
    return "\n".join(hit["text"] for hit in done("boot", "--store", store)["hits"])


def append(path, text):
    path.write_bytes(path.read_bytes() + text.encode())


def sections(count, lines):
    return "".join(
        f"\n## Route {route}\n" + "".join(f"- Stop {route}.{n} has a ramp.\n" for n in range(lines))
        for route in range(count)
    )


def test_a_section_becomes_a_note_and_links_follow(notes):
    append(notes.folder / "deploys.md", "\n### Images\nSee [releases](#releases) and the [guide][g].\n")
    append(notes.folder / "deploys.md", "\n## Links\n[g]: https://example.com/guide\n")
    append(notes.folder / "tides.md", "Mind the [images](deploys.md#images).\n")
    approve()
    before = notes.files()
    done("split", "deploys.md", "--at", "## rollback")
    assert (notes.folder / "deploys-rollback.md").read_text() == (
        '---\nname: "Deploys: Rollback"\n'
        'description: "Never: edit a released migration; restart both ticket printers at once"\n'
        "type: project\n---\n\n# Rollback\nNever:\n- edit a released migration\n"
        "- restart both ticket printers at once\n\n"
        "The previous image stays in the registry for thirty days.\n\n"
        "## Images\nSee [releases](deploys.md#releases) and the [guide][g].\n\n[g]: https://example.com/guide\n"
    )
    source = (notes.folder / "deploys.md").read_text()
    assert "## Rollback\nSee [Deploys: Rollback](deploys-rollback.md).\n\n## Links" in source
    assert "(deploys-rollback.md#images)" in (notes.folder / "tides.md").read_text()
    assert re.findall(r"\((\S+md)\)", loaded(notes.folder))[:2] == ["deploys.md", "deploys-rollback.md"]
    assert waiting() == []
    done("undo")
    assert (notes.files(), waiting()) == (before, [])


def test_a_split_is_undone_after_an_agent_has_written_the_index(notes):
    approve()
    before = notes.files()["deploys.md"]
    done("split", "deploys.md", "--at", "Releases", "Rollback")
    notes.write("crew.md", "The crew", "Four on each boat.\n")
    done("undo")
    assert notes.files()["deploys.md"] == before
    assert re.findall(r"\((\S+md)\)", loaded(notes.folder)) == [
        "deploys.md",
        "tides.md",
        "fares.md",
        "crew.md",
    ]


def test_splitting_approves_nothing(notes):
    approve()
    notes.replace("deploys.md", "thirty days", "three days")
    done("split", "deploys.md", "--at", "Rollback")
    assert waiting() == ["deploys-rollback.md", "deploys.md"]


def test_a_heading_must_name_one_section(notes):
    assert "“Releases”, “Rollback”" in refused("split", "deploys.md", "--at", "Rolback")
    assert "no sections" in refused("split", "tides.md", "--at", "Dawn")
    notes.write(
        "boats.md", "Boats", "## Old\n### Fuel\nDiesel.\n```\n## Code\n```\n## New\n### Fuel\nBattery.\n"
    )
    assert "“Old > Fuel”, “New > Fuel”" in refused("split", "boats.md", "--at", "Fuel")
    assert "no heading" in refused("split", "boats.md", "--at", "Code")
    assert "is part of" in refused("split", "boats.md", "--at", "New", "New > Fuel")
    done("split", "boats.md", "--at", "New > Fuel")
    assert (notes.folder / "boats-new-fuel.md").read_text().endswith("# New\n\n## Fuel\nBattery.\n")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_section_of_the_index_becomes_a_note(notes, newline):
    text = notes.index.read_text() + sections(2, 3)
    notes.index.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", newline).encode())
    approve()
    done("split", "MEMORY.md", "--at", "Route 0")
    assert "Stop 0.2" in (notes.folder / "route-0.md").read_text()
    assert "(route-0.md)" in loaded(notes.folder) and "- Stop 0.2" not in loaded(notes.folder)
    data = notes.index.read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and data.count(b"\n") == data.count(newline.encode())
    assert waiting() == []


def test_a_secret_is_not_copied_into_the_index(notes):
    notes.write("keys.md", "Keys", "Intro.\n\n## Till\nThe password is: hunter2-Xk93jfLq0z\n")
    done("split", "keys.md", "--at", "Till")
    assert "(keys-till.md)" in notes.index.read_text() and "hunter2" not in notes.index.read_text()


def many_notes(notes, count, hook):
    for number in range(count):
        (notes.folder / f"pier{number}.md").write_text(f"Pier {number} is tidal.\n")
    return "".join(f"- [Pier {n}](pier{n}.md) — {hook} number {n}\n" for n in range(count))


OVERFULL = {
    "long sections": lambda notes: sections(6, 50),
    "many headings": lambda notes: sections(150, 1),
    "many notes": lambda notes: many_notes(notes, 260, "tides"),
    "long hooks": lambda notes: many_notes(notes, 60, "the ramp is steep at low water, " * 16),
    "flat facts": lambda notes: "".join(f"- Buoy {n} is red.\n" for n in range(300)),
    "one long line": lambda notes: f"\n{'The sea is wide. ' * 1600}\n",
}


@pytest.mark.parametrize("kind", OVERFULL)
def test_fit_loads_the_whole_index_and_drops_nothing(notes, kind):
    added = OVERFULL[kind](notes)
    append(notes.index, f"{added}\n## Safety\n- Never sail in fog.\n- The flares are red.\n")
    approve()
    assert "Never sail" not in loaded(notes.folder)
    before = notes.files()
    planned = run("fit", "--dry-run").stdout
    assert "no longer gets" in planned and notes.files() == before
    assert run("fit").stdout.startswith(planned.removesuffix("Nothing was written.\n"))
    index = notes.index.read_text()
    assert len(index.splitlines()) <= 200 and len(index) <= 25_000
    assert "Never sail in fog." in loaded(notes.folder)
    everything = b"\n".join(notes.files().values()).decode()
    assert all(line.rpartition(" — ")[2].strip() in everything for line in added.splitlines())
    assert all(f"({name})" in everything for name in notes.files() if name != "MEMORY.md")
    assert '"orphan"' not in run("report", "--all", "--json").stdout
    assert "trouble" not in run("summary").stdout
    assert waiting() == [] and "Nothing to do" in run("fit").stdout
    done("undo")
    assert notes.files() == before


def test_fit_leaves_pinned_and_waiting_lines_loaded(notes):
    append(notes.index, sections(1, 230))
    approve()
    entries = done("report", "--all")["entries"]
    done("pin", next(each["id"] for each in entries if "Stop 0.7 " in each["text"]))
    append(notes.index, "- The cafe is shut.\n")
    done("fit")
    assert "Stop 0.7 " in loaded(notes.folder) and "The cafe is shut." in loaded(notes.folder)
    assert len(waiting()) == 1


def test_fit_says_when_there_is_nowhere_to_move_text(home):
    (home / ".hermes/memories").mkdir(parents=True)
    (home / ".hermes/memories/MEMORY.md").write_text("\n§\n".join(f"Buoy {n} is red." for n in range(300)))
    assert "nowhere to move text" in refused("fit")


@pytest.mark.parametrize("command", ["move", "promote"])
def test_a_promoted_note_is_a_clean_section(notes, project, command):
    (project / "docs").mkdir()
    (project / "docs/db.md").write_text("")
    (project / "CLAUDE.md").write_text("# Ferry\n\n## Rules\nNever:\n- push to main")
    body = "Use a real one. See [setup](fares.md), [[tides]], [docs](docs/db.md) and @docs/db.md.\n"
    body += "\n# Why\nMocks lie.\n"
    notes.write("feedback_database_tests.md", "Tests", body)
    append(notes.folder / "tides.md", "See [[feedback_database_tests]].\n")
    append(notes.index, "\nThe till has its own [tests](feedback_database_tests.md) too.\n")
    approve()
    before = notes.files()
    done(command, "feedback_database_tests.md", "--to", "CLAUDE.md")
    assert (project / "CLAUDE.md").read_text() == (
        "# Ferry\n\n## Rules\nNever:\n- push to main\n\n## Database tests\n\n"
        "Use a real one. See setup, Tides, [docs](docs/db.md) and `@docs/db.md`.\n\n### Why\nMocks lie.\n"
    )
    assert "Mocks lie." in loaded(project / "CLAUDE.md")
    assert "See Database tests (now in CLAUDE.md)." in (notes.folder / "tides.md").read_text()
    assert "The till has its own tests (now in CLAUDE.md) too." in loaded(notes.folder)
    assert b"feedback_database" not in b"".join(notes.files().values())
    assert waiting() == []
    done("undo")
    assert notes.files() == before and (project / "CLAUDE.md").read_text().endswith("push to main")


def test_promoting_approves_nothing_and_finds_the_projects_file(notes, project):
    (project / "AGENTS.md").write_text("# Never\n- push to main\n")
    approve()
    notes.replace("tides.md", "two metres", "one metre")
    done("promote", "tides.md")
    assert "\n\n# Tides\n\n" in (project / "AGENTS.md").read_text()
    entries = done("report", "--all")["entries"]
    assert [each["state"] for each in entries if "one metre" in each["text"]] == ["new"]


@pytest.mark.parametrize(("text", "why"), [("```\nopen", "never closed"), ("word " * 6540, "would pass")])
def test_a_note_is_not_promoted_to_where_it_would_not_be_read(notes, project, text, why):
    (project / "AGENTS.md").write_text(text)
    assert why in refused("promote", "tides.md")
    assert "tides.md" in notes.files()


def test_merged_notes_keep_their_links_alive(notes):
    append(notes.folder / "tides.md", "\nPrices are in [[fares]].\n")
    append(notes.index, "\nDogs are covered by [the fares](fares.md).\n")
    approve()
    done("merge", "tides.md", "fares.md")
    assert "Prices are in fares.\n\nFares are kept" in (notes.folder / "tides.md").read_text()
    assert "Dogs are covered by [the fares](tides.md)." in notes.index.read_text()
    assert waiting() == []


def test_a_merge_is_approved_like_all_that_the_person_writes(notes):
    approve()
    notes.write("dogs.md", "Dogs", "## Dogs\nDogs travel on deck.\n")
    done("merge", "fares.md", "dogs.md")
    assert waiting() == []


def both(first, second, other=RULE):
    first.parent.mkdir(exist_ok=True)
    second.parent.mkdir(exist_ok=True)
    first.write_text(RULE)
    second.write_text(other)
    approve()
    return [
        f"{path}:{done('report', '--all', '--store', path)['entries'][0]['id']}" for path in (first, second)
    ]


def test_a_merge_takes_no_rule_from_another_agent(project):
    assert "Codex would lose" in refused("merge", *both(project / "CLAUDE.md", project / "AGENTS.md"))
    done("merge", *both(project / "CLAUDE.md", project / "AGENTS.md", "- Sign every tag.\n"))
    for name in ("CLAUDE.md", "AGENTS.md"):
        assert "Never push to main without a review. Sign every tag." in loaded(project / name)


def test_a_merge_takes_no_rule_from_other_projects(home, project):
    own, users = both(project / "CLAUDE.md", home / ".claude/CLAUDE.md")
    assert "other projects would lose" in refused("merge", own, users)
    done("merge", users, own)
    assert ((home / ".claude/CLAUDE.md").read_text(), (project / "CLAUDE.md").read_text()) == (RULE, "")


def test_a_supersede_says_who_loses_the_rule(home, project):
    own, users = both(project / "CLAUDE.md", home / ".claude/CLAUDE.md", "- Push straight to main.\n")
    assert any(
        "other projects will no longer" in each for each in done("supersede", users, "--by", own)["remarks"]
    )


def test_a_prohibition_is_not_joined_with_an_order(project):
    (project / "CLAUDE.md").write_text("Always:\n- run the tests\n\nNever:\n- skip review\n")
    ids = [each["id"] for each in done("report", "--all")["entries"]]
    assert "“Never:”" in refused("merge", *ids)


@pytest.mark.parametrize(("there", "to"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_promoting_warns_of_a_file_that_claude_code_would_not_load(notes, project, there, to):
    (project / there).write_text(RULE)
    assert "@AGENTS.md" in done("promote", "tides.md", "--to", to)["remarks"][0]


@pytest.mark.parametrize(
    "words",
    [["fit"], ["split", "MEMORY.md", "--at", "Route 1"], ["promote", "deploys.md"]],
    ids=lambda w: w[0],
)
def test_undo_keeps_what_an_agent_wrote_since(notes, project, words):
    (project / "CLAUDE.md").write_text(f"# Ferry\n\n## Rules\n{RULE}")
    append(notes.index, sections(4, 55))
    approve()
    before = notes.files()
    done(*words)
    notes.replace("MEMORY.md", "Tides and sailing times", "Tides")
    notes.replace(project / "CLAUDE.md", "a review", "two reviews")
    done("undo")
    before["MEMORY.md"] = before["MEMORY.md"].replace(b"Tides and sailing times", b"Tides")
    assert {name: data.split() for name, data in notes.files().items()} == {
        name: data.split() for name, data in before.items()
    }
    assert (project / "CLAUDE.md").read_text().split() == f"# Ferry ## Rules {RULE}".replace(
        "a review", "two reviews"
    ).split()


def test_a_fact_that_only_an_index_line_has_survives(notes, project):
    fact = "Winter crossings need a second engineer aboard, by order of the coastguard since March"
    notes.write("crew.md", fact, "# Crew\nFour on each boat.\n")
    done("merge", "deploys.md", "crew.md")
    assert (notes.folder / "deploys.md").read_text().count(f"# Crew\n{fact}") == 1
    done("undo")
    done("promote", "crew.md")
    assert (project / "CLAUDE.md").read_text() == f"## Crew\n\n{fact}.\n\nFour on each boat.\n"


def test_a_section_with_a_pinned_line_stays_in_the_index(notes):
    append(notes.index, sections(1, 2))
    line = next(each["id"] for each in done("report", "--all")["entries"] if "Stop 0.1" in each["text"])
    notes.replace("MEMORY.md", "# Memory\n", "# Memory\n## Notes\n")
    done("pin", line)
    assert "“Route 0 (1)”, “Route 0 (2)”" in refused("split", line, "--at", "Route 0")  # The pin copied it.
    assert "is pinned" in refused("split", line, "--at", "Route 0 (1)")


def test_notes_in_a_hub_can_still_be_mended(notes, project):
    append(notes.index, many_notes(notes, 220, "tides"))
    approve()
    done("fit")
    assert "(deploys.md)" not in notes.index.read_text()
    done("split", "deploys.md", "--at", "Rollback")
    done("merge", "pier1.md", "pier2.md")
    done("promote", "tides.md")
    append(notes.index, sections(1, 60))
    added = waiting()
    done("approve", *added)
    done("fit")
    everything = b"\n".join(notes.files().values()).decode()
    assert set(re.findall(r"\]\((\S+\.md)\)", everything)) == notes.files().keys() - {"MEMORY.md"}
    assert len(added) == 60 and waiting() == []
