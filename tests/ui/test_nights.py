"""A night's changes on screen: few rows, a change first, and every changed line by one key."""

import difflib
import json
import re
import subprocess
import sys

import pytest

from memtui.actions.approve import Approve
from memtui.detectors.mask import masked
from memtui.text.safe import visible
from tests.support.environment import SHARED
from tests.support.reviewer import reviewing
from tests.ui.kiln_notes import AFTER, BEFORE, approve_everything

NIGHTS = sorted((SHARED / "corpus" / "nights").glob("*.json"))
SIZES = [(80, 24), (160, 45)]


def squeezed(text):
    """Without what reflowing takes out: spaces, the marks of a quotation, and the fences of front matter."""
    return re.sub(r"\s|>|^---$", "", text)


def pane_and_status(me):
    """As the terminal has them: the rows of the detail pane, less frame and cursor, and the status."""
    strips, region, bar = (
        me.app.main._compositor.render_strips(),
        me.app.main.detail.region,
        me.app.main.status.region,
    )
    rows = [
        strip.crop(region.x + 2, region.right - 1).text for strip in strips[region.y + 1 : region.bottom - 1]
    ]
    return rows, " ".join(strip.text for strip in strips[bar.y : bar.bottom])


async def read_by_one_key(me):
    """Return all the text that the key brought into view, and the first screen of each row."""
    seen, first_screens = {}, {}
    for _ in range(3000):
        rows, status = pane_and_status(me)
        first_screens.setdefault(me.state.cursor, rows)
        seen |= {(me.state.cursor, at): row for at, row in enumerate(rows, me.state.detail_scroll)}
        if "That was the last change" in status:
            return "\n".join(row[2:] for _, row in sorted(seen.items())), first_screens
        await me.press("right")
    raise AssertionError("the key never came to the end")


def is_shown(line, others, text):
    """Whole, or if it was edited, with each run of words that the nearest line of the other side lacks."""
    if squeezed(line) in text:
        return True
    for other in difflib.get_close_matches(line, others, 3, 0.3):
        words, known = (re.findall(r"[\u3040-\u9fff]|\w+", each) for each in (line, other))
        steps = difflib.SequenceMatcher(None, known, words, autojunk=False).get_opcodes()
        if all(
            word in text for tag, _, _, start, end in steps if tag != "equal" for word in words[start:end]
        ):
            return True
    return False


async def check_night(before, after, size):
    before, after = (
        {name: visible(masked(text)).splitlines() for name, text in side.items()} for side in (before, after)
    )
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    async with reviewing(size=size) as me:
        # A flag on a note that the night left alone is no change, and is dealt with first.
        if old := [row.entries[0] for row in me.state.rows if row.status == "flagged"]:
            me.app.window.watcher.act(lambda: me.state.core.run(Approve(old))).result()
            await me.press("g")
        assert 0 < len(me.state.rows) <= len(changed)
        text, first_screens = await read_by_one_key(me)
        assert len(first_screens) == len(me.state.rows)
        pane = me.app.main.detail.region
    assert pane.height - 2 > size[1] // 2 and pane.width >= min(size[0], 96)
    for rows in first_screens.values():
        assert any(re.match(r"[-+«»] \S", row) for row in rows) or re.search(r"\[-|\{\+", "".join(rows)), rows
    old_lines, new_lines = (
        [line for name in changed for line in side.get(name, ())] for side in (before, after)
    )
    text = squeezed(text)
    old_text = squeezed(re.sub(r"\{\+.*?\+\}|\[-|-\]", "", text)) + text
    new_text = squeezed(re.sub(r"\[-.*?-\]|\{\+|\+\}", "", text)) + text
    for side, other, lines, shown in (
        (after, before, old_lines, new_text),
        (before, after, new_lines, old_text),
    ):
        wanted = [line for name in changed for line in side.get(name, ()) if line not in other.get(name, ())]
        assert [line for line in wanted if not is_shown(line, lines, shown)] == []


@pytest.mark.parametrize("size", SIZES, ids=str)
async def test_a_night_at_the_pottery(night, size):
    await check_night(BEFORE, AFTER, size)


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("real", NIGHTS, ids=lambda night: night.stem)
async def test_a_real_night(real, size, home, monkeypatch):
    (home / "data").mkdir()  # With no projects folder, only the night's memory is laid out.
    (home / "data" / "nights").symlink_to(real.parent)

    def lay_out(state):
        command = [SHARED / "corpus" / "lay-out", home, "--data", home / "data", "--night", real.stem, state]
        return subprocess.check_output([sys.executable, *command], text=True).strip()

    monkeypatch.chdir(lay_out("before"))
    approve_everything()
    lay_out("after")
    record = json.loads(real.read_bytes())
    await check_night(record["before_files"], record["after_files"], size)
