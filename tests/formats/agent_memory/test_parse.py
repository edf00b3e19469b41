import codecs
import json
import os
import random
import subprocess
import sys

import pytest

from memtui.errors import Refused, Unreadable
from memtui.formats.agent_memory import AgentMemory
from memtui.model import Add, Delete, Update
from memtui.stores.served import Request
from tests.formats.examples.agent_memory import MEMORIES, NOW
from tests.support.agent_memory_owner import Owner
from tests.support.environment import REPOSITORY
from tests.support.stores import EstimateTools, load, named, save, serve

FUZZ_RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "150"))
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    float("nan"),
    "",
    "x",
    "\ud83d",
    "superseded",
    [],
    [1],
    [{}],
    {},
    {"a": 1},
]


def texts(snapshot):
    return [entry.text for entry in snapshot.entries]


def summary(snapshot):
    return [(entry.key, entry.fingerprint, entry.advice, repr(entry.raw)) for entry in snapshot.entries]


def test_the_three_formats_hold_the_same_memories(make):
    first, second, third = (load(make(version)) for version in (1, 2, 3))
    assert texts(first) == [text for text, _, _ in MEMORIES]
    assert len({tuple(entry.fingerprint for entry in each.entries) for each in (first, second, third)}) == 1
    assert [named(each, "Greenhouse").half_life for each in (first, second, third)] == [None, 7, 7]
    assert named(second, "Greenhouse").created == MEMORIES[4][2]


@pytest.mark.parametrize(
    ("key", "value", "counts"),
    [
        ("metadata", {"note": "planted"}, True),
        ("source", {"path": "planted.py"}, True),
        ("agent", "other", True),
        ("type", "fact", True),
        ("embedding", None, False),
        ("revision", 4, False),
    ],
)
def test_what_the_fingerprint_covers(make, key, value, counts):
    before = load(make(3)).entries[0]
    after = load(make(3, lambda payload: payload["entries"][0].update({key: value}))).entries[0]
    assert (after.fingerprint != before.fingerprint) == counts


def test_a_new_memory_under_a_freed_id_is_another_entry(make):
    store = make()
    last, owner = load(store).entries[-1], Owner(store.path)
    owner.forget(last.id)
    assert owner.write("Compost is delivered on Tuesdays.") == last.id
    assert last.key not in load(store).by_key


def test_opening_a_store_loads_no_numpy(make):
    script = (
        "import sys, pathlib, memtui.formats.agent_memory as m; s = m.AgentMemory(pathlib.Path(sys.argv[1]));"
        "print(len(s.parse(s.read()).entries), 'numpy' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, make().path], cwd=REPOSITORY) == b"7 False\n"
    )


def test_a_second_reading_keeps_unchanged_entries_and_sees_a_change_of_one_letter(make):
    store = make()
    before = load(store)
    store.path.write_bytes(store.path.read_bytes().replace(b"forty", b"forky"))
    after = load(store)
    assert [old is new for old, new in zip(before.entries, after.entries, strict=True)].count(False) == 1
    assert "forky" in after.entries[3].text and "forty" in before.entries[3].text


@pytest.mark.parametrize(
    ("resave", "owner_error"),
    [
        (lambda text: text.replace("\n", "\r\n").encode() + b"\r\n\r\n", None),
        (lambda text: json.dumps(json.loads(text), sort_keys=True).encode(), None),
        (lambda text: text.encode("cp1252"), None),
        (lambda text: codecs.BOM_UTF8 + text.encode(), "it starts with a byte order mark (BOM)"),
        (lambda text: text.encode("utf-16"), "it is utf-16-le, not UTF-8"),
    ],
    ids=["crlf", "one line", "cp1252", "bom", "utf-16"],
)
def test_a_file_saved_another_way_reads_and_edits_the_same(make, resave, owner_error):
    store = make()
    clean, answer = load(store), serve(store, "plant names", NOW).text
    store.path.write_bytes(saved := resave(store.path.read_text()))
    snapshot = load(store)
    assert [e.fingerprint for e in snapshot.entries] == [e.fingerprint for e in clean.entries]
    assert (snapshot.owner_error, serve(store, "plant names", NOW).text) == (
        owner_error,
        "" if owner_error else answer,
    )
    added = save(store, snapshot, Add("苗は朝に発送する"))
    assert texts(added)[-1] == "苗は朝に発送する"
    assert save(store, added, Delete(added.entries[-1])).image[str(store.path)] == saved
    if owner_error:
        assert store.repair(snapshot.image) == clean.image


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"{}", 'no list of "entries"'),
        (b"[]", 'no list of "entries"'),
        (b'{"entries": [], "entries": null}', 'no list of "entries"'),
        (b'{"format": "2", "entries": []}', "1, 2 or 3"),
        (b'{"entries": [\n{},\n?]}', "line 3: not valid JSON"),
        (b'{"entries": []} x', "not valid JSON"),
        (b'{"entries": [\n"\xc3\xa9 \xff"]}', "line 2: byte 0xFF"),
        (b'{"entries": [' + b"[" * 200 + b"]" * 200 + b"]}", "nested deeper"),
    ],
    ids=range(9),
)
def test_a_malformed_file_is_an_error_with_its_cause(make, data, message):
    store = make()
    store.path.write_bytes(data)
    with pytest.raises(Unreadable, match=message):
        load(store)


def test_a_newer_format_is_shown_but_not_written(make):
    store = make(3, lambda payload: payload.update(format=4))
    snapshot = load(store)
    assert len(snapshot.entries) == 7 and "format 4" in serve(store, "prices").inexact
    with pytest.raises(Refused, match="read-only: format 4"):
        save(store, snapshot, Add("More."))


@pytest.mark.parametrize(
    ("version", "values", "stops_owner"),
    [
        (2, {"text": None}, False),
        (2, {"text": "half \ud83d"}, False),
        (2, {"id": "mem_0001"}, False),
        (2, {"type": "rumour"}, False),
        (2, {"embedding": "AAAAAAAA"}, True),
        (2, {"embedding": "A" * 1366 + " =="}, True),
        (1, {"colour": "red"}, True),
        (3, {"created_at": "Tuesday"}, False),
        (3, {"text": None}, True),
        (3, {"id": f"mem_{1:032d}"}, True),
        (3, {"type": "rumour"}, True),
        (3, {"status": "superseded"}, True),
        (3, {"metadata": {"score": float("nan")}}, True),
        (3, {"revision": True}, True),
        (3, {"history": [{"id": "other", "type": "fact", "text": "An earlier text.", "revision": 7}]}, True),
    ],
)
def test_one_odd_entry_is_kept_and_the_rest_work(make, version, values, stops_owner):
    store = make(version, lambda payload: payload["entries"][3].update(values))
    snapshot = load(store)
    assert [bool(entry.advice) for entry in snapshot.entries] == [index == 3 for index in range(7)]
    assert bool(snapshot.owner_error) == bool(snapshot.repair) == stops_owner
    assert bool(serve(store, "prices in pence", NOW).hits) != stops_owner
    if stops_owner:
        mended = store.parse(store.repair(snapshot.image))
        assert (mended.owner_error, texts(mended)) == (None, texts(snapshot))
        store.path.write_bytes(mended.image[str(store.path)])
        assert len(Owner(store.path, max(version, 2)).entries) == 7
        store.path.write_bytes(snapshot.image[str(store.path)])
    edited = save(store, snapshot, Update(snapshot.entries[1], "Prices include VAT."))
    assert repr(edited.entries[3].raw[0]) == repr(snapshot.entries[3].raw[0])


def test_either_of_two_copies_of_an_entry_can_be_deleted(make):
    for index in (0, 7):
        store = make(
            3, lambda payload: payload["entries"].append({**payload["entries"][0], "text": "A copy."})
        )
        before = load(store)
        after = save(store, before, Delete(before.entries[index]))
        assert (after.owner_error, texts(after)) == (None, texts(before)[:index] + texts(before)[index + 1 :])


def mutated(data, chance):
    if chance.random() < 0.4:
        marks = [index for index, byte in enumerate(data) if byte in b'{}[]:"'] + [
            chance.randrange(len(data))
        ]
        at = chance.choice(marks)
        junk = chance.choice([b"", b",", b'"', b"}", b"]", b"\\", b"\xc3", b"\0", b" ", b"1", b"\n"])
        return data[:at] + junk + data[at + chance.choice([0, 1, 1, 9, 2000]) :]
    payload = json.loads(data)
    for _ in range(chance.randint(1, 3)):
        entries = payload["entries"] if isinstance(payload.get("entries"), list) else []
        states = [
            s
            for e in entries
            if isinstance(e, dict) and isinstance(e.get("history"), list)
            for s in e["history"]
        ]
        target = chance.choice([payload, entries, *entries, *states * 3])
        if isinstance(target, dict) and target:
            key = chance.choice(list(target))
            target[key] = json.loads(json.dumps(chance.choice(ODD_VALUES)))
            if chance.random() < 0.2:
                del target[key]
        elif target is entries and entries:
            entries.insert(
                chance.randrange(len(entries)), json.loads(json.dumps(chance.choice(ODD_VALUES + entries)))
            )
    return json.dumps(payload, indent=2, ensure_ascii=False).encode("utf-8", "backslashreplace")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_any_bytes_are_refused_or_read_as_json_reads_them_and_can_be_served_edited_and_repaired(
    make, version
):
    store, chance = (
        make(version, memories=MEMORIES[-2:] if version == 1 else MEMORIES),
        random.Random(version),
    )
    if version == 3:
        save(store, before := load(store), Update(before.entries[1], "Prices include VAT."))
    original = store.path.read_bytes()
    for _ in range(FUZZ_RUNS):
        image = {str(store.path): (data := mutated(original, chance))}
        try:
            snapshot = store.parse(image)
        except Unreadable:
            continue
        encoding = "cp1252" if snapshot.warnings else "utf-8"
        assert len(snapshot.entries) == len(json.loads(data.decode(encoding))["entries"])
        assert summary(snapshot) == summary(AgentMemory(store.path).parse(image))
        for query, boot in (("", True), ("courier prices", False), ("courier prices", True)):
            assert store.serve(snapshot, Request(NOW, query, boot, budget=60), EstimateTools()).tokens <= 60
        if snapshot.owner_error:
            mended = store.parse(store.repair(image))
            assert (mended.owner_error, texts(mended)) == (None, texts(snapshot))
        if snapshot.entries:
            target = chance.choice(snapshot.entries)
            try:
                edited = store.apply(
                    snapshot, [Update(target, "Edited."), Add("Added.", owner_rules=True)], NOW
                )
            except Refused:
                continue
            assert texts(store.parse(edited)) == [
                "Edited." if e is target else e.text for e in snapshot.entries
            ] + ["Added."]
