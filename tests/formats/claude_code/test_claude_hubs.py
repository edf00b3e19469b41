"""Notes that the index reaches through other notes, and faults of a folder's structure."""

import pytest

from memtui.formats.claude_code import ClaudeCode
from memtui.ledger.marks import pack
from memtui.model import Delete, Update
from tests.support.stores import load, save

FILES = {
    "MEMORY.md": "- [Backend](backend.md) — index\n- [Lost](lost.md) — gone\n",
    "backend.md": "# Backend\n\n- [Data](data/index.md)\n- [Queue](queue.md) — retries\n- [Old](old.md)\n",
    "data/index.md": "| A | B |\n|---|---|\n| [DB](db.md) | the port |\n| [Back](../backend.md) | up |\n",
    "data/db.md": "The port is 5433.\n",
    "queue.md": "Jobs are tried twice. See [the database](data/db.md).\n",
    "stray.md": "- [Strayer](strayer.md) — only a stray lists it\n",
    "strayer.md": "# Far off\n\nNothing leads here.\n",
}


@pytest.fixture
def store(home):
    for name, text in FILES.items():
        (file := home / "memory" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return ClaudeCode(home / "memory")


def advised(snapshot, kind):
    return [(entry, each) for entry in snapshot.entries for each in entry.advice if each.kind == kind]


def test_a_note_that_hubs_lead_to_is_no_orphan_and_is_described_by_its_line(store):
    snapshot = load(store)
    assert [entry.id for entry, _ in advised(snapshot, "orphan")] == ["stray.md", "strayer.md"]
    described = {
        name: snapshot.by_key[name].description for name in ("backend.md", "data/db.md", "strayer.md")
    }
    assert described == {"backend.md": "index", "data/db.md": "the port", "strayer.md": "Far off"}


def test_a_dead_link_is_pointed_at_in_the_index_and_in_a_hub(store):
    dead = [entry.text[each.start : each.end] for entry, each in advised(load(store), "dangling")]
    assert dead == ["[Old](old.md)", "[Lost](lost.md)"]


def test_deleting_a_note_takes_its_line_out_of_the_hub_and_leaves_prose_its_words(store):
    before = load(store)
    save(store, before, Delete(before.by_key["data/db.md"]))
    assert (store.path / "data/index.md").read_text() == FILES["data/index.md"].replace(
        "| [DB](db.md) | the port |\n", ""
    )
    assert (store.path / "queue.md").read_text() == "Jobs are tried twice. See the database.\n"


def test_a_hubs_line_follows_a_note_to_its_successor(store):
    before = load(store)
    save(store, before, Delete(before.by_key["queue.md"], successor=before.by_key["stray.md"]))
    assert "- [Queue](stray.md) — retries\n" in (store.path / "backend.md").read_text()


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ('---\nname: ""\ndescription: ""\n---\n', 1),
        ("---\nname: Queue\n---\nBody.\n", 1),
        ("---\nname: Queue\ndescription: Retries\nBody.\n", 1),
        ("---\ndescription: Retries\n---\nBody.\n", 0),
        ("Body.\n", 0),
    ],
)
def test_front_matter_with_no_description_gets_advice(store, text, faults):
    (store.path / "queue.md").write_text(text)
    assert len(advised(load(store), "front-matter")) == faults


def test_only_a_file_whose_bytes_changed_is_parsed_again(store):
    before = load(store)
    after = save(store, before, Update(before.by_key["queue.md"], "Jobs are tried once."))
    assert [name for name, note in after.parsed.notes.items() if note is not before.parsed.notes[name]] == [
        "queue.md"
    ]


def test_a_note_knows_its_file_and_the_line_of_its_text(store):
    (store.path / "queue.md").write_bytes(b"---\r\ndescription: Retries\r\n---\r\n\r\nBody.\r\n")
    entry = load(store).by_key["queue.md"]
    assert (entry.file, entry.line, entry.description) == (str(store.path / "queue.md"), 5, "Retries")


def test_a_hook_that_is_the_rest_of_a_sentence_gives_way_to_the_heading(store):
    (store.path / "MEMORY.md").write_text("- It is cold. See [this](strayer.md) for the way there.\n")
    assert load(store).by_key["strayer.md"].description == "Far off"


def test_a_later_reading_is_what_a_first_one_would_be(store):
    load(store)
    (store.path / "backend.md").write_text("- [Stray](stray.md) — found again\n")
    later, first = load(store), load(ClaudeCode(store.path))
    assert [(pack(entry), entry.advice) for entry in later.entries] == [
        (pack(entry), entry.advice) for entry in first.entries
    ]
