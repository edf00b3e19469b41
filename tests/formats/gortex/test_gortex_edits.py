"""What holds for both of gortex's files."""

import gzip
import json

import pytest

from memtui.disk.write import differences, write_parts
from memtui.errors import Refused
from memtui.formats.gortex import GortexDatabase, GortexGob, records
from memtui.formats.gortex import edit as gortex_edit
from memtui.model import Add, Delete, Entry, Pin, Restore, Supersede, Update
from memtui.stores.places import Places
from tests.formats.examples.gortex import KEY, MEMORIES, memory, write_database, write_gob
from tests.support.gortex_stand_in import running_daemon
from tests.support.stores import load, named, save, serve


@pytest.fixture(params=["database", "gob"])
def make(request, home):
    def build(memories=MEMORIES):
        if request.param == "gob":
            return GortexGob(write_gob(home / ".gortex" / "memories" / KEY / "memories.gob.gz", memories))
        return GortexDatabase(write_database(home / ".gortex" / "sidecar.sqlite", memories))

    return build


def edit(store, words, **changes):
    before = load(store)
    entry = named(before, words)
    return save(store, before, Update(entry, **changes)).by_key[entry.key]


def from_ledger(entry):
    kept = {name: getattr(entry, name) for name in ("text", "id", "type", "title", "fields")}
    return Entry(**kept, raw=json.loads(json.dumps(entry.raw)))


def content(store):
    return gzip.decompress(store.path.read_bytes()) if isinstance(store, GortexGob) else store.read()


def test_it_is_found_and_recognised_under_one_path(make, home):
    store = make()
    assert [found.path for found in store.discover(Places.around(home))] == [store.path]
    for given in (store.path, store.path.parent, home / ".gortex"):
        assert [found.path for found in store.recognise(given)] == [store.path]
    assert not store.recognise(home)
    renamed = store.path.rename(home / "backup.bin")
    assert [found.path for found in store.recognise(renamed)] == [renamed]


def test_only_an_absolute_xdg_folder_counts(home, monkeypatch):
    path = write_database(home / "data" / "gortex" / "memories" / "sidecar.sqlite")
    monkeypatch.setenv("XDG_DATA_HOME", "data")
    assert not GortexDatabase.discover(Places.around(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    (store,) = GortexDatabase.discover(Places.around(home))
    assert (store.path, store.label) == (path, "gortex (global)")


def test_every_field_can_be_edited(make):
    fields = {
        "importance": "5",
        "confidence": "0.7",
        "tags": " Scale, USB,usb",
        "symbols": '["a.go::F[K, V]"]',
    }
    entry = edit(make(), "scale driver", text="Tare\r\nfirst.", title="Tare", type="gotcha", fields=fields)
    assert (entry.text, entry.title, entry.type) == ("Tare\nfirst.", "Tare", "gotcha")
    assert dict(entry.fields).items() >= {**fields, "tags": "scale, usb", "files": "scale/read.go"}.items()
    assert entry.updated > entry.created
    assert "KEEPME" in json.dumps(entry.raw)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"fields": {"importance": "6"}}, "1 to 5"),
        ({"fields": {"confidence": "nan"}}, "0 to 1"),
        ({"fields": {"confidence": "80%"}}, "0 to 1"),
        ({"fields": {"tags": '["a", 1]'}}, "JSON list"),
        ({"fields": {"workspace": "other"}}, "cannot be set"),
        ({"type": "rumour"}, "no kind"),
        ({"text": " "}, "needs a text"),
        ({"text": "half \udc80"}, "U\\+DC80"),
    ],
)
def test_a_bad_value_is_refused(make, changes, reason):
    with pytest.raises(Refused, match=reason):
        edit(make(), "Pickers", **changes)


def test_a_pinned_memory_is_surfaced_for_any_task(make):
    store = make()
    before = load(store)
    assert not serve(store, "invoices").hits
    after = save(store, before, Pin(named(before, "Pickers")))
    assert [(hit.entry.id, hit.score) for hit in serve(store, "invoices").hits] == [(MEMORIES[2]["id"], 2.7)]
    save(store, after, Pin(named(after, "Pickers"), on=False))
    assert not serve(store, "invoices").hits


def test_a_successor_takes_the_old_scope_and_anchors_and_is_served_instead(make):
    store = make([*MEMORIES, memory(9, "Elsewhere.", workspace_id="vineyard")])
    before = load(store)
    added = save(store, before, Add("Warnings go out by push.", beside=named(before, "Frost")))
    after = save(store, added, Supersede(named(added, "Frost"), named(added, "push")))
    served = serve(store, "`alert/frost.go::Warn`")
    assert [hit.text for hit in served.hits] == ["Warnings go out by push."]
    assert [(out.entry.text[:5], out.why) for out in served.left_out] == [("Frost", "superseded")]
    assert named(after, "push").where == named(after, "Frost").where
    with pytest.raises(Refused, match="hides"):
        save(store, after, Supersede(named(after, "Crates"), named(after, "Frost")))
    save(store, after, Supersede(named(after, "push"), named(after, "Frost")))
    assert [hit.text[:5] for hit in serve(store, "alert/frost.go::Warn").hits] == ["Frost"]


def test_a_merge_unites_tags_and_anchors_and_hands_over_links(make):
    store = make([*MEMORIES, memory(7, "An older note.", superseded_by=MEMORIES[1]["id"])])
    before = load(store)
    keep, other = named(before, "Cold room"), named(before, "scale driver")
    after = save(store, before, Update(keep, "Both.", absorbs=(other,)), Delete(other, successor=keep))
    assert {("tags", "sensors, scale"), ("files", "scale/read.go")} <= set(named(after, "Both").fields)
    assert named(after, "older").superseded_by == keep.id
    after = save(store, after, Delete(named(after, "Both")))
    assert "dangling" in [note.kind for note in named(after, "older").advice]


@pytest.mark.parametrize("which", [slice(None), slice(1, None, 2)])
def test_deleted_memories_come_back_exactly(make, which):
    store = make()
    original, before = content(store), load(store)
    emptied = save(store, before, *map(Delete, before.entries[which]))
    save(store, emptied, *(Restore(from_ledger(entry)) for entry in before.entries[which]))
    assert content(store) == original


def test_an_old_version_comes_back_in_place_or_under_a_fresh_id(make):
    store = make()
    old = named(load(store), "Crates")
    edit(store, "Crates", text="Rewritten.", fields={"tags": "x"})
    changed = load(store)
    both = save(store, changed, Restore(from_ledger(old)))
    assert named(both, "Crates").fingerprint == old.fingerprint and named(both, "Crates").id != old.id
    reverted = save(store, both, Restore(from_ledger(old), over=named(both, "Rewritten")))
    assert reverted.by_key[old.key].fingerprint == old.fingerprint


def test_a_first_memory_goes_under_the_key_that_gortex_started_with(make):
    store = make([])
    (entry,) = save(store, load(store), Add("The first.")).entries
    assert (entry.type, entry.born) == ("reference", KEY if isinstance(store, GortexDatabase) else "")


def test_the_cap_is_shown_and_never_passed(make, monkeypatch):
    for module in (records, gortex_edit):
        monkeypatch.setattr(module, "CAP", 6)

    def next_to_go(snapshot):
        return [e.text[:7] for e in snapshot.entries if any(note.kind == "evicted-next" for note in e.advice)]

    store = make()
    before = load(store)
    assert before.gauges[0][:2] == (6, 6) and next_to_go(before) == ["Variety"]
    with pytest.raises(Refused, match="keeps 6 memories"):
        save(store, before, Add("One too many."))
    assert next_to_go(save(store, before, Pin(named(before, "Variety")))) == ["Crates "]


def test_a_bad_value_that_stops_gortex_is_shown_and_repaired(make):
    store = make([*MEMORIES, memory(7, "Crates with a bad date.", last_accessed="ab")])
    before = load(store)
    assert "loads no memory" in before.owner_error and not serve(store, "crates").hits
    assert named(before, "bad date").advice[0].kind == "odd"
    assert edit(store, "Pickers", text="Still editable.").text == "Still editable."
    image = store.read()
    write_parts(differences(image, store.repair(image)))
    assert not load(store).owner_error and len(serve(store, "crates").hits) == 2


def test_one_id_under_two_keys_is_two_memories_and_one_bad_key_spares_the_other(home):
    twin = memory(1, "Crates, elsewhere.", repo_key="ffffffffffff_latest", importance="high")
    store = GortexDatabase(write_database(home / "sidecar.sqlite", [*MEMORIES, twin]))
    before = load(store)
    assert "ffffffffffff_latest" in before.owner_error and len(serve(store, "crates").hits) == 1
    after = save(store, before, Delete(named(before, "weighed")))
    assert named(after, "elsewhere").key == named(before, "elsewhere").key


def test_a_secret_is_scrubbed_from_every_place(make):
    secret = "hunter&<2>-Ü"
    store = make([*MEMORIES, memory(7, f"Use {secret}.", title=secret, file_paths=[secret], source=secret)])
    backup = store.path.parent / ("" if isinstance(store, GortexGob) else KEY) / "memories.gob.gz.bak"
    write_gob(backup)
    edit(store, "Use", fields={"symbols": secret})
    before = load(store)
    write_parts(differences(before.image, store.scrub(before, {secret: "[gone]"})))
    (left,) = store.erase_traces()
    assert left.startswith(str(backup)) and named(load(store), "Use").text == "Use [gone]."
    assert b"hunter" not in (content(store) if isinstance(store, GortexGob) else store.path.read_bytes())


def test_a_running_daemon_is_a_hazard_and_a_stale_pid_file_is_not(make, home, monkeypatch):
    store, pid_file = make(), home / ".gortex" / "cache" / "daemon.pid"
    with running_daemon(home):
        assert "gortex daemon stop" in store.hazard()
        pid = pid_file.rename(home / "other.pid").read_text()
        assert store.hazard() is None
        monkeypatch.setenv("GORTEX_DAEMON_PIDFILE", str(home / "other.pid"))
        assert pid in store.hazard()
    for stale in (pid, "", "0", "-1", "9" * 30, "soon"):
        pid_file.write_text(stale)
        assert store.hazard() is None
