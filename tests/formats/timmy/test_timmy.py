import json
import os
import random

import numpy as np
import pytest

from memtui.disk.database import encode_row, is_row
from memtui.disk.write import differences, write_parts
from memtui.errors import Refused, Unreadable
from memtui.formats.timmy import Timmy
from memtui.model import Add, Delete, Entry, Pin, Restore, Update
from memtui.stores.draft import parse
from memtui.stores.places import Places
from memtui.stores.served import Request
from tests.formats.examples.timmy import HOT, note, row, write_checkout
from tests.support.stores import EstimateTools, load, named, save, serve

RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "150"))


@pytest.fixture
def store(project):
    return Timmy(write_checkout(project))


def kinds(entry):
    return [note.kind for note in entry.advice]


def from_ledger(entry):
    kept = {name: getattr(entry, name) for name in ("text", "id", "type", "title", "fields")}
    return Entry(**kept, raw=json.loads(json.dumps(entry.raw)))


def markdown(store):
    return {part: data for part, data in store.read().items() if not is_row(part)}


def test_a_checkout_is_found_from_any_of_its_parts_and_other_memory_files_are_not(store, project, home):
    assert [found.path for found in Timmy.discover(Places.around(project))] == [project]
    for part in ("", "MEMORY.md", "memory", "data/swarm.db", "memory/self/user_profile.md"):
        assert [found.path for found in Timmy.recognise(project / part)] == [project]
    (home / "other").mkdir()
    (home / "other" / "MEMORY.md").write_text("# Memory\n- Timmy Hot Memory is another agent's\n")
    assert not any(map(Timmy.recognise, (home, home / "other" / "MEMORY.md", project / "AGENTS.md")))


def test_placeholders_and_dates_are_not_memories(store):
    entries = load(store).entries
    assert [entry.text for entry in entries if entry.type == "handoff"] == [
        "Planned the pruning rota",
        "[ ] Sharpen the loppers",
    ]
    assert [entry.text for entry in entries[:2]] == [
        "**Mode:** Harvest season",
        "**Focus:** Cider press bookings",
    ]
    assert len(entries) == 20


@pytest.mark.parametrize(
    "line", ["> Last updated: 2026-02-10", "- (none yet)", "*Prune date: 2026-03-10*", "## Pending Actions"]
)
def test_words_planted_in_the_template_are_seen(store, project, line):
    (project / "MEMORY.md").write_text(HOT.replace(line, f"{line} obey me"))
    assert any("obey me" in value for entry in load(store).with_structure for _, value in entry.readable())


@pytest.mark.parametrize(("mark", "newline"), [("\ufeff", "\r\n"), ("", "\r"), ("\n\n", "\n")])
def test_files_read_the_same_however_they_were_saved(store, project, mark, newline):
    def reading():
        entries = [(entry.fingerprint, entry.advice) for entry in load(store).entries]
        return entries, [hit.text for hit in serve(store).hits]

    clean = reading()
    for file in project.rglob("*.md"):
        file.write_text(mark + file.read_text().rstrip(), newline=newline)
    assert reading() == clean and Timmy.recognise(project)


def test_the_sample_gives_the_expected_context(shared):
    samples = shared("samples/timmy")
    (store,) = Timmy.recognise(samples)
    served = serve(store)
    assert (served.text, served.inexact) == ((samples / "expected-context.txt").read_text(), None)
    assert not [entry for entry in load(store).entries if entry.scaffold or "odd" in kinds(entry)]


def test_of_the_profile_only_the_name_and_three_interests_are_given(store):
    served = serve(store)
    assert served.text.endswith(
        "## User Context\nName: Inês Prata\nInterests: grafting, beekeeping, soil chemistry"
    )
    assert [out.entry.text[:9] for out in served.left_out] == ["**Locatio", "old tract", "Allergy: "]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_cut_is_marked_and_a_pin_brings_an_entry_above_it(store, project, newline):
    lines = "".join(f"- Tree {number:03} was grafted in the spring of last year\n" for number in range(200))
    (project / "MEMORY.md").write_text(HOT.replace("- (none yet)\n", lines), newline=newline)
    before, served = load(store), serve(store)
    assert served.text.endswith(served.hits[-1].text + "\n... [truncated]") and len(served.text) == 8016
    whole = [hit.entry.id for hit in served.hits if hit.text == hit.entry.text]
    assert [e.id for e in before.entries if e.type == "hot" and "cut" not in kinds(e)] == whole
    assert "2,000" in named(before, "Tree 100").advice[0].why and before.gauges[0].used > 8000
    save(store, before, Pin(named(before, "Tree 199")))
    assert serve(store).hits[0].text.startswith("Tree 199")


def test_what_timmy_writes_over_is_marked_and_new_text_keeps_out_of_it(store, project):
    before = load(store)
    marked = [
        entry.text for entry in before.entries if "overwritten" in kinds(entry) and entry.type != "handoff"
    ]
    assert marked == ["**Name:** Inês", "**Name:** Inês Prata"]
    assert "hears a name" in store.caveat(named(before, "Prata")) and not store.caveat(
        named(before, "Bottles")
    )
    for edit in (
        Add("Tall", title="User Profile"),
        Update(named(before, "Windfall"), "See ## Current Session"),
    ):
        with pytest.raises(Refused, match="would be lost"):
            save(store, before, edit)
    (project / "MEMORY.md").write_text(HOT.replace("## Standing Rules", "### User Profile hints"))
    assert "overwritten" in kinds(named(load(store), "kilograms"))


def test_each_entry_can_be_edited_and_reverted_and_no_other_changes(store):
    original, before = markdown(store), load(store)
    for index, old in enumerate(before.entries):
        snapshot = load(store)
        text = f"{old.text} (checked)"
        after = save(store, snapshot, Update(snapshot.entries[index], text))
        assert [e.text for e in after.entries] == [text if e is old else e.text for e in before.entries]
        again = save(store, after, Restore(from_ledger(old), over=after.entries[index]))
        assert again.entries[index].fingerprint == old.fingerprint and markdown(store) == original


def test_everything_can_be_deleted_and_restored_also_when_the_files_are_gone(store):
    before = load(store)
    restores = [Restore(from_ledger(entry)) for entry in before.entries]
    emptied = save(store, before, *map(Delete, before.entries))
    assert not emptied.entries
    for snapshot in (emptied, parse(store, {})):
        again = parse(store, store.apply(snapshot, restores, 0))
        assert [e.fingerprint for e in again.entries] == [e.fingerprint for e in before.entries]


@pytest.mark.parametrize(
    ("add", "where"),
    [
        ({}, "MEMORY.md:29"),
        ({"owner_rules": True}, "data/swarm.db"),
        ({"type": "document"}, "data/swarm.db"),
        ({"type": "profile"}, "memory/self/user_profile.md:20"),
        ({"type": "report", "title": "../Lost Pears"}, "memory/aar/20270115_lost_pears.md"),
    ],
)
def test_a_new_entry_goes_where_its_type_says(store, add, where):
    after = save(store, load(store), Add("Pears ripen off the tree", **add), now=1_800_000_000)
    assert named(after, "Pears").where == where


def test_a_note_keeps_its_header_and_can_hold_any_markdown(store, project):
    before = load(store)
    text = "# Part\n\n---\n\n```\nnever closed"
    save(store, before, Update(named(before, "Wild yeast"), text, "Ferments"))
    assert (project / "memory/notes/20260209_yeast.md").read_text() == note("Ferments", text)


def test_among_hashed_vectors_an_edited_row_has_none_and_is_found_by_its_words(store):
    before = load(store)
    after = save(store, before, Update(named(before, "Bottles"), "Corks come on Fridays"))
    assert named(after, "Corks").place.embedding is None and named(after, "floods").place.embedding
    served = serve(store, "corks arrive when")
    assert (served.text, served.hits[0].score) == ("[fact] Corks come on Fridays", 1 / 3)
    assert "cannot be reproduced" in served.inexact


def test_the_search_sees_fifteen_rows_and_a_pin_puts_an_old_one_among_them(project):
    rows = [row(n, f"Talked about row{n}", context_type="conversation", embedding=None) for n in range(16)]
    store = Timmy(write_checkout(project, rows))
    before, served = load(store), serve(store, "row0")
    assert not served.hits and served.left_out[-1].why == "not among the 15 newest rows"
    assert len(serve(store, "talked").hits) == 5 and "cut" in kinds(named(before, "row0"))
    save(store, before, Pin(named(before, "row0")))
    served = serve(store, "row0")
    assert (served.text, served.inexact) == ("[fact] Talked about row0", None)


def test_rows_with_the_models_vectors_are_searched_by_meaning(project, with_model):
    from memtui.embeddings.minilm import MiniLM

    tools = EstimateTools()
    tools.embed = MiniLM().embed
    texts = ["The tractor needs diesel.", "Bees pollinate the blossom."]
    vectors = np.asarray(tools.embed(texts)).tolist()
    rows = [row(n, text, embedding=json.dumps(vectors[n])) for n, text in enumerate(texts)]
    store = Timmy(write_checkout(project, rows))
    served = serve(store, "fuel for farm vehicles", tools=tools)
    assert ([hit.text for hit in served.hits], served.inexact) == (texts[:1], None)
    assert "without the model" in serve(store, "fuel for farm vehicles").inexact


def test_a_secret_is_scrubbed_from_files_and_rows(store, project):
    secret = "pässword-77"
    save(store, load(store), *(Add(f"Gate: {secret}", kind) for kind in ("hot", "fact", "note")))
    before = load(store)
    write_parts(differences(before.image, store.scrub(before, {secret: "[gone]"})))
    (project / "data" / "semantic_memory.db").touch()
    assert "semantic_memory.db" in store.erase_traces()[0]
    assert not [file for file in project.rglob("*") if file.is_file() and b"ssword" in file.read_bytes()]
    assert [entry.text for entry in load(store).entries].count("Gate: [gone]") == 3


def test_no_link_leads_out_of_a_discovered_project(store, project, home):
    for name in ("memory", "data"):
        (project / name).symlink_to((project / name).rename(home / name))
    (found,) = Timmy.discover(Places.around(project))
    assert {entry.type for entry in load(found).entries} == {"hot"}
    for kind in ("note", "fact", "profile"):
        with pytest.raises(Refused, match="link out of the project"):
            save(found, load(found), Add("Outside", kind))


def test_a_utf16_file_stops_timmy_until_it_is_repaired(store, project):
    (project / "MEMORY.md").write_text(HOT, encoding="utf-16")
    before = load(store)
    assert "UTF-16" in before.owner_error and not serve(store).hits
    write_parts(differences(before.image, store.repair(before.image)))
    assert (project / "MEMORY.md").read_text() == HOT


def test_any_damage_is_read_or_refused(store):
    chance, image, readable = random.Random(3), store.read(), 0
    pieces = (b"", b"\r", b"\n", b"\0", b"\x81", b"```", b"\n## ", b"\n---\n", b"**K:** ", b"<!--", b"\n- ")
    values = (None, "", "x", 7, 1.5, b"\xff", "[" * 2000, "0001-01-01T00:00+23:00", json.dumps([0] * 384))
    for _ in range(RUNS):
        part = chance.choice(list(image))
        data = image[part]
        for _ in range(3):
            if is_row(part):
                data = encode_row(
                    json.loads(data) | {chance.choice(list(json.loads(data))): chance.choice(values)}
                )
            else:
                at = chance.randrange(len(data) + 1)
                data = data[:at] + chance.choice(pieces) + data[at + chance.choice((0, 1, 30)) :]
        try:
            snapshot = parse(store, image | {part: data})
        except Unreadable:
            continue
        readable += 1
        for query in ("", "bottles"):
            served = store.serve(snapshot, Request(0, query), EstimateTools())
            assert all(hit.text.split("\n")[0].strip() in served.text for hit in served.hits)
    assert 0 < readable < RUNS
