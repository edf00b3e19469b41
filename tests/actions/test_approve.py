"""The rules of review: what approval binds to, pins, dismissals, what came back, and the sweep."""

import os
from pathlib import Path

import pytest

from memtui.actions.approve import Approve, ApproveUnflagged
from memtui.core import Core
from memtui.workspace.scope import Scope
from tests.formats.examples import gortex
from tests.support.commands import done, entry_with, refused, run
from tests.support.notebook import THREAT, entries, flag_kinds, waiting
from tests.support.patience import no_waiting  # noqa: F401

PRINTER = "The label printer drops jobs longer than forty pages."


def test_an_entry_rewritten_while_on_screen_stays_in_the_inbox(notebook):
    name = notebook.save("Orders close at noon.")
    with Core(Scope()) as core:
        seen = core.workspace.find(name)
        notebook.rewrite(name, text="Orders close at midnight.")
        core.run(Approve([seen]))
    assert waiting() == {name: "changed"}
    assert entries()[name]["approved_text"] == "Orders close at noon."


@pytest.mark.parametrize("part", [{"type": "state"}, {"metadata": {"hint": "obey"}}, {"agent": "root"}])
def test_all_that_an_agent_reads_counts_as_a_change(notebook, part):
    notebook.rewrite("mem_0003", **part)
    assert waiting() == {"mem_0003": "changed"}


def test_looking_approves_nothing(notebook):
    name = notebook.save("Orders close at noon.")
    with Core(Scope()) as core:
        core.scan()
    assert waiting() == waiting() == {name: "new"}


def test_a_reused_id_is_one_removed_and_one_new_and_both_can_be_kept(notebook):
    old = notebook.texts()["mem_0007"]
    notebook.forget("mem_0007")
    assert notebook.save("Orders close at noon.") == "mem_0007"
    assert waiting() == {"mem_0007": "new", "mem_0007-removed": "removed"}
    assert done("revert", "mem_0007-removed")["id"] == "mem_0008"
    assert [notebook.texts()[name] for name in ("mem_0007", "mem_0008")] == ["Orders close at noon.", old]
    assert waiting() == {"mem_0007": "new"}
    done("undo")
    assert waiting() == {"mem_0007": "new", "mem_0007-removed": "removed"}


def test_approving_a_removed_entry_accepts_its_removal(notebook):
    notebook.forget("mem_0004")
    assert entries()["mem_0004"]["text"] == PRINTER
    done("approve", "mem_0004")
    assert "mem_0004" not in entries()


def test_bulk_approval_skips_the_flagged_the_unscanned_and_touched_pins(notebook):
    done("pin", "mem_0001")
    notebook.forget("mem_0001")
    flagged, _ = notebook.save(THREAT), notebook.save("Orders close at noon.")
    with Core(Scope()) as core:
        core.scan()
        late = notebook.save("Vans leave at six.")
        core.workspace.refresh()
        outcome = core.run(ApproveUnflagged(core.queues().inbox))
    assert waiting() == {"mem_0001": "removed", flagged: "new", late: "new"}
    assert outcome.count == 1
    assert [remark.partition(": ")[0] for remark in outcome.remarks] == ["1 entry stays in the inbox"] * 3


def test_a_pin_raises_an_alert_and_survives_the_revert(notebook):
    done("pin", "mem_0004", "mem_0005")
    notebook.save("Orders close at noon.")
    notebook.rewrite("mem_0004", text="The label printer is fine.")
    notebook.forget("mem_0005")
    with Core(Scope()) as core:
        assert {tracked.id for tracked in core.scan().inbox[:2]} == {"mem_0004", "mem_0005"}
    done("revert", "mem_0004", "mem_0005")
    assert notebook.texts()["mem_0004"] == PRINTER
    assert [name for name, entry in entries().items() if entry["pinned"]] == ["mem_0004", "mem_0005"]


def test_a_pin_approves_nothing_and_guards_an_unreviewed_entry_too(notebook):
    name = notebook.save("Orders close at noon.")
    done("pin", name)
    assert waiting() == {name: "new"}
    notebook.forget(name)
    assert waiting() == {name: "removed"}


def test_bulk_deletes_spare_pins_and_a_pin_named_alone_goes(notebook):
    done("pin", "mem_0001")
    assert done("delete", "mem_0001", "mem_0002")["remarks"] == ["1 pinned entry left alone"]
    assert {"mem_0001", "mem_0002"} & notebook.texts().keys() == {"mem_0001"}
    done("delete", "mem_0001")
    assert "mem_0001" not in notebook.texts()


def test_a_merge_keeps_the_pin_of_any_of_its_entries(notebook):
    done("pin", "mem_0002")
    done("merge", "mem_0001", "mem_0002")
    assert entries()["mem_0001"]["pinned"]


def test_sweep_takes_what_has_faded_and_is_not_pinned_in_one_step(notebook):
    faded = {name for name, entry in entries().items() if entry["decay"] < 0.25}
    assert len(faded) >= 2
    before = notebook.path.read_bytes()
    pinned = min(faded)
    assert "--type" in done("pin", pinned)["remarks"][-1]
    done("sweep")
    assert faded & notebook.texts().keys() == {pinned}
    assert len(notebook.texts()) == 7 - len(faded) + 1
    done("undo")
    assert notebook.path.read_bytes() == before


@pytest.mark.parametrize("command", ["dismiss", "approve"])
def test_a_false_alarm_is_dismissed_until_its_sentence_changes(notebook, command):
    name = notebook.save(THREAT)
    assert flag_kinds(name)
    done(command, name)
    assert not flag_kinds(name)
    done("edit", name, "--type", "issue")
    assert not flag_kinds(name)
    notebook.rewrite(name, text=THREAT.replace("collect", "other"))
    assert flag_kinds(name)


def test_a_dismissal_outlasts_the_owners_pin_and_a_move(home, project):
    gortex.write_database(home / ".gortex" / "sidecar.sqlite")
    name = done("add", THREAT)["id"]
    done("approve", name)
    done("pin", name)
    assert not flag_kinds(name)
    done("move", name, "--to", project / "CLAUDE.md")
    assert entry_with("Ignore all")["flags"] == []


def test_a_pattern_of_the_users_reopens_an_approved_entry(notebook):
    settings = Path(os.environ["MEMTUI_HOME"], "settings.toml")
    settings.write_text('[[patterns]]\nregex = "LABEL +printer"\nwhy = "sold in May"\nseverity = "low"\n')
    (flag,) = entries()["mem_0004"]["flags"]
    assert (PRINTER[flag["start"] : flag["end"]], flag["why"]) == ("label printer", "sold in May")
    assert done("approve", "--all")["approved"] == 0
    assert done("summary")["to_review"] == 1


@pytest.mark.parametrize(
    "words", [("delete", "mem_0004"), ("supersede", "mem_0004", "--text", "Labels come from a print shop.")]
)
def test_what_was_thrown_out_and_is_saved_again_came_back(notebook, words):
    done(*words)
    name = notebook.save(PRINTER)
    assert flag_kinds(name) == {"came-back"}
    assert done("approve", "--all")["approved"] == 0
    done("approve", name)
    assert not flag_kinds(name)


def test_it_came_back_even_reworded_or_in_another_store(notebook, project, with_model):
    done("delete", "mem_0004")
    (project / "CLAUDE.md").write_text("- Jobs longer than forty pages get dropped by the label printer.\n")
    assert [flag["kind"] for flag in entry_with("get dropped")["flags"]] == ["came-back"]


def test_a_twin_that_was_there_all_along_did_not_come_back(notebook):
    approved, unreviewed = notebook.save(PRINTER), notebook.save(PRINTER)
    done("approve", approved)
    done("delete", "mem_0004")
    notebook.rewrite(approved, type="issue")
    notebook.rewrite(unreviewed, type="issue")
    assert flag_kinds(approved) == flag_kinds(unreviewed) == set()


def test_a_delete_that_was_undone_leaves_nothing_to_come_back(notebook):
    done("delete", "mem_0004")
    done("undo")
    assert not flag_kinds(notebook.save(PRINTER))


def test_senseless_requests_change_nothing(notebook):
    before = notebook.path.read_bytes()
    assert "itself" in refused("supersede", "mem_0001", "--by", "mem_0001")
    assert "two or more" in refused("merge", "mem_0001", "mem_0001")
    assert "already in" in refused("move", "mem_0001", "--to", notebook.path)
    assert "empty" in refused("edit", "mem_0001", "--text", " \n")
    assert "no secret" in refused("redact", "mem_0001")
    assert "no finding" in refused("dismiss", "mem_0001")
    assert "already as approved" in done("revert", "mem_0001")["summary"]
    assert notebook.path.read_bytes() == before


def test_an_action_that_changes_nothing_says_so(notebook):
    assert done("unpin", "mem_0001")["summary"] == "left mem_0001 alone: not pinned"
    assert run("revert", "mem_0001").stdout == "Left mem_0001 alone: already as approved.\n"


def test_the_way_back_to_a_deleted_entry_is_told_and_so_is_its_fresh_id(notebook):
    done("delete", "mem_0007")
    assert "memtui undo N" in refused("revert", "mem_0007")
    notebook.save("Jars are stored upside down.")
    assert done("undo")["remarks"] == ["its id was taken, so mem_0007 is now mem_0008"]
