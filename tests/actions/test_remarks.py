"""An action says what it really did."""

from tests.formats.examples import agent_memory, timmy
from tests.support.commands import done, run
from tests.support.notebook import KEY
from tests.support.pottery import write_notes


def test_the_upgrade_from_format_1_is_told_by_the_edit_and_not_by_its_undo(project):
    store = ("--store", agent_memory.write_store(project / "old" / "store.json", 1))
    assert "now format 2" in " ".join(done("delete", "mem_0001", *store)["remarks"])
    assert done("undo", *store)["remarks"] == []


def test_an_edit_that_changes_nothing_says_so(project):
    write_notes(project)
    done("approve", "--all")
    entry = done("report")["entries"][0]
    assert "nothing would change" in run("edit", entry["id"], "--type", entry["type"]).stdout


def test_an_undo_that_writes_nothing_says_so(project):
    rules = project / "AGENTS.md"
    rules.write_text(both := "- Wedge the clay first.\n- Sieve the slip twice.\n")
    done("delete", done("report")["entries"][0]["id"])
    rules.write_text(both)
    assert "nothing was written" in " ".join(done("undo")["remarks"])


def test_a_redaction_counts_the_other_entries_that_it_changes(project):
    write_notes(project, [(f"Deploys use {KEY} now.", "fact", 0)])
    (project / "AGENTS.md").write_text(f"- Publish with {KEY} only.\n")
    (also,) = [remark for remark in done("redact", "mem_0001")["remarks"] if remark.startswith("also")]
    assert also.startswith("also redacted 1 entry in") and "AGENTS.md" in also


def test_a_note_that_timmy_never_reads_is_no_duplicate_of_what_it_does_read(project):
    store = timmy.write_checkout(project)
    (project / "memory" / "notes" / "20260211_rules.md").write_text("Ask before ordering supplies\n")
    report = done("report", "--store", store)
    assert [entry["text"] for entry in report["entries"]].count("Ask before ordering supplies") == 2
    assert not any("20260211" in member["id"] for group in report["duplicates"] for member in group)
