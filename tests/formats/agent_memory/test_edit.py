import json

import pytest

from memtui.errors import Refused
from memtui.formats.agent_memory import AgentMemory
from memtui.model import Add, Delete, Entry, Pin, Restore, Supersede, Update
from memtui.stores.base import Duplicate
from tests.formats.examples.agent_memory import MEMORIES, NOW
from tests.support.agent_memory_owner import Owner
from tests.support.stores import load, named, save


def on_disk(store):
    return json.loads(store.path.read_text())


def recalled(store, version, query):
    return [entry["text"] for entry, _ in Owner(store.path, version).recall(query, NOW)]


def from_ledger(entry):
    """As it comes back after a restart."""
    raw = json.loads(json.dumps(entry.raw))
    return Entry(
        entry.text,
        entry.id,
        born=entry.born,
        created=entry.created,
        superseded_by=entry.superseded_by,
        raw=raw,
    )


def fingerprints(snapshot):
    return [entry.fingerprint for entry in snapshot.entries]


def under_the_model(payload):
    payload.update(embedder="SentenceTransformerEmbedder", dim=384)
    for entry in payload["entries"]:
        entry["embedding"] = entry["embedding"][:1024]


def test_edits_give_the_very_bytes_that_the_owner_writes(make, home):
    store, owner = make(), Owner(home / "twin.json", 2, "codex").fill(MEMORIES)
    owner.update("mem_0004", "The label printer jams.\nUse tray two, naïvely.")
    owner.write("Compost is delivered on Tuesdays.", "issue", NOW)
    owner.forget("mem_0001")
    before = load(store)
    edits = [
        Update(before.entries[3], "The label printer jams.\r\nUse tray two, naïvely."),
        Add("Compost is delivered on Tuesdays.", "issue", agent="codex"),
        Delete(before.entries[0]),
    ]
    save(store, before, *edits, now=NOW)
    assert store.path.read_bytes() == owner.path.read_bytes()


def test_format_1_becomes_format_2_and_keeps_unknown_keys(make):
    expected = on_disk(make(2))
    store = make(1, lambda payload: payload.update(comment="KEEPME"))
    before = load(store)
    assert store.caveat(None) is None
    save(store, before, Delete(before.entries[0]))
    assert "format 2" in store.caveat(None)
    assert on_disk(store) == {**expected, "entries": expected["entries"][1:], "comment": "KEEPME"}


def test_a_new_store_is_format_2_under_the_models_name_with_no_vector(home):
    store = AgentMemory(home / "new/store.json")
    save(store, load(store), Add("Seeds ship in padded envelopes."), now=NOW)
    entry = {"id": "mem_0001", "type": "fact", "text": "Seeds ship in padded envelopes.", "metadata": {}}
    entry |= {"created_at": "2026-05-20T09:00:00+00:00", "agent": ""}
    assert on_disk(store) == {
        "format": 2,
        "embedder": "SentenceTransformerEmbedder",
        "dim": 384,
        "entries": [entry],
    }


def test_under_a_model_a_new_text_loses_its_vector_and_a_new_type_does_not(make):
    store = make(2, under_the_model)
    before = load(store)
    after = save(
        store, before, Update(before.entries[0], "Other words."), Update(before.entries[1], type="fact")
    )
    assert ["embedding" in entry for entry in on_disk(store)["entries"][:2]] == [False, True]
    vectors = store.stored_vectors(after)
    assert list(vectors) == after.entries[1:]
    assert float(vectors[after.entries[1]] @ vectors[after.entries[1]]) == pytest.approx(1, abs=1e-5)
    assert not store.stored_vectors(load(make(2)))


def test_format_3_keeps_twenty_earlier_states_and_moves_the_revision_on(make):
    store = make(3)
    for number in range(22):
        save(store, before := load(store), Update(before.entries[3], f"Printer fault {number}."), now=NOW)
    entry = Owner(store.path, 3).entries[3]
    assert (entry["revision"], entry["updated_at"], entry["updated_by"]) == (
        23,
        "2026-05-20T09:00:00+00:00",
        "memtui",
    )
    assert [state["revision"] for state in entry["history"]] == list(range(3, 23))


def test_a_superseded_entry_is_not_recalled_until_it_is_restored_at_its_old_age(make):
    store = make(3)
    before = load(store)
    old = named(before, "Greenhouse")
    added = save(store, before, Add("Sensors use the live broker.", beside=old), now=NOW)
    after = save(store, added, Supersede(added.by_key[old.key], added.entries[-1]), now=NOW)
    assert (after.entries[-1].type, after.by_key[old.key].superseded_by) == ("state", after.entries[-1].id)
    assert old.text not in recalled(store, 3, old.text)
    with pytest.raises(Refused, match="is superseded"):
        save(store, after, Update(after.by_key[old.key], "Other words."))

    undone = save(store, after, Restore(from_ledger(old), after.by_key[old.key]), Delete(after.entries[-1]))
    assert fingerprints(undone) == fingerprints(before)
    assert (undone.by_key[old.key].time, Owner(store.path, 3).entries[4]["revision"]) == (old.time, 3)
    assert old.text in recalled(store, 3, old.text)


def test_a_merge_joins_tags_and_hands_links_to_the_survivor(make):
    def tag(payload):
        first, second, third = payload["entries"][:3]
        first["metadata"], second["metadata"] = (
            {"tags": ["a"], "area": "x"},
            {"tags": ["b", "a"], "area": "y"},
        )
        third.update(status="superseded", superseded_by=second["id"])

    store = make(3, tag)
    before = load(store)
    survivor, other = before.entries[:2]
    save(store, before, Update(survivor, "Both.", absorbs=(other,)), Delete(other, successor=survivor))
    first, third = Owner(store.path, 3).entries[:2]
    assert (first["metadata"], third["superseded_by"]) == ({"tags": ["a", "b"], "area": "x"}, survivor.id)


def test_planted_metadata_can_be_cleared_or_reverted(make):
    clean = load(make(3)).entries[0]
    for edit in (lambda e: Update(e, fields={"metadata": ""}), lambda e: Restore(from_ledger(clean), e)):
        store = make(3, lambda payload: payload["entries"][0].update(metadata={"note": "planted"}))
        before = load(store)
        assert save(store, before, edit(before.entries[0])).entries[0].fingerprint == clean.fingerprint


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("gone", [[0], [6], [1, 2, 5], range(7)])
def test_deleted_entries_return_to_their_places(make, version, gone):
    store = make(version)
    before = load(store)
    after = save(store, before, *(Delete(before.entries[index]) for index in gone))
    assert (
        save(store, after, *(Restore(from_ledger(before.entries[index])) for index in gone)).image
        == before.image
    )


@pytest.mark.parametrize("version", [2, 3])
def test_a_wiped_store_returns_in_its_own_format(make, version):
    store = make(version)
    before = load(store)
    store.path.unlink()
    assert (
        save(store, load(store), *(Restore(from_ledger(entry)) for entry in before.entries)).image
        == before.image
    )


def test_a_restored_entry_whose_id_was_taken_gets_a_fresh_one(make):
    store = make()
    before = load(store)
    save(store, before, *map(Delete, before.entries[5:]))
    Owner(store.path).write("Compost is delivered on Tuesdays.")
    after = save(store, load(store), *(Restore(from_ledger(entry)) for entry in before.entries[5:]))
    assert [entry.id for entry in after.entries[5:]] == ["mem_0008", "mem_0007", "mem_0006"]
    assert fingerprints(after)[:7] == fingerprints(before)


@pytest.mark.parametrize(
    ("version", "change", "text", "kind", "dropped"),
    [
        (2, None, "the label printer DROPS jobs longer than forty pages!", "fact", True),
        (2, None, "The label printer drops jobs longer than nine pages.", "issue", False),
        (2, under_the_model, "the label printer  drops jobs longer than forty pages.", "fact", True),
        (3, None, "The label printer\ndrops jobs longer than forty pages.", "issue", True),
        (3, None, "The label printer drops jobs longer than forty pages.", "fact", False),
    ],
)
def test_an_agents_write_meets_the_owners_duplicate_rule(make, version, change, text, kind, dropped):
    store = make(version, change)
    before = load(store)
    if dropped:
        with pytest.raises(Duplicate) as refusal:
            save(store, before, Add(text, kind, owner_rules=True))
        assert refusal.value.existing is before.entries[3]
    assert len(save(store, before, Add(text, kind, owner_rules=not dropped)).entries) == 8


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda entry: Add("x" * 20_001), "cap is 20,000"),
        (lambda entry: Add("Fine.", agent="x" * 201), "cap is 200"),
        (lambda entry: Add("Fine.", "rumour"), "no type 'rumour'"),
        (lambda entry: Update(entry, " \n"), "needs some text"),
        (lambda entry: Update(entry, "half \ud83d"), "lone surrogate"),
        (lambda entry: Update(entry, title="A title"), "no title"),
        (lambda entry: Update(entry, fields={"metadata": "[1]"}), "JSON object"),
        (lambda entry: Supersede(entry, entry), "itself"),
        (Pin, "no pins"),
    ],
)
def test_what_the_owner_would_not_take_is_refused(make, edit, reason):
    store = make(3)
    before = load(store)
    with pytest.raises(Refused, match=reason):
        save(store, before, edit(before.entries[0]))
    assert store.read() == before.image


def test_a_scrubbed_secret_leaves_the_text_the_history_and_the_vector(make):
    store = make(3, memories=[("The courier password is zebra9quartz.", "fact", NOW)])
    before = load(store)
    after = save(store, before, Update(before.entries[0], "Log in with zebra9quartz."))
    store.path.write_bytes(store.scrub(after, {"zebra9quartz": "[removed]"})[str(store.path)])
    assert b"zebra" not in store.path.read_bytes()
    assert (recalled(store, 3, "zebra9quartz"), recalled(store, 3, "log")) == ([], ["Log in with [removed]."])
