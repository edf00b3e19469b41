import pytest

from memtui.detectors.structure import conflict_markers, index_line_faults
from memtui.model import Entry


def test_conflict_markers_are_found_in_text_and_fields_but_not_in_an_example():
    text = "Use pnpm.\n<<<<<<< HEAD\nIndent with tabs."
    (advice,) = conflict_markers(Entry(text))
    assert text[advice.start : advice.end] == "<<<<<<< HEAD"
    assert conflict_markers(Entry("Text", fields=(("front matter", "a: 1\n>>>>>>> main"),)))
    assert not conflict_markers(Entry("A conflict looks so:\n```\n<<<<<<< HEAD\n>>>>>>> x\n```"))
    assert not conflict_markers(Entry("Search for `<<<<<<< ` before a commit."))


@pytest.mark.parametrize(
    ("hook", "text", "words"),
    [
        ("database on port 5433", "The database listens on port 5434.", "port 5434"),
        ("run with 4 workers", "Run the suite with 8 workers.", "8 workers"),
        ("use `yarn` for installs", "Use `pnpm` for installs.", "Use `pnpm`"),
        ("deploys happen every Friday morning", "Glazes need a cone six firing.", ""),
    ],
)
def test_an_index_line_that_its_note_contradicts_is_found(hook, text, words):
    (advice,) = index_line_faults(Entry(text, fields=(("hook", hook),)))
    assert (advice.kind, text[advice.start : advice.end]) == ("index-mismatch", words)


@pytest.mark.parametrize(
    ("hook", "text"),
    [
        ("database on port 5433", "The cache has port 6379, and the database 5433."),
        ("1,800 tests, or 1800+ tests", "There are 1800 tests and 12 tests that are slow."),
        ("agreed 2026-07-29, with 3 reviewers", "Every change needs a review."),
        ("`gh pr merge --squash` fails in a worktree", "`gh pr merge 12 --squash` fails in a worktree."),
        ("quality monitoring and other future features", "因子质量监控是最高优先级。"),
    ],
)
def test_an_index_line_that_only_says_it_otherwise_is_not(hook, text):
    assert list(index_line_faults(Entry(text, fields=(("hook", hook),)))) == []
