import codecs
import json

import pytest

from memtui.errors import Refused, Unreadable
from memtui.formats.mcp_memory import McpMemory
from memtui.model import Add, Delete, Restore, Update
from memtui.stores.base import Duplicate
from tests.formats.examples import mcp_memory as example
from tests.formats.examples.mcp_memory import entity, line, relation
from tests.support.stores import load, named, save, serve


@pytest.fixture
def store(home, project):
    return McpMemory(example.build(home, project))


def holding(home, *records):
    return McpMemory(example.write(home / "memory.jsonl", records))


def records(store):
    return [json.loads(text) for text in store.path.read_text().splitlines()]


def relations(snapshot):
    return [entry.text for entry in snapshot.entries if entry.type == "relation"]


def bare(snapshot, name):
    (entry,) = [entry for entry in snapshot.entries if entry.title == name and not entry.text]
    return entry


def test_observations_relations_and_bare_entities_are_entries(store):
    snapshot = load(store)
    entry = named(snapshot, "grams")
    assert (entry.title, entry.subject, entry.type, entry.where) == (
        "Inés",
        "Inés",
        "person",
        "memory.jsonl:2",
    )
    assert bare(snapshot, "oven-2").type == "machine"
    assert relations(snapshot)[0] == "Inés -> maintains -> bakehouse"
    assert len(snapshot.entries) == 11
    assert snapshot.warnings[0].startswith("line 1 and 1 more")


def test_the_sample_gives_the_servers_replies(shared):
    sample = shared("samples/mcp-memory")
    (store,) = McpMemory.recognise(sample)
    assert serve(store).text == (sample / "read_graph.txt").read_text()
    assert serve(store, "5433").text == (sample / "search_nodes-5433.txt").read_text()
    assert [note.kind for note in load(store).entries[-1].advice] == ["dangling"]


def test_a_real_graph_survives_each_edit_and_its_undoing(shared):
    (store,) = McpMemory.recognise(shared("real/mcp-memory"))
    start = load(store)
    assert (len(start.entries), len(relations(start))) == (72, 16)
    for entry in start.entries:
        edited = store.parse(store.apply(start, [Update(entry, "a -> b -> c")], 0))
        assert store.apply(edited, [Restore(entry, named(edited, "a -> b -> c"))], 0) == start.image
        deleted = store.parse(store.apply(start, [Delete(entry)], 0))
        assert store.apply(deleted, [Restore(entry)], 0) == start.image


def test_a_search_wants_the_whole_query_and_brings_the_whole_entity(store):
    assert [hit.text for hit in serve(store, "CSV FILE").hits] == [
        "Delivers a CSV file on Mondays",
        "bakehouse -> reads -> flour-feed",
    ]
    assert not serve(store, "CSV Mondays").hits
    assert len(serve(store, "CSV", boot=True).hits) == 11


def test_an_edit_keeps_the_spelling_of_everything_else(home):
    store = McpMemory(home / "memory.jsonl")
    text = json.dumps(entity("Inés", "person", "Café first", "Tea later")) + "\r\n\r\n"
    store.path.write_bytes(text.encode())
    before = load(store)
    after = save(store, before, Update(named(before, "Tea"), "Milk later"))
    assert store.path.read_bytes() == text.replace("Tea", "Milk").encode()
    save(store, after, Add("Loose"))
    assert store.path.read_bytes().count(b"\r\n") == store.path.read_bytes().count(b"\n") == 3


def test_renaming_an_entity_takes_its_relations_along(store):
    before = load(store)
    after = save(store, before, Update(named(before, "grams"), title="Inés Roca", type="owner"))
    assert (named(after, "Fridays").title, named(after, "Fridays").type) == ("Inés Roca", "owner")
    assert relations(after)[0] == "Inés Roca -> maintains -> bakehouse"


def test_taking_another_entitys_name_merges_the_two(home):
    pair = entity("mill", "site", "Grinds rye"), entity("The Mill", "place", "Shut in August")
    links = relation("mill", "feeds", "shop"), relation("The Mill", "feeds", "shop")
    store = holding(home, *pair, *links, relation("van", "visits", "The Mill"))
    before = load(store)
    save(store, before, Update(named(before, "August"), title="mill"))
    assert records(store) == [
        entity("mill", "site", "Grinds rye", "Shut in August"),
        links[0],
        relation("van", "visits", "mill"),
    ]


def test_two_entities_can_swap_names(home):
    store = holding(home, entity("a", "x", "First"), entity("b", "x", "Second"), relation("a", "likes", "b"))
    first, second, _ = (before := load(store)).entries
    save(store, before, Update(first, title="b"), Update(second, title="a"))
    assert records(store) == [
        entity("b", "x", "First"),
        entity("a", "x", "Second"),
        relation("b", "likes", "a"),
    ]


@pytest.mark.parametrize(("other", "heir_of_relation"), [("Mill", "mill"), ("Omar", "Omar")])
def test_a_merge_moves_relations_only_between_spellings_of_one_name(home, other, heir_of_relation):
    pair = entity("mill", "site", "Supplies rye"), entity(other, "site", "Sends the rye")
    store = holding(home, *pair, relation(other, "bills", "shop"))
    survivor, merged, _ = (before := load(store)).entries
    after = save(store, before, Update(survivor, "Sends rye", absorbs=(merged,)), Delete(merged, survivor))
    assert relations(after) == [f"{heir_of_relation} -> bills -> shop"]
    assert {entry.title for entry in after.entries} == {"mill", heir_of_relation, None}


def test_an_entity_outlives_its_last_observation_only_while_a_relation_names_it(store):
    before = save(store, load(store), Add("Needs oiling", title="mixer"))
    after = save(store, before, Delete(named(before, "CSV")), Delete(named(before, "oiling")))
    assert "mixer" not in store.path.read_text() and len(relations(after)) == 3
    after = save(store, after, Delete(bare(after, "flour-feed")))
    assert "flour-feed" not in store.path.read_text() and len(relations(after)) == 2


def test_a_relation_is_edited_as_a_relation(store):
    before = load(store)
    with pytest.raises(Refused, match="from -> relation -> to"):
        save(store, before, Update(named(before, "maintains"), "She looks after it"))
    save(store, before, Update(named(before, "maintains"), "Inés -> owns -> oven-2"))
    assert records(store)[4] == relation("Inés", "owns", "oven-2")


def test_additions_end_their_own_list(store):
    link = Add("oven-2 -> heats -> shop", "relation")
    save(store, load(store), Add("Loose thought"), Add("Runs hot", title="oven-2"), link)
    assert records(store)[3:5] == [
        entity("oven-2", "machine", "Runs hot"),
        entity("Notes", "note", "Loose thought"),
    ]
    assert records(store)[-1] == relation("oven-2", "heats", "shop")
    with pytest.raises(Duplicate):
        save(store, load(store), Add("Runs hot", title="oven-2", owner_rules=True))


MILL, VAN = entity("mill", "site", "Grinds rye", "Shut in August"), entity("van", "vehicle", "Leaves at five")


@pytest.mark.parametrize(
    ("damaged", "saved"),
    [
        (line(MILL) + line(VAN), [MILL, VAN]),
        (line(MILL)[:-2], [MILL]),
        (line(MILL)[:-7], [entity("mill", "site", "Grinds rye", "Shut in Au")]),
        (line(MILL)[:-2] + ",]}", [MILL]),
        (json.dumps(MILL, indent=2), [MILL]),
        (line(MILL) + 'at five"]}', [MILL, entity("Recovered text", "recovered", 'at five"]}')]),
        ("\ufeff" + line(MILL) + "\0\0", [MILL]),
    ],
)
def test_a_damaged_line_is_pointed_at_and_repaired(home, damaged, saved):
    store = McpMemory(home / "memory.jsonl")
    sound = json.dumps(entity("Inés", "person", "Bakes"))
    store.path.write_text(f"{sound}\n{damaged}")
    with pytest.raises(Unreadable) as caught:
        load(store)
    assert caught.value.line == 2 and caught.value.repair
    assert store.repair(store.read()) == {str(store.path): "\n".join([sound, *map(line, saved)]).encode()}


def test_a_repair_spells_out_bytes_that_are_not_utf8(home):
    store = McpMemory(home / "memory.jsonl")
    image = {str(store.path): line(entity("shop", "site", "Café")).encode("latin-1")}
    assert store.parse(store.repair(image)).entries[0].text == "Caf\\xe9"


@pytest.mark.parametrize(
    ("start", "odd", "cause"),
    [
        (codecs.BOM_UTF8, VAN, "byte-order mark"),
        (
            b"",
            {"type": "entity", "name": "van", "entityType": "vehicle"},
            'line 2 has no list of "observations"',
        ),
        (b"", entity("van", "vehicle", 5), "line 2 has an observation that is not text"),
        (b"", relation("van", None, "mill"), 'line 2 has no text for "relationType"'),
    ],
)
def test_what_stops_the_server_is_shown_kept_and_repaired(home, start, odd, cause):
    store = holding(home, MILL, odd)
    store.path.write_bytes(start + store.path.read_bytes())
    before = load(store)
    assert cause in before.owner_error and before.repair and not serve(store).hits
    after = save(store, before, Update(before.entries[0], "Grinds spelt"))
    assert store.path.read_text().endswith(line(odd))
    mended = store.parse(store.repair(after.image))
    assert not mended.owner_error
    assert [entry.fingerprint for entry in mended.entries] == [entry.fingerprint for entry in after.entries]
