"""`memtui log`: what agents did between reviews."""

import pytest

from tests.support.commands import done, refused, run

KEY = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kd3Fs6Hj1Pw5Rt0YuAe2G"


def log(*words):
    return [(version["id"], version["change"]) for version in done("log", *words)["versions"]]


def test_it_shows_what_came_and_went_between_two_reviews(notes):
    assert log() == []
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    log()
    notes.replace("crew.md", "bosun", "purser")
    log()
    notes.remove("crew.md")
    assert log() == log("crew.md") == [("crew.md", "removed"), ("crew.md", "changed"), ("crew.md", "new")]
    assert [version["text"] for version in done("log")["versions"]] == ["Ask the purser."] * 2 + [
        "Ask the bosun."
    ]
    assert "-Ask the bosun.\n+Ask the purser." in run("log", "crew.md").stdout
    assert done("diff")["files"] == []
    assert "no entry has the id" in refused("log", "cook.md")


def test_a_change_that_an_agent_takes_back_is_still_there(notes):
    notes.replace("fares.md", "fifty", "sixty")
    log()
    notes.replace("fares.md", "sixty", "fifty")
    assert log() == [("fares.md", "changed")] * 2


def test_a_removal_is_recorded_once(notes):
    notes.remove("fares.md")
    log()
    done("approve", "--all")
    assert log() == [("fares.md", "removed")]


def test_a_reworded_line_of_a_file_with_no_ids_reads_as_changed(project):
    (project / "CLAUDE.md").write_text("- Deploy the ticket service on Mondays.\n")
    log()
    (project / "CLAUDE.md").write_text("- Deploy the ticket service on Fridays.\n")
    assert [change for _, change in log()] == ["changed", "new"]


def test_the_persons_own_actions_are_not_in_it(notes):
    notes.replace("fares.md", "fifty", "sixty")
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    by_agent = log()
    for words in (
        ("revert", "fares.md"),
        ("undo",),
        ("edit", "tides.md", "--text", "Low."),
        ("delete", "crew.md"),
        ("undo",),
    ):
        done(*words)
        assert log() == by_agent


@pytest.mark.parametrize("erase", [("redact",), ("delete", "--purge")])
@pytest.mark.parametrize("gone", [False, True])
def test_a_secret_that_only_the_log_has_is_masked_and_can_be_erased(notes, home, erase, gone):
    notes.write("till.md", "The till", f"It signs in with {KEY} at dawn.\n")
    log()
    notes.remove("till.md") if gone else notes.replace("till.md", KEY, "a token")
    assert KEY[4:] not in run("log").stdout + run("log", "till.md").stdout + run("log", "--json").stdout
    before = log()
    done(*erase, "till.md")
    assert log() == (before if erase == ("redact",) else [])
    assert not [path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]
    assert ("at dawn" in run("log", "--json").stdout) == (erase == ("redact",))


def test_a_redaction_is_not_taken_for_an_agents_change(notes):
    notes.write("till.md", "The till", f"It signs in with {KEY} at dawn.\n")
    log()
    done("redact", "till.md")
    assert log() == [("till.md", "new")]
