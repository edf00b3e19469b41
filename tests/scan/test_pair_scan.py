"""Pairs as a person meets them: by project, across agents' files, mended and dismissed."""

import re
from dataclasses import replace

import pytest

from memtui.actions.groups import DismissGroup, keep_one
from memtui.core import Core
from memtui.detectors.pairs.search import PairSearch
from memtui.errors import Refused
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.model import digest
from memtui.workspace.scope import Scope
from tests.support.commands import done, run

YES = (
    "Use pnpm for installs.\n\n**Why:** It is faster on CI.\n\n**How to apply:** Check the lock file first.\n"
)
NO = "The shop builds in Docker. Never use pnpm for installs.\n\n**Why:** Symlinks broke the build.\n"


def save_note(home, project, name, body):
    (project / ".git").mkdir(parents=True, exist_ok=True)
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.md"
    if not path.exists():
        with (folder / "MEMORY.md").open("a") as index:
            index.write(f"- [{name}]({name}.md) — on {name}\n")
    path.write_text(f"---\nname: {name}\ndescription: on {name}\ntype: feedback\n---\n\n{body}")
    return path


def scanned():
    core = Core(Scope(offline=True))
    for _ in core.scanner.steps():
        pass
    return core


def text_of(report, reference):
    return next(
        e["text"] for e in report["entries"] if (e["store"], e["id"]) == (reference["store"], reference["id"])
    )


def kinds_of_advice(report):
    return {entry["text"]: [each["kind"] for each in entry["notes"]] for entry in report["entries"]}


@pytest.fixture
def conflicting(home, project):
    return save_note(home, project, "yes", YES), save_note(home, project, "no", NO)


def test_the_report_gives_the_two_sentences(conflicting):
    report = done("report")
    (conflict,) = report["conflicts"]
    sentences = {text_of(report, side)[side["start"] : side["end"]] for side in conflict}
    assert sentences == {"Use pnpm for installs.", "Never use pnpm for installs."}
    section = run("report").stdout.partition("one denies")[2]
    assert "Never use pnpm for installs." in section and "Docker" not in section


def keep(core, words):
    (group,) = core.queues().conflicts
    return keep_one(core.queues(), group, next(each for each in group.entries if words in each.entry.text))


def test_keeping_one_side_takes_out_only_the_other_sentence_and_approves_nothing(conflicting):
    before = [path.read_text() for path in conflicting]
    with scanned() as core:
        core.run(keep(core, "faster"))
    assert [path.read_text() for path in conflicting] == [
        before[0],
        before[1].replace(" Never use pnpm for installs.", ""),
    ]
    report = done("report")
    assert report["conflicts"] == [] and {entry["state"] for entry in report["entries"]} == {"new"}
    done("undo")
    assert [path.read_text() for path in conflicting] == before


def test_the_wrong_sentence_can_be_replaced_and_a_reviewed_note_stays_reviewed(conflicting):
    done("approve", "--all")
    with scanned() as core:
        core.run(replace(keep(core, "faster"), text="Copy the store into the image."))
    assert (
        "The shop builds in Docker. Copy the store into the image.\n\n**Why:**" in conflicting[1].read_text()
    )
    assert {entry["state"] for entry in done("report")["entries"]} == {"reviewed"}


def test_a_lead_in_is_not_taken_from_its_items(home, project):
    save_note(home, project, "yes", YES)
    note = save_note(
        home, project, "no", "The shop builds in Docker.\n\nNever use pnpm for installs:\n- in the image\n"
    )
    before = note.read_text()
    with scanned() as core, pytest.raises(Refused, match="governs"):
        core.run(keep(core, "faster"))
    assert note.read_text() == before


def test_an_entry_that_is_only_the_wrong_sentence_is_superseded(home, project):
    save_note(home, project, "no", NO)
    (project / "CLAUDE.md").write_text("## Tools\n- Use pnpm for installs.\n- Format with ruff.\n")
    with scanned() as core:
        assert core.run(keep(core, "Docker")).action.verb == "supersede"
    assert (project / "CLAUDE.md").read_text() == "## Tools\n- Format with ruff.\n"


def test_a_dismissal_lasts_until_one_of_the_two_sentences_changes(home, project, conflicting):
    with scanned() as core:
        core.run(DismissGroup(*core.queues().conflicts))
    save_note(home, project, "no", NO.replace("Docker", "a container"))
    assert done("report")["conflicts"] == []
    save_note(home, project, "no", NO.replace("Never", "Do not"))
    assert len(done("report")["conflicts"]) == 1


def test_a_conflict_that_was_dismissed_by_its_entries_stays_dismissed(conflicting):
    with scanned() as core:
        (group,) = core.queues().conflicts
        as_released = digest("".join(sorted(tracked.entry.fingerprint for tracked in group.entries)))
        with core.workspace.ledger.atomically():
            core.workspace.ledger.put(
                {Address(group.entries[0].store, MarkKind.UNRELATED, as_released): Mark()}
            )
    assert done("report")["conflicts"] == []


@pytest.mark.parametrize(("one", "other", "conflicts"), [("Always", "Never", 1), ("Frontend", "Backend", 0)])
def test_one_bullet_under_two_headings_is_no_duplicate(project, one, other, conflicts):
    (project / "CLAUDE.md").write_text(f"## {one}\n- squash commits\n\n## {other}\n- squash commits\n")
    report = done("report")
    assert (len(report["conflicts"]), report["duplicates"]) == (conflicts, [])


def test_a_lead_in_governs_its_items_and_is_no_part_of_their_sentences(home, project):
    (project / "CLAUDE.md").write_text("Never use:\n- pnpm for installs\n- `docs/a.md`\n- `docs/b.md`\n")
    save_note(home, project, "yes", YES)
    with scanned() as core:
        (group,) = core.queues().conflicts
        assert {group.sentence(0), group.sentence(1)} == {"pnpm for installs", "Use pnpm for installs."}


def test_mirrors_are_no_duplicates_and_their_drift_is_told(project):
    rules = "# {0}\n\nThis file guides {0}.\n\n- Never push to main without a review.\n- Format with ruff.\n"
    (project / "CLAUDE.md").write_text(rules.format("Claude Code") + "- Tag each release.\n")
    (project / "AGENTS.md").write_text(rules.format("Codex"))
    report = done("report")
    assert report["duplicates"] == []
    assert [text for text, kinds in kinds_of_advice(report).items() if "mirror-drift" in kinds] == [
        "Tag each release."
    ]


def test_a_note_that_repeats_claude_md_is_a_duplicate_and_can_go_alone(home, project):
    rules = "## Releases\n- Tag each release on main, then wait for the signed image before the rollout.\n"
    (project / "CLAUDE.md").write_text(rules)
    body = (
        "Tag every release on main, and wait for the signed image before a rollout.\n\n**Why:** Ines asked.\n"
    )
    note = save_note(home, project, "releases", body)
    with scanned() as core:
        (group,) = core.queues().duplicates
        assert group.repeats_file
        core.run(keep_one(core.queues(), group, group.entries[1]))
    assert not note.exists() and (project / "CLAUDE.md").read_text() == rules


def test_a_note_no_longer_repeats_a_file_that_has_lost_one_of_its_rules(home, project):
    rules = [
        "Tag each release on main, then wait for the signed image before the rollout.",
        "Canaries get an hour.",
    ]
    save_note(home, project, "releases", " ".join(rules) + "\n\n**Why:** Ines asked.\n")
    for kept, groups in ((rules, 1), (rules[:1], 0)):
        (project / "CLAUDE.md").write_text("## Releases\n" + "".join(f"- {rule}\n" for rule in kept))
        assert len(done("report")["duplicates"]) == groups


def test_keeping_the_note_that_repeats_a_file_loses_nothing_of_the_item(home, project):
    rule = "Tag each release on main, then wait for the signed image before the rollout."
    (project / "CLAUDE.md").write_text(f"## Releases\n- {rule} Canaries get an hour.\n")
    note = save_note(home, project, "releases", f"{rule}\n\n**Why:** Ines asked.\n")
    with scanned() as core:
        (group,) = core.queues().duplicates
        core.run(keep_one(core.queues(), group, group.entries[0]))
    assert "Canaries get an hour." in note.read_text()


def test_projects_are_compared_with_the_user_but_not_with_each_other(home):
    save_note(home, home / "till", "yes", YES)
    save_note(home, home / "web", "no", NO)
    assert done("report", "--all-projects")["conflicts"] == []
    (home / ".claude" / "CLAUDE.md").write_text("## Tools\n- Use pnpm for installs.\n")
    report = done("report", "--all-projects")
    assert [sorted(text_of(report, side)[:8] for side in pair) for pair in report["conflicts"]] == [
        ["The shop", "Use pnpm"]
    ]


def test_a_lesson_in_two_projects_is_offered_to_move_up(home):
    lesson = "Never add a co-author line to commit messages.\n\n**Why:** {}\n"
    save_note(home, home / "till", "credit", lesson.format("Ines signs her own work."))
    save_note(home, home / "web", "authors", lesson.format("The changelog lists every author."))
    save_note(home, home / "web", "yes", YES)
    report = done("report", "--all-projects")
    assert report["duplicates"] == []
    assert [text[:9] for text, kinds in kinds_of_advice(report).items() if "shared-lesson" in kinds] == [
        "Never add"
    ] * 2


def test_a_repeat_report_compares_nothing_and_a_change_only_its_own_note(
    home, project, conflicting, monkeypatch
):
    first = done("report")["conflicts"]
    asked, links = [], PairSearch.links

    def spy(self, texts, vectors, fresh, cancelled):
        asked.append([texts[row].text for row in fresh])
        return links(self, texts, vectors, fresh, cancelled)

    monkeypatch.setattr(PairSearch, "links", spy)
    assert done("report")["conflicts"] == first and asked == []
    save_note(home, project, "kiln", "Fire on Mondays.\n\n**Why:** The shop is shut.\n")
    assert done("report")["conflicts"] == first
    assert [[text[:4] for text in texts] for texts in asked] == [["Fire"]]


def test_what_was_deleted_in_one_project_has_not_come_back_in_another(home):
    save_note(home, home / "till", "yes", YES)
    done("delete", "yes.md", "--all-projects")
    save_note(home, home / "till", "again", YES)
    save_note(home, home / "web", "elsewhere", YES)
    flagged = [entry["id"] for entry in done("report", "--all-projects")["entries"] if entry["flags"]]
    assert flagged == ["again.md"]
