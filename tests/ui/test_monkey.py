"""Random keys, clicks and window sizes on the demo. MEMTUI_MONKEY_SEEDS=50 makes it a long run."""

import os
import random

import pytest
from rich.cells import cell_len

from memtui.cli.demo import build_demo
from memtui.ui.command_table import COMMANDS
from tests.support.commands import done
from tests.support.reviewer import reviewing

SEEDS = range(int(os.environ.get("MEMTUI_MONKEY_SEEDS", "2")))
KEYS = [key for command in COMMANDS.values() for key in command.keys.split() if key not in ("q", "ctrl+c")]
KEYS = [key for key in KEYS if key != "ctrl+q"] + ["ctrl+s", "ctrl+g", "enter", "escape"] * 5
KEYS += ["ctrl+o", "ctrl+t", "ctrl+n", "ctrl+z", "ctrl+w", "delete", "shift+left", "alt+j", "窯", "["]
SIZES = [(20, 6), (21, 9), (34, 7), (40, 12), (60, 30), (76, 8), (80, 24), (170, 10), (200, 50)]


@pytest.mark.parametrize("seed", SEEDS)
async def test_no_run_of_keys_meets_a_fault(home, monkeypatch, seed):
    monkeypatch.setenv("EDITOR", "true")
    chance, stores = random.Random(seed), build_demo(home)
    async with reviewing(*stores) as me:
        for _ in range(15):
            width, height = chance.choice(SIZES)
            await me.pilot.resize_terminal(width, height)
            me.send(*chance.choices(KEYS, k=12))
            await me.idle()
            assert {cell_len(line) for line in me.lines} == {width}
            await me.click_at(chance.randrange(width), chance.randrange(height - 1))
    report = done("report", *(word for store in stores for word in ("--store", store)))
    assert not any(store["error"] or store["owner_error"] for store in report["stores"])
