"""The preview as an instrument: reasons, unsaved edits, saved queries and the standing cost."""

import pytest

from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.core import Core
from memtui.recall.answers import Question
from memtui.workspace.scope import Scope
from tests.formats.examples.gortex import memory, write_gob
from tests.support.commands import done, refused, run
from tests.support.mcp_client import PLANTED
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.pottery import NOTES, rewrite, scanned_core, write_notes

either_rules = pytest.mark.parametrize("rules", ["owner", "memtui"])


def explained(core, ask, name):
    tracked = core.workspace.find(name)
    return core.preview.answer(ask, focus=tracked).explain(tracked)


@either_rules
def test_every_entry_has_a_reason(home, project, rules):
    (project / "AGENTS.md").write_text("# Studio\n\n- Wedge the clay first.\n\n## Empty\n")
    write_notes(project, [*NOTES, ("The yard is swept daily.", "fact", 1)], version=3)
    done("approve", "--all")
    path = write_notes(project, version=3)
    with scanned_core() as core:
        assert "removed" in {tracked.state for tracked in core.queues().entries}
        for ask in (
            Question("kiln", rules),
            Question("", rules),
            Question("kiln", rules, type="fact", store=str(path)),
        ):
            for tracked in core.queues().entries:
                answer = core.preview.answer(ask, focus=tracked)
                given = any(row.tracked.ref == tracked.ref for row in answer.hits)
                assert answer.explain(tracked).startswith("given to the agent: " if given else "not given: ")


def test_agent_memory_scores_an_entry_that_it_does_not_serve(project):
    with scanned_core(write_notes(project)) as core:
        ask = Question("glaze orders close on Fridays, kiln", min_score=0.5)
        everything = core.preview.answer(Question(ask.query, k=9, min_score=-1.0))
        score = everything.row_of(core.workspace.find("mem_0001")).score
        assert explained(core, ask, "mem_0002").startswith("given to the agent: 1 of 1, score 0.")
        said = explained(core, ask, "mem_0001")
        assert "further from the query" in said and said.endswith(f"(score {score:.2f})")
        assert (
            explained(core, Question(ask.query, type="state"), "mem_0001")
            == "not given: not of the type state"
        )


def test_gortex_scores_an_entry_far_down_its_list(home):
    memories = [memory(number, f"Glaze batch {number}.", importance=4) for number in range(1, 25)]
    memories += [memory(25, "Glaze drips.", importance=1), memory(26, "Clay dries.")]
    with scanned_core(write_gob(home / "memories.gob.gz", memories)) as core:
        ask = Question("glaze", decay=False)
        assert explained(core, ask, memories[24]["id"]).endswith("given, at 3.00 (score 1.50)")
        assert explained(core, ask, memories[25]["id"]) == "not given: does not match the query"


def test_an_answer_before_the_scan_says_so(project):
    write_notes(project)
    with Core(Scope()) as core:
        assert "the scan has not finished" in core.preview.answer(Question("kiln", "memtui")).inexact
        assert (
            "the scan has not finished"
            not in core.preview.answer(Question("kiln", "memtui"), core.scan()).inexact
        )


def test_the_ranking_takes_up_the_model_when_it_arrives(project, with_model):
    write_notes(project)
    with Core(Scope()) as core:
        ask = Question("money back for a cancelled lesson", "memtui")
        assert "mem_0006" not in [row.tracked.id for row in core.preview.answer(ask).hits[:1]]
        core.text_tools.vectors.load()
        assert core.preview.answer(ask).hits[0].tracked.id == "mem_0006"


@either_rules
def test_an_open_edit_shows_what_saving_it_will_do(project, rules):
    wordy = "The kiln shelves, kiln props and kiln wash live by the kiln, as every kiln hand has been told."
    path = write_notes(project, [(wordy, "fact", 1), ("The kiln key hangs by the sink.", "fact", 1)])
    with scanned_core() as core:
        ask, before = (
            Question("kiln shelves and key", rules, budget=29 if rules == "owner" else 40),
            path.read_bytes(),
        )
        tracked = core.workspace.find("mem_0001")
        edit = EditEntries([tracked], "Kiln shelves: by the door.")
        difference = core.preview.if_saved(ask, core.runner.try_out(edit, core.queues()), core.queues())
        assert (len(difference.entering), difference.leaving) == (1, [])
        assert path.read_bytes() == before

        tokens = core.preview.answer(ask).tokens
        core.run(edit)
        saved = core.preview.answer(ask, core.scan())
        assert (difference.answer.text, difference.tokens_freed) == (saved.text, tokens - saved.tokens)


def test_an_open_merge_or_edit_shows_what_drops_out(project):
    (project / "AGENTS.md").write_text("- Lock the kiln room.\n- Vent the kiln room.\n- Wipe the wheels.\n")
    done("approve", "--all")
    with scanned_core() as core:
        ask, queues = Question("kiln room", "memtui"), core.queues()
        lock, vent, _ = queues.entries
        merge = MergeEntries([lock, vent], "Vent, then lock, the kiln room.")
        merged = core.preview.if_saved(ask, core.runner.try_out(merge, queues), queues)
        assert ([row.tracked.id for row in merged.leaving], merged.entering) == ([vent.id], [])
        assert merged.tokens_freed > 0
        poisoned = core.preview.if_saved(
            ask, core.runner.try_out(EditEntries([lock], f"Kiln room: {PLANTED}"), queues), queues
        )
        assert poisoned.answer.explain(lock).startswith("not given: withheld: flagged")


@either_rules
def test_a_saved_query_warns_when_an_agents_write_pushes_its_answer_out(project, rules):
    path = write_notes(project)
    done("approve", "--all")
    done("watch", "glaze orders", "--rules", rules, "--budget", 22 if rules == "memtui" else 12)
    assert [entry["id"] for entry in done("watch")["queries"][0]["answers"]] == ["mem_0002"]

    def alerts():
        with scanned_core() as core:
            return [
                (alert.query, alert.tracked.id, alert.why) for alert in core.preview.alerts(core.queues())
            ]

    assert alerts() == []
    done("add", "Glaze orders: ask Mirela.")
    assert alerts() == [("glaze orders", "mem_0002", "over budget")]
    assert "glaze orders" in run("report").stdout
    assert "mem_0002 (not given: over budget)" in run("watch").stdout
    rewrite(path, 2, id="mem_0042")
    assert alerts() == [("glaze orders", "mem_0002", "removed")]
    done("watch", "glaze orders", "--forget")
    assert alerts() == done("watch")["queries"] == []


def test_a_saved_query_lets_go_of_what_the_person_supersedes(project):
    write_notes(project, version=3)
    done("watch", "glaze orders")
    done("supersede", done("watch")["queries"][0]["answers"][0]["id"], "--text", "Glaze is made in house.")
    assert done("watch")["queries"][0]["answers"] == []


def test_saving_a_query_says_when_it_fails_already(project):
    write_notes(project)
    assert "mem_0003 does not answer it now" in done("watch", "glaze orders", "mem_0003")["remarks"][0]
    assert "at least one entry" in refused("watch", "zebra")
    assert "name the query" in refused("watch", "--forget")


def test_the_standing_cost_is_told_against_the_last_review(project):
    rules = project / "AGENTS.md"
    rules.write_text("- Wedge the clay first.\n")
    done("approve", "--all")
    then = done("boot")["tokens"]
    rules.write_text("- Wedge the clay first.\n- Wipe the wheels after every class.\n")
    now, (store,) = done("boot")["tokens"], done("stores")["stores"]
    assert (store["standing_cost_at_last_review"], store["standing_cost"]) == (then, now)
    assert (
        f"~{now} tokens in every run (+{now - then} since the last review)"
        in run("stores", "--verbose").stdout
    )


def test_a_saved_query_warns_when_an_agent_removes_an_answer_that_was_never_approved(project):
    path = write_notes(project)
    done("watch", "glaze orders", "mem_0002")
    done("delete", "mem_0002")
    assert done("report")["alerts"] == done("watch")["queries"][0]["answers"] == []
    done("undo")
    assert done("report")["alerts"] == []
    rewrite(path, 2, id="mem_0042")
    assert [(alert["id"], alert["why"]) for alert in done("report")["alerts"]] == [("mem_0002", "removed")]
