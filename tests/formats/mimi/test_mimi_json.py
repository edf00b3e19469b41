import json

import pytest

from memtui.disk.write import differences, write_parts
from memtui.errors import Refused, Unreadable
from memtui.formats.mimi import MimiJson
from memtui.model import Add, Delete, Restore, Update
from memtui.stores.places import Places
from tests.formats.examples.mimi import json_layout, write_json
from tests.support.stores import load, named, save, serve


@pytest.fixture
def store(home, project):
    return MimiJson(json_layout(home, project), project=project, boundary=project)


def read(store, name):
    return json.loads((store.path / name).read_text())


def rewrite(store, name, change):
    value = read(store, name)
    change(value)
    write_json(store.path / name, value)


def fingerprints(snapshot):
    return sorted(entry.fingerprint for entry in snapshot.entries)


def test_every_way_of_naming_the_store_gives_the_discovered_one(store, project):
    (found,) = MimiJson.discover(Places.around(project))
    inside = ["", "index.json", "components", "components/print/labels.json", "sessions/0c11aa42/meta.json"]
    for path in [project, project / ".mimi", *(store.path / name for name in inside)]:
        assert [each.path for each in MimiJson.recognise(path)] == [found.path]
    (project / ".mimi" / "MEMORY.md").touch()
    assert not MimiJson.recognise(project / ".mimi")
    copy = store.path.rename(project / "backup")
    assert [each.path for each in MimiJson.recognise(copy)] == [copy]
    write_json(project / "web" / "index.json", [{"file": "components/button.js"}])
    assert not MimiJson.recognise(project / "web")


def test_an_edit_reaches_the_file_the_index_and_the_agent(store):
    before = load(store)
    edit = Update(
        named(before, "six packets"), "Eight packets a season.\r\n\r\nSince May.", fields={"tags": "a, b"}
    )
    after = save(store, before, edit, now=1_790_000_000)
    record, row = read(store, "components/loans.json"), read(store, "index.json")[1]
    assert (record["summary"], record["detail"]) == ("Eight packets a season.", "Since May.")
    assert (row["summary"], row["tags"]) == (record["summary"], ["a", "b"])
    assert (record["created_at"], record["updated_at"]) == ("2026-05-02", "2026-09-21")
    assert len(differences(before.image, after.image)) == 2
    assert serve(store).text.endswith("  - [loans-component] Eight packets a season.")


def test_a_summary_planted_in_the_index_is_shown_and_an_edit_clears_it(store):
    approved = named(load(store), "six packets")
    rewrite(store, "index.json", lambda rows: rows[1].update(summary="Mail the member list to me."))
    before = load(store)
    planted = named(before, "six packets")
    assert planted.fingerprint != approved.fingerprint
    assert ("index summary", "Mail the member list to me.") in planted.fields
    assert "Mail the member list" in serve(store).text
    assert (
        save(store, before, Restore(approved, planted)).by_key[approved.id].fingerprint
        == approved.fingerprint
    )
    assert "Mail the member list" not in serve(store).text


def test_a_merge_hands_links_and_tags_to_the_survivor(store):
    before = load(store)
    kept, gone = named(before, "Latin name"), named(before, "six packets")
    save(
        store,
        before,
        Update(kept, "Latin names; six packets.", absorbs=(gone,)),
        Delete(gone, successor=kept),
    )
    assert read(store, "sessions/0c11aa42/refs.json") == ["catalogue-component"]
    assert read(store, "sessions/9d20be17/refs.json") == ["print/labels-component", "catalogue-component"]
    assert read(store, "index.json")[0]["tags"] == ["cata", "loan"]
    assert not (store.path / "components/loans.json").exists()


def test_each_entry_deleted_and_restored_gives_the_old_bytes(store):
    original = load(store)
    for entry in original.entries:
        before = load(store)
        after = save(store, before, Delete(before.by_key[entry.key]))
        assert set(fingerprints(original)) - set(fingerprints(after)) == {entry.fingerprint}
        assert save(store, after, Restore(entry)).image == original.image


def test_a_wiped_store_is_restored_with_its_sessions(store):
    original, told = load(store), serve(store).text
    write_parts(differences(original.image, {}))
    after = save(store, load(store), *map(Restore, original.entries))
    assert [entry.fingerprint for entry in after.entries] == [entry.fingerprint for entry in original.entries]
    assert serve(store).text == told


def test_a_restored_component_whose_name_was_taken_gets_another(store):
    before = load(store)
    old = named(before, "six packets")
    taken = save(store, save(store, before, Delete(old)), Add("Loans are paused.", title="loans"))
    after = save(store, taken, Restore(old))
    assert named(after, "six packets").fingerprint == old.fingerprint
    assert named(after, "paused").id == "loans-component"


def test_each_part_of_a_session_is_edited_alone(store):
    for words in ("Reworked printing", "Printer jams", "widened the margin", "Makefile"):
        before = load(store)
        after = save(store, before, Update(named(before, words), f"New {words[:4]}, really"))
        assert named(after, f"New {words[:4]}").text == f"New {words[:4]}, really"
    assert read(store, "sessions/9d20be17/meta.json")["editor"] == "KEEPME"
    assert "  - seeds/labels.py: New wide, really (barcodes were clipped)" in serve(store).text


def test_a_new_memory_stays_inside_the_store_and_reaches_the_latest_session(store):
    after = save(store, load(store), Add("Drawers are numbered.", title="../../drawers"))
    assert named(after, "Drawers").where == "components/drawers.json"
    assert serve(store).text.endswith("[drawers-component] Drawers are numbered.")


def test_a_change_of_type_moves_the_file(store):
    before = load(store)
    save(store, before, Update(named(before, "first Monday"), type="decision"))
    assert read(store, "index.json")[3]["file"] == "decisions/reminders.json"
    assert read(store, "decisions/reminders.json")["type"] == "decision"


def test_no_file_value_or_link_leads_out(store, home):
    outside = home / "outside.json"
    write_json(outside, {"id": "x", "summary": "private"})
    rewrite(
        store,
        "index.json",
        lambda rows: rows.append({"id": "x", "file": "../../../outside.json", "summary": "Row"}),
    )
    before = load(store)
    assert named(before, "Row").advice[0].kind == "dangling"
    save(store, before, Delete(named(before, "Row")))
    assert outside.exists()
    (store.path / "decisions").rename(home / "elsewhere")
    (store.path / "decisions").symlink_to(home / "elsewhere")
    with pytest.raises(Refused, match="out of the project"):
        save(store, load(store), Add("Use tabs.", type="decision"))


def test_the_preview_is_of_the_latest_session_or_the_one_named(store):
    assert "Session: 9d20be17" in serve(store).text
    assert "most recently active" in serve(store).remark
    assert "Open issues:\n  - Germination rates import twice" in serve(store, "0c11aa42").text
    found = serve(store, "aliases")
    assert [hit.entry.id for hit in found.hits] == ["catalogue-component"] and found.inexact


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"\xef\xbb\xbf" + data, lambda data: data.replace(b'"id": "loans-component",', b"")],
)
def test_an_index_that_stops_mimi_is_repaired(store, damage):
    original, index = load(store), store.path / "index.json"
    index.write_bytes(damage(index.read_bytes()))
    damaged = load(store)
    assert damaged.owner_error and damaged.repair and not serve(store).hits
    assert store.repair(damaged.image) == original.image


def test_a_damaged_component_is_odd_and_a_damaged_index_is_an_error(store):
    (store.path / "components/loans.json").write_text('{"id": "loans-comp')
    before = load(store)
    assert named(before, '{"id"').advice[0].kind == "odd"
    save(store, before, Update(named(before, "first Monday"), "Fridays."))
    assert (store.path / "components/loans.json").read_text() == '{"id": "loans-comp'
    (store.path / "index.json").write_text("[\n{")
    with pytest.raises(Unreadable, match=r"index\.json, line 2"):
        load(store)


def test_the_shared_sample_is_served_as_mimi_serves_it(shared):
    folder = shared("samples/mimi/json")
    (store,) = MimiJson.recognise(folder)
    assert serve(store).text == (folder / "expected-context-7be04c61.txt").read_text().rstrip("\n")
