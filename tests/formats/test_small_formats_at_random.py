"""OpenChamber, the MCP memory server and Hermes, under random damage and random edits."""

import json
import os
import random
from contextlib import suppress
from dataclasses import replace

import pytest

from memtui.errors import Refused, Unreadable
from memtui.formats.hermes import Hermes
from memtui.formats.mcp_memory import McpMemory
from memtui.formats.openchamber import OpenChamber
from memtui.model import Add, Delete, Restore, Update
from memtui.stores.draft import try_edits
from memtui.stores.served import Request
from tests.formats.examples import hermes, mcp_memory, openchamber
from tests.support.stores import EstimateTools, load

RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "150"))
NOW = 1_790_000_000
FORMATS = {
    "openchamber": (OpenChamber, openchamber.build_project),
    "mcp-memory": (McpMemory, mcp_memory.build),
    "hermes": (Hermes, hermes.build_notes),
}
SCRAPS = [
    *(text.encode() for text in ("\n§\n", "§", "\r", "\r\n", "\n", "\ufeff", "\\ud83e", "null", "[" * 2000)),
    *(bytes([byte]) for byte in b'{}[]",:\\ \0\xff'),
]
VALUES = [
    None,
    "",
    " ",
    "\ud83e",
    "a -> b",
    -1,
    10**400,
    1.5,
    True,
    [],
    [None],
    {"a": [1]},
    "entity",
    "0000-0011",
]


@pytest.fixture(params=FORMATS)
def store(request, home, project):
    kind, build = FORMATS[request.param]
    (store,) = kind.recognise(build(home, project))
    return store


def with_odd_values(chance, value):
    if chance.random() < 0.03:
        return chance.choice(VALUES)
    if isinstance(value, dict):
        return {
            key: with_odd_values(chance, tracked) for key, tracked in value.items() if chance.random() > 0.02
        }
    return [with_odd_values(chance, tracked) for tracked in value] if isinstance(value, list) else value


def damaged(chance, store, data):
    if not isinstance(store, Hermes) and chance.random() < 0.5:
        documents = data.splitlines() if isinstance(store, McpMemory) else [data]
        return "\n".join(json.dumps(with_odd_values(chance, json.loads(text))) for text in documents).encode()
    for _ in range(chance.randint(1, 3)):
        start, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        scrap = chance.choice([*SCRAPS, b"", data[other : other + 200]])
        data = data[:start] + scrap + data[start + chance.choice([0, 0, 1, 30]) :]
    return data


def some_edits(chance, snapshot):
    edits = [Add(f"Added {chance.random()}") for _ in range(chance.randint(0, 1))]
    titles = [entry.title for entry in snapshot.entries] + ["Fresh name"]
    for entry in chance.sample(snapshot.entries, min(len(snapshot.entries), chance.randint(1, 3))):
        text = f"x -> {chance.random()} -> y"
        choices = [Delete(entry), Update(entry, text), Update(entry, title=chance.choice(titles))]
        edits.append(chance.choice(choices))
    return edits


def kept(entry):
    """As the ledger gives an entry back."""
    return replace(entry, raw=json.loads(json.dumps(entry.raw)), place=None)


def content(snapshot):
    return sorted(entry.fingerprint for entry in snapshot.entries)


def test_damage_gives_a_message_or_a_store_that_works(store):
    ((part, data),) = store.read().items()
    for seed in range(RUNS):
        chance = random.Random(seed)
        image = {part: damaged(chance, store, data)}
        try:
            snapshot = store.parse(image)
        except Unreadable as error:
            repair = error.repair
        else:
            repair = snapshot.repair
            served = store.serve(snapshot, Request(NOW), EstimateTools())
            assert len(served.hits) + len(served.left_out) == len(snapshot.entries), seed
            with suppress(Refused):
                try_edits(store, snapshot, some_edits(chance, snapshot), NOW)
        if repair:
            assert store.parse(store.repair(image)).repair is None, seed


def test_any_run_of_edits_can_be_taken_back(store):
    start, done = load(store), 0
    for seed in range(RUNS):
        chance, before = random.Random(seed), start
        for _ in range(3):
            try:
                after, changes = try_edits(store, before, some_edits(chance, before), NOW)
            except Refused as refusal:
                assert "would also alter" not in str(refusal) and "read back" not in str(refusal), seed
                continue
            back = [Restore(kept(old), new) if old else Delete(new) for old, new in changes]
            assert content(try_edits(store, after, back, NOW)[0]) == content(before), seed
            before, done = after, done + 1
    assert done > RUNS


def test_a_wiped_store_comes_back_in_order(store):
    before = load(store)
    restores = [Restore(kept(entry)) for entry in reversed(before.entries)]
    after, _ = try_edits(store, store.parse({}), restores, NOW)
    assert [entry.fingerprint for entry in after.entries] == [entry.fingerprint for entry in before.entries]
