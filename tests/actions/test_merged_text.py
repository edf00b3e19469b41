"""Merging notes keeps their order and structure."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.actions.merged_text import merged_text
from memtui.stores.sections import outline

TABLE = "| Port | Zone |\n|---|---|\n"
CASES = {
    "a bullet keeps its lead-in": (
        "Always:\n- run the tests\n\nNever:\n- skip review",
        "Always:\n- tag the commit",
        "Always:\n- run the tests\n- tag the commit\n\nNever:\n- skip review",
    ),
    "the same bullet under opposite headings": (
        "## Always\n- squash\n\n## Later\nWait.",
        "## Never\n- squash\n\n## Always\n* sign\n* squash",
        "## Never\n- squash\n\n## Always\n- sign\n- squash\n\n## Later\nWait.",
    ),
    "a bare list stays out from under a lead-in": (
        "Never:\n- skip review",
        "- tag the commit",
        "- tag the commit\n\nNever:\n- skip review",
    ),
    "an opening stays above the headings": (
        "## Tides\nHigh at six.",
        "Boats leave hourly.",
        "Boats leave hourly.\n\n## Tides\nHigh at six.",
    ),
    "a deeper heading does not slide under another": (
        "## A\nOne.",
        "### B\nTwo.",
        "### B\nTwo.\n\n## A\nOne.",
    ),
    "steps that share one": ("1. Build\n2. Ship", "1. Build\n2. Test\n3. Ship", "1. Build\n2. Test\n3. Ship"),
    "steps that share none": (
        "1. Build\n2. Ship",
        "1. Moor\n2. Unload",
        "1. Build\n2. Ship\n\n1) Moor\n2) Unload",
    ),
    "steps in another order": (
        "1. Build\n2. Test",
        "1. Test\n2. Build",
        "1. Build\n2. Test\n\n1) Test\n2) Build",
    ),
    "steps with code between them": (
        "1. Build\n```\nmake\n```\n2. Ship",
        "1. Lint\n2. Ship",
        "1. Build\n```\nmake\n```\n2. Lint\n3. Ship",
    ),
    "tables": (
        f"{TABLE}| Oban | 1 |",
        f"{TABLE}| Mull | 2 |\n| Oban | 1 |",
        f"{TABLE}| Oban | 1 |\n| Mull | 2 |",
    ),
    "fences": (
        "```\n# a\nmake\n```",
        "```\n# a\nmake all\n```\n\n```\n# a\nmake\n```",
        "```\n# a\nmake all\n```\n\n```\n# a\nmake\n```",
    ),
    "a number at the end": (
        "## Crew\nReady (after leg 2)",
        "## Crew\nReady (after leg 3)",
        "## Crew\nReady (after leg 2)\n\nReady (after leg 3)",
    ),
    "nested items": ("- Ports\n  - Oban\n- Crew", "- Ports\n  - Mull", "- Ports\n  - Oban\n  - Mull\n- Crew"),
    "a shared sentence": (
        "## Why\nFog is common. Radar helps.",
        "## Why\nFog is common. Horns help too.",
        "## Why\nFog is common. Radar helps. Horns help too.",
    ),
    "one title": (
        "# Ferries\n\n## Fares\n- Cars pay.",
        "## Fares\n- Dogs do not.",
        "# Ferries\n\n## Fares\n- Cars pay.\n- Dogs do not.",
    ),
    "two titles": (
        "# Ferries\n\n## Fares\n- Cars pay.",
        "# Buses\n\n## Fares\n- Cars pay.\n\n## Stops\n- Pier",
        "# Ferries\n\n## Fares\n- Cars pay.\n\n# Buses\n\n## Stops\n- Pier",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_merge_keeps_structure(case):
    first, second, merged = CASES[case]
    assert merged_text([first, second]) == merged
    assert merged_text([first, first]) == first


BLOCKS = st.sampled_from(
    [
        "## Tides",
        "## Fares",
        "### Winter",
        "**Crew**",
        "Never:\n- race",
        "Never:\n- drift",
        "Never:\n```\nsink\n```",
        "Always:\n- race",
        "- moor",
        "- moor\n- refuel",
        "Fog is common.",
        "Radar helps.",
        "1. Board\n2. Sail",
        "1. Board\n2. Count",
        "```\nsail --now\n```",
        f"{TABLE}| Oban | 1 |",
        f"{TABLE}| Mull | 2 |",
    ]
)
NOTES = st.lists(BLOCKS, min_size=1, max_size=8, unique=True).map("\n\n".join)


def placed_lines(part, above=()):
    """Each line, less its number, with what governs it."""
    for child in part.children:
        if child.rank < 9:
            yield from placed_lines(child, (*above, child.source))
        else:
            yield from ((above, line.lstrip("0123456789.) ")) for line in child.source.split("\n") if line)


@given(NOTES, NOTES)
def test_every_line_stays_under_what_governed_it(first, second):
    merged = set(placed_lines(outline(merged_text([f"{first}\n\n## End", second]))))
    assert merged == {*placed_lines(outline(first)), *placed_lines(outline(second))}
