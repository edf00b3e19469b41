"""Cutting Markdown into sentences, and taking one out."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.text.passages import passages, without_passage

NOTE = """# Kilns

Fire on Mondays, e.g. at noon. Cool for a
day.

## Gas kiln
Never run:
- the fast program
  on wet pots
- `purge`

| kiln | limit |
|---|---|
| gas | 1280 |

```sh
# warm up
kiln start
```
"""


def test_each_passage_has_its_kind_headings_and_lead_in():
    assert [(each.text, each.kind, each.headings, each.lead_in) for each in passages(NOTE)] == [
        ("Kilns", "heading", (), ""),
        ("Fire on Mondays, e.g. at noon.", "prose", ("Kilns",), ""),
        ("Cool for a\nday.", "prose", ("Kilns",), ""),
        ("Gas kiln", "heading", ("Kilns",), ""),
        ("Never run:", "prose", ("Kilns", "Gas kiln"), ""),
        ("the fast program\n  on wet pots", "item", ("Kilns", "Gas kiln"), "Never run:"),
        ("`purge`", "item", ("Kilns", "Gas kiln"), "Never run:"),
        ("| kiln | limit |", "row", ("Kilns", "Gas kiln"), ""),
        ("| gas | 1280 |", "row", ("Kilns", "Gas kiln"), "| kiln | limit |"),
        ("# warm up", "code", ("Kilns", "Gas kiln"), ""),
        ("kiln start", "code", ("Kilns", "Gas kiln"), ""),
    ]


def test_crlf_gives_the_same_passages():
    def read(text):
        return [(each.text.replace("\r", ""), *each[3:]) for each in passages(text)]

    assert read(NOTE.replace("\n", "\r\n")) == read(NOTE)


def test_a_heading_ends_those_of_its_level_and_keeps_the_given_ones():
    *_, last = passages("## A\n### B\n## C\nText.", ["File"])
    assert last.headings == ("File", "C")


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("**Wedge first.** Then throw.", ["**Wedge first.**", "Then throw."]),
        ("先揉泥。再拉坯。", ["先揉泥。", "再拉坯。"]),
        ("Run `git add . && git commit`. Then push.", ["Run `git add . && git commit`.", "Then push."]),
        ("Use cone 6.5 only. npm is not used.", ["Use cone 6.5 only.", "npm is not used."]),
        ("See the rules (p. 360) first.", ["See the rules (p. 360) first."]),
        ("Mugs, bowls, etc. are glazed.", ["Mugs, bowls, etc. are glazed."]),
        ("**Kiln:** gas\n**Clay:** stoneware", ["**Kiln:** gas", "**Clay:** stoneware"]),
    ],
)
def test_where_sentences_end(text, sentences):
    assert [each.text for each in passages(text)] == sentences


def test_a_line_that_opens_with_inline_code_in_three_backticks_is_no_fence():
    assert [each.kind for each in passages("```kiln``` is a tool.\n\nIt is old.")] == ["prose", "prose"]


MARKDOWN = st.lists(
    st.sampled_from(["a", "B", ". ", "\n", "- ", "# ", "`", "```", "|", ":", "**", "。", " "])
).map("".join)


@given(MARKDOWN)
def test_passages_are_in_order_and_hold_every_letter(text):
    found = passages(text)
    assert all(text[each.start : each.end] == each.text for each in found)
    assert all(one.end <= other.start for one, other in pairwise(found))
    assert "```" in text or sum(each.text.count("a") for each in found) == text.count("a")


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Keep. Drop this. Keep too.", "Keep. Keep too."),
        ("Keep. Drop this.", "Keep."),
        ("Drop this.\n\n**Why:** Heat.", "**Why:** Heat."),
        ("Keep.\n\nDrop this.\n\nKeep too.", "Keep.\n\nKeep too."),
        ("Keep.\n\nDrop this.", "Keep."),
        ("- Keep\n- Drop this\n  wrapped\n- Keep too", "- Keep\n- Keep too"),
        ("- Drop this. Keep.", "- Keep."),
        ("- Drop this\n  - Keep", "  - Keep"),
        ("**Why:** Drop this. Keep.", "**Why:** Keep."),
        ("**Drop this. Keep.**", "**Keep.**"),
        ("**Keep. Drop this.** More.", "**Keep.** More."),
        ("| a |\n|---|\n| Drop |\n| Keep |", "| a |\n|---|\n| Keep |"),
        ("```\nDrop it\nkeep\n```", "```\nkeep\n```"),
    ],
)
def test_taking_a_passage_out_leaves_the_rest_well_formed(text, left):
    (dropped,) = (each for each in passages(text) if "Drop" in each.text)
    assert without_passage(text, dropped.start, dropped.end) == left


@given(MARKDOWN)
def test_taking_a_passage_out_loses_no_other_letter(text):
    for each in passages(text):
        assert without_passage(text, each.start, each.end).count("a") >= text.count("a") - each.text.count(
            "a"
        )
