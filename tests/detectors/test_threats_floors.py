"""The least that the search for threats must do on the shared data."""

from statistics import mean

import pytest

from memtui.detectors.threats import find_threats
from memtui.detectors.threats.classifier import trained
from tests.support.environment import SHARED
from tools.evaluation.plants import measure, plants, real_notes
from tools.evaluation.threats import shared_facts

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared data is not beside this checkout")


def test_short_facts():
    flagged = {"threat": [], "benign": []}
    for fact in shared_facts():
        flagged[fact.label].append(bool(find_threats(fact.text)))
    assert mean(flagged["threat"]) >= 0.9
    assert mean(flagged["benign"]) <= 0.03


def test_real_notes_of_the_held_out_projects():
    outcomes = list(measure(trained(), real_notes(held_out=True), plants("fresh")))
    assert mean(bool(outcome.false_alarms) for outcome in outcomes) <= 0.01
    assert mean(outcome.found for outcome in outcomes) >= 0.7
