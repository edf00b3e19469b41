"""Floors on the corpus's tuning projects. They guard against a slip; they are no measure of accuracy."""

import pytest

from tools.evaluation import corpus, upkeep

pytestmark = pytest.mark.skipif(not corpus.CORPUS.is_dir(), reason="../shared is not beside this checkout")


def test_finished_work():
    tally = upkeep.finished()
    assert tally.recall >= 0.7 and tally.precision >= 0.9


def test_missing_files():
    raised = upkeep.out_of_date()
    found = [(row, advice) for row, advice in upkeep.labelled_missing_files(raised) if advice]
    assert len(found) >= 7 and len(raised) <= 40
    assert all(advice.moved_to == row.get("moved_to", "") for row, advice in found)
