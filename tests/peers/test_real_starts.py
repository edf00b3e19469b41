"""What the real clients send at their start, beside `boot --for`. `tools.compare_starts` runs many more."""

import pytest

from tests.safety.world import THOROUGH
from tests.support.layouts import MARKER, RandomLayout, compare, text_sent
from tests.support.listed_layouts import LISTED
from tests.support.small_layouts import OF_A_SUBAGENT, SMALL

_SEEDS = {"claude-code": 6, "codex": 6, "gemini": 2, "opencode": 2}


@pytest.mark.parametrize("name", [*LISTED, *SMALL])
def test_the_client_sends_the_expected_words(name, monkeypatch):
    layout = (LISTED | SMALL)[name]
    layout.lay_out(monkeypatch)
    _, sent, differences = compare(layout.agent)
    assert (sent, differences) == (layout.markers, [])


@pytest.mark.parametrize("name", OF_A_SUBAGENT)
def test_a_subagent_gets_the_expected_words(name, monkeypatch):
    layout = OF_A_SUBAGENT[name]
    layout.lay_out(monkeypatch)
    sent = MARKER.findall(text_sent("claude-code", ["--agent", "rev"]))
    assert [word for word in sent if word != "ZQXQZ"] == layout.markers  # That one is its description.


@pytest.mark.parametrize(
    ("agent", "seed"),
    [(agent, seed) for agent, count in _SEEDS.items() for seed in range(count * (5 if THOROUGH else 1))],
)
def test_the_preview_matches_on_a_random_layout(agent, seed, monkeypatch):
    layout = RandomLayout(seed)
    for name, value in layout.variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(layout.cwd)
    _, _, differences = compare(agent)
    assert differences == []
