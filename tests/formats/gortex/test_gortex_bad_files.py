import gzip
import json
import os
import random
import sqlite3
from contextlib import closing, suppress

import pytest

from memtui.disk import limits
from memtui.disk.database import encode_row
from memtui.errors import Refused, Unreadable
from memtui.formats.gortex import GortexDatabase, GortexGob, gob
from memtui.formats.gortex.gob import Stream, Type
from memtui.model import Add, Delete, Restore, Update
from memtui.stores.draft import parse, try_edits
from memtui.stores.served import Request
from tests.formats.examples.gortex import gob_stream, write_database, write_gob
from tests.support.stores import EstimateTools, load, save

RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "300"))
NOW = 1_800_000_000


def read(home, data):
    store = GortexGob(home / "memories.gob.gz")
    return store, parse(store, {str(store.path): gzip.compress(data, 1)})


def stream_of(value, **fields):
    named = {65: ("Root", Type("struct", tuple(fields.items()))), 66: ("[]Root", Type("list", element=65))}
    return gob.encode(
        Stream(gob.define(named), {id: defined for id, (_, defined) in named.items()}, 65, value)
    )


def nested(depth):
    return {"Next": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "ends too soon"),
        (b"\xf8" + b"\x7f" * 8, "ends too soon"),
        (b"\x80\x01", "wider than 64 bits"),
        (stream_of(nested(150), Next=65), "nested deeper"),
        (stream_of({"Entries": [{}] * 3000}, Entries=66), "limit of 2,000 values"),
        (stream_of({"Name": "x"}, Name=6), "no Entries"),
        (stream_of({}, Entries=66, ID=6, Body=2), "field Body"),
        (stream_of({}, Entries=66, ID=6, Body=6, Version=2), "field Version"),
        (stream_of({"Any": 0}, Any=8), "interface"),
        (gob_stream().definitions * 2, "defined twice"),
        (gob.define({n: ("T", Type("opaque")) for n in range(64, 1100)}), "1,000 types"),
        (bytes(limits.MIB + 1), "unpacks to more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_stream_is_refused_with_its_cause(home, monkeypatch, data, cause):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MIB)
    if "values" in cause:
        monkeypatch.setattr(gob, "MAX_VALUES", 2000)
    with pytest.raises(Unreadable, match=cause):
        read(home, data)


def test_a_half_written_file_is_never_read_as_a_smaller_store(home):
    store = GortexGob(write_gob(home / "memories.gob.gz"))
    whole = store.path.read_bytes()
    for size in range(len(whole)):
        with pytest.raises(Unreadable):
            store.parse({str(store.path): whole[:size]})


def test_a_backup_and_an_unknown_table_are_read_only(home):
    (backup,) = GortexGob.recognise(write_gob(home / "memories.gob.gz.bak"))
    database = GortexDatabase(write_database(home / "sidecar.sqlite"))
    with closing(sqlite3.connect(database.path)) as connection:
        connection.execute("ALTER TABLE memories RENAME COLUMN kind TO category")
    for store, reason in ((backup, "moved these memories"), (database, "no column kind")):
        assert len(load(store).entries) == 6
        with pytest.raises(Refused, match=reason):
            save(store, load(store), Add("More."))


def mutated(chance, data):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 1, 2, 5))):
        at, other = chance.randrange(len(data)), chance.randrange(len(data))
        new = chance.choice((0, 1, 2, 8, 0x7F, 0xF8, 0xFE, 0xFF, chance.randrange(256)))
        changes = (bytes([new]), bytes([data[at] ^ 1 << chance.randrange(8)]), b"", data[other : other + 9])
        data[at : at + 1] = chance.choices(changes, (5, 5, 1, 1))[0]
    return bytes(data)


def exercise(store, snapshot, chance):
    """Whatever could be read can be served, repaired, edited and brought back."""
    for query in ("", "the", "crates scale/read.go alert/frost.go::Warn"):
        store.serve(snapshot, Request(NOW, query), EstimateTools())
    assert not parse(store, store.repair(snapshot.image)).owner_error
    if not snapshot.entries:
        return
    entry = chance.choice(snapshot.entries)
    json.dumps(entry.raw)
    with suppress(Refused):
        edited, _ = try_edits(store, snapshot, [Update(entry, "Edited."), Add("Added.")], NOW)
        assert {"Edited.", "Added."} <= {found.text for found in edited.entries}
        smaller, _ = try_edits(store, snapshot, [Delete(entry)], NOW)
        again, _ = try_edits(store, smaller, [Restore(entry)], NOW)
        assert sorted(e.fingerprint for e in again.entries) == sorted(e.fingerprint for e in snapshot.entries)


def test_any_damage_to_a_gob_file_is_read_or_refused(home):
    chance, valid, readable = random.Random(1), gob.encode(gob_stream()), 0
    for _ in range(RUNS):
        try:
            store, snapshot = read(home, mutated(chance, valid))
        except Unreadable:
            continue
        readable += 1
        exercise(store, snapshot, chance)
    assert 0 < readable < RUNS


def test_any_value_in_any_column_is_read(home):
    chance, store = random.Random(2), GortexDatabase(write_database(home / "sidecar.sqlite"))
    image = store.read()
    values = (
        None,
        "",
        "x",
        "nan",
        "[1]",
        "[" * 2000,
        "\udcff",
        2.5,
        -1,
        2**63 - 1,
        1e300,
        9e999,
        b"\xff",
        b"7",
    )
    for _ in range(RUNS // 4):
        part = chance.choice([part for part in image if "\0memories\0" in part])
        row = json.loads(image[part])
        row |= {
            name: chance.choice(values) for name in chance.sample(sorted(row.keys() - {"id", "repo_key"}), 2)
        }
        snapshot = parse(store, image | {part: encode_row(row)})
        assert len(snapshot.entries) == 6
        exercise(store, snapshot, chance)
