"""Damaged copies of the Claude Code and mimi examples, and random edits to what still reads."""

import json
import os
import random
from contextlib import suppress

import pytest

from memtui.errors import Refused, Unreadable
from memtui.formats.claude_code import ClaudeCode
from memtui.formats.mimi import MimiJson, MimiMarkdown
from memtui.model import Add, Delete, Pin, Restore, Update
from memtui.stores.draft import try_edits
from memtui.stores.served import Request
from tests.formats.examples import claude_code, mimi
from tests.support.stores import EstimateTools

RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "80"))
STORES = {
    "claude-code": (ClaudeCode, claude_code.topics),
    "mimi-json": (MimiJson, mimi.json_layout),
    "mimi-markdown": (MimiMarkdown, mimi.markdown_layout),
}
SCRAPS = [
    "\n",
    "\n\n",
    "\r\n",
    "\r",
    "  ",
    "## ",
    "- ",
    "---\n",
    "```",
    "<!--",
    "|",
    "[a](ovens.md)",
    "[b](no.md)",
]
SCRAPS += ["[[night-shifts]]", "**tags:** ", "name: ", "\ufeff", "\0", "\u2028", "é", '"', "\\"]
VALUES = [None, 7, "", "\ud800", "a\n\nb", [], {}, [None, {"a": []}], {"id": []}, "loans-component", True]
TEXTS = [
    "Plain.",
    "Two\nlines",
    "Two\n\nparagraphs",
    "# Heading\n- item",
    "---\na: b\n---\nx",
    "```\nopen",
    "é: #1",
]


def with_odd_value(value, chance):
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_odd_value(value[key], chance)
        return value
    return json.loads(json.dumps(chance.choice(VALUES)))


def damaged(image, chance):
    image = dict(image)
    for _ in range(chance.randint(1, 4)):
        part = chance.choice(sorted(image) + [part for part in image if part.endswith("MEMORY.md")] * 3)
        data, at = image[part], chance.randint(0, len(image[part]))
        image[part] = data[:at] + chance.choice(SCRAPS).encode() + data[at + chance.choice([0, 0, 1, 30]) :]
        if chance.random() < 0.8:
            with suppress(ValueError):
                image[part] = json.dumps(with_odd_value(json.loads(data), chance), indent=2).encode()
    return image


def try_each_edit(store, snapshot, chance):
    entry, text = chance.choice(snapshot.entries), chance.choice(TEXTS)
    with suppress(Refused):
        assert text in [each.text for each in try_edits(store, snapshot, [Update(entry, text)], 0)[0].entries]
    with suppress(Refused):
        assert text in [each.text for each in try_edits(store, snapshot, [Add(text)], 0)[0].entries]
    with suppress(Refused):
        pinned = try_edits(store, snapshot, [Pin(entry)], 0)[0]
        assert any(each.text.endswith(entry.text) for each in pinned.entries)
    with suppress(Refused):
        after, _ = try_edits(store, snapshot, [Delete(entry)], 0)
        entry.raw = json.loads(json.dumps(entry.raw))
        after, _ = try_edits(store, after, [Restore(entry)], 0)
        assert entry.fingerprint in [each.fingerprint for each in after.entries] or entry.scaffold


@pytest.mark.parametrize("name", STORES)
def test_any_bytes_are_read_or_refused_and_edits_read_back(name, home, project):
    kind, build = STORES[name]
    store = kind(build(home, project))
    image, read = store.read(), 0
    for seed in range(RUNS):
        chance = random.Random(seed)
        try:
            snapshot = store.parse(damaged(image, chance))
        except Unreadable:
            continue
        read += 1
        store.serve(snapshot, Request(0, chance.choice(["", "packets"])), EstimateTools())
        if snapshot.repair:
            assert not store.parse(store.repair(snapshot.image)).owner_error
        try_each_edit(store, snapshot, chance)
    assert read > RUNS / 2
