import pytest

from memtui.disk.write import differences, write_parts
from memtui.errors import Refused
from memtui.formats.mimi import MimiMarkdown
from memtui.model import Add, Delete, Pin, Restore, Update
from memtui.stores.places import Places
from tests.formats.examples.mimi import MEMORY, RULES, markdown_layout
from tests.support.stores import load, named, save, serve


@pytest.fixture
def store(home, project):
    return MimiMarkdown(markdown_layout(home, project))


def memory(store):
    return (store.path / "MEMORY.md").read_bytes().decode()


def fill(store, text):
    (store.path / "MEMORY.md").write_bytes(text.encode())
    return load(store)


def test_every_way_of_naming_the_store_gives_the_discovered_one(store, project):
    (found,) = MimiMarkdown.discover(Places.around(project))
    for path in (project, store.path, store.path / "MEMORY.md", store.path / "RULES.md"):
        assert [each.path for each in MimiMarkdown.recognise(path)] == [found.path]
    copy = store.path.rename(project / "backup")
    assert [each.path for each in MimiMarkdown.recognise(copy)] == [copy]
    (copy / "MEMORY.md").write_text("## Notes\n- Another agent's.\n")
    assert not MimiMarkdown.recognise(copy)


def test_the_agent_is_given_the_rules_and_then_the_memory(store):
    assert serve(store).text == f"## Behavioral rules\n{RULES}\n## Memory\n{MEMORY.strip()}"


def test_an_edit_keeps_the_heading_and_labels(store):
    before = load(store)
    after = save(
        store,
        before,
        Update(named(before, "Latin"), "Keyed by number.\r\n\r\nSince May.", fields={"tags": ""}),
    )
    assert named(after, "Keyed").text == "Keyed by number.\n\nSince May."
    expected = MEMORY.replace("Varieties are keyed by their Latin name.", "Keyed by number.")
    assert memory(store) == expected.replace("**tags:** data\nCommon names are only aliases.", "\nSince May.")


@pytest.mark.parametrize("text", ["One.\n## other [2026-01-01]", "One.\n**tags:** planted"])
def test_text_that_would_break_out_is_refused(store, text):
    before = load(store)
    with pytest.raises(Refused):
        save(store, before, Update(named(before, "six packets"), text))


def test_a_merge_keeps_the_labels_of_both(store):
    before = load(store)
    kept, gone = named(before, "62 mm"), named(before, "Latin")
    after = save(store, before, Update(kept, "Both.", absorbs=(gone,)), Delete(gone, successor=kept))
    assert dict(named(after, "Both.").fields) == dict(kept.fields) | dict(gone.fields)


def test_an_open_fence_does_not_hide_the_next_block(store):
    snapshot = fill(store, "cut off\n\n## a [2026-05-01]\n**summary:** One.\n```\n\n## b\n**summary:** Two.")
    blocks = [(e.title, e.text, [note.kind for note in e.advice]) for e in snapshot.entries[2:]]
    assert blocks == [(None, "cut off", ["info"]), ("a", "One.\n```", []), ("b", "Two.", ["overwritten"])]


def test_near_the_cap_the_top_is_marked_a_pin_saves_it_and_a_write_is_refused(store):
    before = fill(store, "\n".join(f"## part{n} [2026-05-01]\n**summary:** Fact {n}.\n" for n in range(67)))
    assert before.gauges[0][:2] == (200, 200)
    assert [entry.text for entry in before.entries if entry.advice] == ["Fact 0.", "Fact 1."]
    with pytest.raises(Refused, match="200"):
        save(store, before, Add("One more."))
    first = named(before, "Fact 0.")
    last = save(store, before, Pin(first)).entries[-1]
    assert (last.fingerprint, last.advice) == (first.fingerprint, ())


def test_new_blocks_and_rules_go_to_the_end_of_their_files(store):
    save(
        store,
        load(store),
        Add("Drawers are numbered.", title="shelves"),
        Add("Be brief.", "rule"),
        now=1.79e9,
    )
    assert memory(store) == MEMORY + "\n## shelves [2026-09-21]\n**summary:** Drawers are numbered.\n"
    assert (store.path / "RULES.md").read_text() == RULES + "- Be brief.\n"


def test_a_block_becomes_a_rule_unless_a_label_would_be_lost(store):
    before = load(store)
    with pytest.raises(Refused, match="files"):
        save(store, before, Update(named(before, "Latin"), type="rule"))
    assert named(save(store, before, Update(named(before, "Monday"), type="rule")), "Monday").type == "rule"
    assert "Monday" not in memory(store)


@pytest.mark.parametrize("text", [MEMORY, "\ufeff" + MEMORY.replace("\n", "\r\n"), MEMORY.rstrip()])
def test_each_entry_deleted_and_restored_gives_the_old_bytes(store, text):
    clean = [entry.fingerprint for entry in load(store).entries]
    original = fill(store, text)
    assert [entry.fingerprint for entry in original.entries] == clean
    for entry in original.entries:
        assert save(store, save(store, original, Delete(entry)), Restore(entry)).image == original.image


def test_a_wiped_store_comes_back_byte_for_byte(store):
    original = load(store)
    write_parts(differences(original.image, {}))
    assert save(store, load(store), *map(Restore, original.entries)).image == original.image


def test_the_shared_sample_has_eight_blocks(shared):
    (store,) = MimiMarkdown.recognise(shared("samples/mimi/markdown"))
    titles = [entry.title for entry in load(store).entries]
    assert (len(titles), titles.count("payments")) == (8, 2)
