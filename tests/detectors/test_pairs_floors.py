"""The figures of docs/detection/pairs.md must not fall far. These read ../shared, and need no model."""

import pytest

from tests.support.environment import SHARED
from tools.evaluation import pairs, real_pairs

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is not beside this checkout")

SMALL_PROJECTS = ("loopdive+js2wasm", "Aleslammer+deathwatch_foundryvtt", "ugudlado+algoviz", "jamart3d+gdar")


def test_on_real_memory_few_false_conflicts_are_raised_and_planted_ones_are_found():
    tally, raised = real_pairs.measure(SMALL_PROJECTS), "raised conflicts that are real"
    assert tally.right[raised] >= 6 and tally.share(raised) >= 0.7
    assert tally.share("mechanical contradictions found") >= 0.7
    assert tally.share("raised duplicates that are real") >= 0.7


@pytest.mark.parametrize(("label", "found", "precision"), [("conflict", 0.85, 0.9), ("duplicate", 0.85, 0.9)])
def test_short_facts_on_words_alone(label, found, precision):
    rows = pairs.shared_pairs()
    shown = pairs.seen([text for pair in rows for text in pair[:2]], lambda texts: None)[label]
    wanted = {frozenset(pair[:2]) for pair in rows if pair.label == label}
    assert len(shown & wanted) >= max(found * len(wanted), precision * len(shown))
