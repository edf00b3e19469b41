"""The inbox as one change for each file, and taking back part of a change."""

import os
import re

import pytest

from memtui.actions.approve import Approve
from memtui.actions.hunks import RestoreLost, RevertHunk
from memtui.actions.undo import Undo
from memtui.core import Core
from memtui.errors import Refused
from memtui.workspace.scope import Scope
from tests.support.commands import done
from tests.support.notes import DEPLOYS, FARES, TIDES
from tests.support.pottery import write_notes
from tests.support.projects import write

REFUNDS = "Refunds above fifty pounds need the harbour master's approval."


def opened(*paths):
    return Core(Scope(tuple(map(str, paths)), offline=True))


def rows(core):
    return [(change.status, change.title, change.added, change.removed) for change in core.queues().changes]


def names(change):
    return [os.path.basename(file.path) for file in change.files]


def test_a_note_and_its_index_line_are_one_change_named_by_its_description(notes):
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    notes.replace("deploys.md", "one harbour", "staging")
    with opened() as core:
        assert rows(core) == [("new", "Who is on call", 8, 0), ("changed", "How releases go out", 1, 1)]
        crew, deploys = core.queues().changes
        assert (names(crew), names(deploys)) == (["crew.md", "MEMORY.md"], ["deploys.md"])
        (hunk,) = deploys.files[0].hunks
        assert (hunk.heading, hunk.new_start, hunk.tracked.id) == ("Releases", 8, "deploys.md")


def test_reworded_index_lines_are_one_change_however_many_notes_they_point_at(notes):
    notes.replace("MEMORY.md", " — ", " — see: ")
    with opened() as core:
        (change,) = core.queues().changes
        assert (names(change), change.added, change.removed, len(change.entries)) == (["MEMORY.md"], 3, 3, 3)
        core.run(Approve(change.entries))
        assert rows(core) == []


def test_all_that_changed_in_an_instruction_file_is_one_change(project):
    path = project / "CLAUDE.md"
    path.write_text(
        "## Style\n- Use tabs.\n- Wrap at 100.\n- Name things plainly.\n\n## Tests\n- Run them all.\n"
    )
    done("approve", "--all")
    path.write_text(
        "## Style\n- Use tabs.\n- Name things plainly.\n\n## Tests\n- Run them all.\n- Seed them.\n"
    )
    with opened() as core:
        (change,) = core.queues().changes
        hunks = [(hunk.removed, hunk.added, hunk.tracked.entry.text) for hunk in change.files[0].hunks]
    assert hunks == [(["- Wrap at 100."], [], "Wrap at 100."), ([], ["- Seed them."], "Seed them.")]
    assert change.title.startswith("CLAUDE.md")


def test_a_store_of_facts_has_one_change_for_each(project):
    with opened(write_notes(project)) as core:
        changes = core.queues().changes
        assert [change.entries for change in changes] == [[tracked] for tracked in core.queues().inbox]
        assert len(changes) == 7 and not changes[0].files[0].whole_file


def test_a_renamed_note_shows_only_what_changed_in_it(notes):
    notes.remove("fares.md")
    notes.write("prices.md", "Fares and refunds", FARES.replace("fifty", "sixty"))
    with opened() as core:
        (change,) = core.queues().changes
        assert (change.status, os.path.basename(change.files[0].old_path)) == ("renamed", "fares.md")
        assert (change.files[0].added, change.files[0].removed) == (2, 2)
        (lost,) = core.queues().lost(change)
    assert (lost.text, lost.nearest) == (REFUNDS, REFUNDS.replace("fifty", "sixty"))


@pytest.fixture
def merged(notes):
    notes.remove("fares.md")
    notes.remove("tides.md")
    notes.write("sailings.md", "Sailings", TIDES + FARES.replace(REFUNDS + "\n", ""))
    return notes


def test_a_merge_is_one_change_that_tells_moved_text_from_lost(merged):
    with opened() as core:
        (change,) = core.queues().changes
        assert (change.status, change.title) == ("consolidated", "2 notes merged into 1")
        assert names(change) == ["sailings.md", "fares.md", "tides.md", "MEMORY.md"]
        (hunk,) = change.files[0].hunks
        sources = [os.path.basename(hunk.moved_from[at]) for at in range(6, len(hunk.added))]
        assert sources == ["tides.md"] * 3 + ["fares.md"] * 2
        assert [(lost.text, lost.nearest) for lost in core.queues().lost(change)] == [(REFUNDS, None)]


def test_text_that_went_to_another_store_is_not_lost(merged, project):
    (project / "CLAUDE.md").write_text(f"- **{REFUNDS.upper()}**\n")
    with opened() as core:
        assert [core.queues().lost(change) for change in core.queues().changes] == [[], []]


def test_a_lost_sentence_returns_to_the_note_that_took_the_rest(merged):
    before = merged.files()
    with opened() as core:
        (change,) = core.queues().changes
        core.run(RestoreLost(change, core.queues().lost(change)))
        assert (merged.folder / "sailings.md").read_text().endswith(f"every route.\n\n{REFUNDS}\n")
        (change,) = core.queues().changes
        assert core.queues().lost(change) == []
        core.run(Undo())
    assert merged.files() == before


def test_a_sentence_whose_comparison_is_turned_round_is_lost(notes):
    notes.replace("tides.md", "is under two metres", "is <= 2 m")
    done("approve", "--all")
    notes.replace("tides.md", "<=", ">=")
    with opened() as core:
        (lost,) = core.queues().lost(*core.queues().changes)
    assert lost.text.endswith("is <= 2 m.") and lost.nearest.endswith("is >= 2 m.")


def test_a_split_is_one_change(notes):
    kept, _, rest = FARES.partition("\n")
    notes.replace("fares.md", FARES, f"{kept}\n")
    notes.write("vehicles.md", "Vehicles", rest)
    with opened() as core:
        assert [row[:2] for row in rows(core)] == [("consolidated", "1 note split into 2")]


@pytest.mark.parametrize(
    ("dropped", "restored"),
    [
        (
            "- edit a released migration\n",
            "Never:\n- edit a released migration\n- restart both ticket printers at once\n",
        ),
        (
            DEPLOYS[DEPLOYS.index("Never:") : DEPLOYS.index("The prev")],
            "days.\n\nNever:\n- edit a released migration\n",
        ),
        (DEPLOYS[DEPLOYS.index("## Rollback") :], "\n## Rollback\n\nNever:\n- edit a released migration\n"),
    ],
)
def test_a_lost_rule_returns_under_its_heading_and_lead_in(notes, dropped, restored):
    notes.replace("deploys.md", dropped, "")
    with opened() as core:
        (change,) = core.queues().changes
        core.run(
            RestoreLost(change, [lost for lost in core.queues().lost(change) if "migration" in lost.text])
        )
    assert restored in (notes.folder / "deploys.md").read_text()


@pytest.mark.parametrize(
    "marked",
    [
        "# Staging\n\n## Rules\n\n«- wipe it freely\n»- log all\n\n# Live\n\n## Rules\n\n- page the owner\n",
        "# Staging\n\nTiny.\n\n«## Rules\n\n- wipe it freely\n\n»# Live\n\n## Rules\n\n- page the owner\n",
        "# Live\n\n## Rules\n\n- page the owner\n«\n# Staging\n\n## Rules\n\n- wipe it freely\n»",
        "- On staging:\n«  - wipe it freely\n»  - log all\n- When live:\n  - page the owner\n",
        "- On staging:\n«\t- wipe it freely\n»- When live:\n\t- page the owner\n",
        "«- On staging:\n  - wipe it freely\n»- When live:\n  - page the owner\n",
        "«1. Back up\n»2. Drop the table\n«3. Tell the crew\n»",
        "Run:\n«```py\nif full:\n    wipe(all)\n\n    go(now)\n```\n»\nThat is it.\n",
        "Rules:\n- log all\nand keep it\n«- page the owner\n»**Why:** It broke once.\n",
        "«- use tabs\n\n»Never:\n- push to main\n",
        "Ports follow.\n«\n| name | port |\n| --- | --- |\n| web | 80 |\n| mail | 25 |\n»",
    ],
)
def test_restoring_keeps_the_headings_outer_items_order_and_code_of_what_was_lost(notes, marked):
    path = notes.write("rules.md", "Rules", re.sub("[«»]", "", marked))
    approved = path.read_text()
    done("approve", "--all")
    path.write_text(approved.replace(re.sub("[«»]", "", marked), re.sub("«[^»]*»", "", marked)))
    with opened() as core:
        (change,) = core.queues().changes
        core.run(RestoreLost(change, core.queues().lost(change)))
    assert path.read_text() == approved


def test_a_sentence_of_a_note_that_went_brings_back_the_note_with_that_alone(notes):
    index = notes.index.read_text()
    notes.remove("fares.md")
    with opened() as core:
        (change,) = core.queues().changes
        core.run(RestoreLost(change, core.queues().lost(change)[-1:]))
    assert (notes.folder / "fares.md").read_text().endswith(f"type: project\n---\n\n{REFUNDS}\n")
    assert notes.index.read_text() == index


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_hunks_are_reverted_one_by_one_back_to_the_approved_bytes(notes, saved):
    path = notes.folder / "deploys.md"
    text = path.read_text()
    path.write_bytes(saved(text))
    done("approve", "--all")
    path.write_bytes(saved(text.replace("one harbour", "staging") + "Keep five images.\n"))
    with opened() as core:
        (file,) = core.queues().changes[0].files
        core.run(RevertHunk(file, file.hunks[1]))
        assert path.read_bytes() == saved(text.replace("one harbour", "staging"))
        (file,) = core.queues().changes[0].files
        core.run(RevertHunk(file, *file.hunks))
        assert (path.read_bytes(), rows(core)) == (saved(text), [])


def test_a_hunk_is_not_reverted_in_a_file_that_has_changed_since(notes):
    notes.replace("deploys.md", "one harbour", "staging")
    with opened() as core:
        (file,) = core.queues().changes[0].files
        notes.replace("deploys.md", "## Releases\n", "## Releases\nAsk first.\n")
        written = notes.files()
        with pytest.raises(Refused, match="changed by someone else"):
            core.run(RevertHunk(file, file.hunks[0]))
    assert notes.files() == written


def test_reverting_a_new_note_takes_its_index_line_too(notes):
    before = notes.files()
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    with opened() as core:
        file = core.queues().changes[0].files[0]
        core.run(RevertHunk(file, file.hunks[0]))
    assert notes.files() == before


def test_a_note_whose_id_has_no_file_ending_is_named_by_its_heading(project):
    write(project, {".serena/memories/deploys.md": "# How releases go out\n\nTag on main.\n"})
    with opened() as core:
        assert rows(core) == [("new", "How releases go out", 3, 0)]
