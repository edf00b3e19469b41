"""Instruction files under real git: what git does refills no inbox, and what an agent does always shows."""

import subprocess

import pytest

from tests.support.commands import done, entry_with
from tests.support.patience import no_waiting  # noqa: F401

RULES = "# Rules\n\n- Weigh crates first.\n- Label crates in capitals.\n"


def git(*words):
    subprocess.run(["git", "-c", "user.name=Ines", "-c", "user.email=ines@example.org", *words], check=True)


def commit(file, text):
    file.write_text(text)
    git("add", file.name)
    git("commit", "-qm", "Rules")


def waiting():
    return {
        entry["text"]: entry["state"] for entry in done("report")["entries"] if entry["state"] != "reviewed"
    }


@pytest.fixture
def rules(project):
    """Approved on two branches, and now on main."""
    git("init", "-qb", "main")
    commit(file := project / "CLAUDE.md", RULES)
    done("approve", "--all")
    git("checkout", "-qb", "frost")
    commit(file, RULES.replace("first", "first, twice") + "- Cover the pears at dusk.\n")
    assert waiting() == {"Weigh crates first, twice.": "changed", "Cover the pears at dusk.": "new"}
    done("approve", "--all")
    git("checkout", "-q", "main")
    return file


def test_switching_branches_refills_nothing(rules):
    for branch in ("main", "frost", "main"):
        git("checkout", "-q", branch)
        assert waiting() == {}


def test_an_agents_line_does_not_bring_up_the_other_branch(rules):
    rules.write_text(RULES + "- Vans leave at six.\n")
    assert waiting() == {"Vans leave at six.": "new"}


def test_a_committed_line_that_an_agent_drops_is_removed(rules):
    rules.write_text(RULES.replace("- Label crates in capitals.\n", ""))
    assert waiting() == {"Label crates in capitals.": "removed"}


def test_a_line_that_git_never_had_is_missed_even_if_the_file_is_clean_again(rules):
    done("approve", done("add", "Vans leave at six.")["id"])
    rules.write_text(RULES)
    assert waiting() == {"Vans leave at six.": "removed"}


def test_a_branch_that_never_had_the_file_loses_nothing_but_a_deleted_file_does(rules):
    git("switch", "-q", "--orphan", "bare")
    git("commit", "-qm", "No rules", "--allow-empty")
    assert done("report")["stores"] == []
    git("checkout", "-q", "frost")
    rules.unlink()
    assert list(waiting().values()) == ["removed"] * 3
    git("commit", "-qam", "No rules")
    assert list(waiting().values()) == ["removed"] * 3


def test_a_line_that_a_commit_drops_is_listed_until_its_removal_is_accepted(rules):
    commit(rules, RULES.replace("- Label crates in capitals.\n", ""))
    assert waiting() == {"Label crates in capitals.": "removed"}
    done("approve", "--all")
    for branch in ("frost", "main"):
        git("checkout", "-q", branch)
        assert waiting() == {}


def test_a_dropped_line_is_missed_though_its_mark_has_another_branchs_wording(rules):
    rules.write_text(RULES.replace("- Weigh crates first.\n", ""))
    assert waiting() == {"Weigh crates first.": "removed"}
    done("revert", entry_with("Weigh")["id"])
    assert rules.read_text() == RULES


def test_each_branch_keeps_the_order_that_was_approved_on_it(rules):
    swapped = "# Rules\n\n- Label crates in capitals.\n- Weigh crates first.\n"
    done("add", "Vans leave at six.")
    done("approve", "--all")
    commit(rules, text := rules.read_text())
    git("checkout", "-qb", "swapped")
    commit(rules, text.replace(RULES, swapped))
    assert waiting() == {"Label crates in capitals.": "changed"}
    done("approve", "--all")
    for branch in ("main", "swapped"):
        git("checkout", "-q", branch)
        assert waiting() == {}
    rules.write_text(text)
    assert waiting()


def test_a_deleted_rule_that_an_agent_writes_again_came_back(rules):
    done("delete", entry_with("Label crates")["id"])
    commit(rules, rules.read_text())
    git("checkout", "-q", "frost")
    assert waiting() == {}
    git("checkout", "-q", "main")
    rules.write_text(RULES)
    assert [flag["kind"] for flag in entry_with("Label crates")["flags"]] == ["came-back"]


def test_a_pinned_rule_that_a_commit_drops_is_an_alert(rules):
    done("pin", entry_with("Label crates")["id"])
    commit(rules, RULES.replace("- Label crates in capitals.\n", ""))
    assert waiting() == {"Label crates in capitals.": "removed"}


def test_outside_git_an_earlier_wording_is_a_change(project):
    (file := project / "CLAUDE.md").write_text(RULES)
    done("approve", "--all")
    done("edit", entry_with("Weigh")["id"], "--text", "Weigh crates last.")
    file.write_text(RULES)
    assert waiting() == {"Weigh crates first.": "changed"}


def test_staging_does_not_hide_a_removal(rules):
    rules.write_text(RULES.replace("- Label crates in capitals.\n", ""))
    git("add", ".")
    assert waiting() == {"Label crates in capitals.": "removed"}


@pytest.mark.parametrize("is_staged", [False, True])
def test_a_replaced_rule_that_an_agent_writes_back_is_a_change(rules, is_staged):
    commit(rules, RULES.replace("first", "last"))
    done("approve", "--all")
    rules.write_text(RULES)
    if is_staged:
        git("add", ".")
    assert waiting() == {"Weigh crates first.": "changed"}


def test_a_committed_move_under_another_lead_in_is_a_change(rules):
    commit(rules, "Always:\n- weigh\n\nNever:\n- drop crates\n- guess\n")
    done("approve", "--all")
    commit(rules, "Always:\n- weigh\n- guess\n\nNever:\n- drop crates\n")
    assert waiting() == {"guess": "changed"}


def test_a_stash_does_not_hide_a_removal(rules):
    done("approve", done("add", "Vans leave at six.")["id"])
    git("stash", "-q")
    assert waiting() == {"Vans leave at six.": "removed"}
