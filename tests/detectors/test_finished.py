import pytest

from memtui.detectors.finished import finished_work
from memtui.model import Entry

RECORD = (
    "The kiln scheduler rewrite was merged on 2026-02-17 in PR #58. We split the planner into three modules, "
    "replaced the timer and removed 400 lines. All 131 tests passed."
)


def note(text, name="project_scheduler_rewrite.md", description="Scheduler rewrite, shipped", type="project"):
    return Entry(text, type=type, fields=(("description", description), ("file", name)))


def test_a_record_of_finished_work_is_found_with_the_sentence_that_says_so():
    text = f"# Scheduler\n\n{RECORD}"
    (advice,) = finished_work(note(text))
    assert advice.kind == "finished"
    assert text[advice.start : advice.end] == "The kiln scheduler rewrite was merged on 2026-02-17 in PR #58."


@pytest.mark.parametrize(
    "entry",
    [
        note(f"{RECORD}\n\nRemaining: move the glaze queue over."),
        note(f"{RECORD}\n\n- [ ] Move the glaze queue over"),
        note(f"{RECORD}\n\n**How to apply:** Never start a firing from a request; always queue it."),
        note(f"{RECORD}\n\nLesson: the controller drops a command if another is running."),
        note(RECORD, description="Scheduler shipped; firings must be queued"),
        note(RECORD, name="scheduler_decisions.md"),
        note(RECORD, type="feedback"),
        note(
            "The planner reads the firing list and gives each kiln its next load. " * 3,
            "planner.md",
            "Planner",
        ),
        note("Done."),
        note(RECORD + "\n- [Timer](timer.md) — replaced" * 3),
    ],
)
def test_a_note_that_is_still_of_use_is_not(entry):
    assert finished_work(entry) == []


def test_length_alone_changes_nothing():
    guide = "The planner runs each night and has one queue for each kiln. A load is fixed once it is fired. "
    assert finished_work(note(guide * 200, "project_planner_status.md", "Planner status")) == []
    assert finished_work(note(f"{RECORD}\n\n" * 200))
