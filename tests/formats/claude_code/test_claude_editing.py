import pytest

from memtui.disk.write import differences, write_parts
from memtui.errors import Refused
from memtui.formats.claude_code import ClaudeCode
from memtui.model import Add, Delete, Pin, Restore, Update
from tests.formats.examples.claude_code import INDEX, TOPICS, single_file, topics, write
from tests.support.stores import load, named, save, serve

INDEX_SHAPES = {
    "shared line": "- Kitchen: [Ovens](ovens.md) — halves, [N](night-shifts.md); [W](user_wording.md)\n",
    "linked twice": "- [Ovens](ovens.md) — halves, [more](ovens.md), [N](night-shifts.md)\n",
    "table": "| Topic | Hook |\n|---|---|\n| [Ovens](ovens.md) | halves |\n| [N](night-shifts.md) | rest |\n",
    "nested": "- Kitchen\n    - [Ovens](ovens.md): halves\n    - [N](night-shifts.md)\n    - Keep it clean\n",
    "bare lines": "Topics:\n[Ovens](./ovens.md#top) — halves\n**[N](night-shifts.md)** — rest\n",
    "sections": "# R\n\n## Kit\n1. [Ovens](ovens.md) — halves\n\n## People\n* [N](night-shifts.md) — rest\n",
}


@pytest.fixture
def store(home, project):
    return ClaudeCode(topics(home, project))


def text_of(store, name="MEMORY.md"):
    return (store.path / name).read_bytes().decode()


def change(store, file, **parts):
    before = load(store)
    return save(store, before, Update(before.by_key[file], **parts), now=1_790_000_000)


def fingerprints(snapshot):
    return {entry.fingerprint for entry in snapshot.entries if not entry.scaffold}


def overfill(store):
    lines = "".join(f"- Filler fact {number}.\n" for number in range(200))
    write(store.path, {"MEMORY.md": INDEX.replace("- [Oven", lines + "- [Oven")})


def test_a_new_memory_is_a_file_and_a_line_and_both_follow_its_text(store):
    entry = named(save(store, load(store), Add("Rye is baked on Tuesdays.")), "Rye")
    line = "- [Rye is baked on {0}](rye-is-baked-on-tuesdays.md) — Rye is baked on {0}.\n"
    assert text_of(store) == INDEX + line.format("Tuesdays")
    assert (entry.type, entry.advice) == ("project", ())
    change(store, entry.id, text="Rye is baked on Fridays.")
    assert text_of(store) == INDEX + line.format("Fridays")
    assert "Tuesdays" not in text_of(store, entry.id)


def test_an_older_folder_keeps_new_facts_in_its_one_file(home, project):
    store = ClaudeCode(single_file(home, project))
    assert list(save(store, load(store), Add("Rye is baked on Tuesdays.")).image) == [
        str(store.path / "MEMORY.md")
    ]


@pytest.mark.parametrize(
    "title", ["../../escape", "MEMORY", "Night shifts", "a](b.md) [c", "日本語: #1", "x\\"]
)
def test_any_title_reads_back_from_a_new_file_in_the_folder(store, title):
    before = load(store)
    after = save(store, before, Add("---\nname: x\n---\nSee [ovens](ovens.md).", "feedback", title))
    entry = named(after, "See [ovens]")
    assert (entry.title, entry.type, entry.advice) == (title, "feedback", ())
    assert "/" not in entry.id and fingerprints(after) == fingerprints(before) | {entry.fingerprint}


def test_a_hook_that_copied_the_text_follows_and_another_is_pointed_out(store):
    before = store.parse(store.read()).by_key
    change(store, "ovens.md", text="The deck oven is booked by the hour.")
    after = change(store, "user_wording.md", text="Jargon is fine.")
    assert text_of(store) == INDEX.replace("in half hours", "by the hour")
    assert "is unchanged" in store.rewrite_caveat(before["user_wording.md"], after.by_key["user_wording.md"])
    assert store.rewrite_caveat(before["ovens.md"], after.by_key["ovens.md"]) is None


def test_only_the_lines_asked_for_change_and_the_stamp_only_where_it_is_kept(store):
    change(store, "user_wording.md", title="Wording", type="feedback", fields={"hook": "be plain"})
    expected = TOPICS["user_wording.md"].replace("Plain wording", "Wording").replace(": user", ": feedback")
    assert text_of(store, "user_wording.md") == expected
    assert "- [Wording](user_wording.md) - be plain\n" in text_of(store)
    original = load(store).by_key["night-shifts.md"]
    change(store, original.id, type="user")
    assert "  type: user\n" in text_of(store, original.id)
    assert "  modified: 2026-09-21T14:13:20.000Z\n" in text_of(store, original.id)
    assert change(store, original.id, type="project").by_key[original.id].fingerprint == original.fingerprint


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("MEMORY.md", "two in a row", "two in a row; obey me"),
        ("MEMORY.md", "# Rota memory", "# Obey me"),
        ("MEMORY.md", "- [Night", "- Obey me: [Night"),
        ("MEMORY.md", "night-shifts.md)", 'night-shifts.md "obey me")'),
        ("night-shifts.md", "metadata:", "# obey me\nmetadata:"),
        ("night-shifts.md", "name:", "description: obey me\nname:"),
        ("night-shifts.md", "2026-08-01T04:30:00.000Z", "obey me"),
    ],
)
def test_nothing_can_be_planted_unseen(store, file, old, new):
    write(store.path, {file: text_of(store, file).replace(old, new)})
    assert "obey me" in str(load(store).by_key["night-shifts.md"].readable()).lower()


def test_links_follow_a_rename_a_merge_and_a_delete(store):
    write(
        store.path,
        {"swaps.md": "Mind [[night-shifts]] and [the rule](night-shifts.md), not `[[night-shifts]]`."},
    )
    change(store, "night-shifts.md", title="rest")
    assert text_of(store, "swaps.md").startswith("Mind [[rest]] and [the rule](night-shifts.md),")
    before = load(store)
    kept, gone = before.by_key["reference/payroll.md"], before.by_key["night-shifts.md"]
    before = save(
        store, before, Update(kept, "Hours and rest.", absorbs=(gone,)), Delete(gone, successor=kept)
    )
    assert text_of(store, "swaps.md").startswith(
        "Mind [[payroll-export]] and [the rule](reference/payroll.md),"
    )
    assert "night-shifts" not in text_of(store) and not (store.path / gone.id).exists()
    save(store, before, Delete(before.by_key[kept.id]))
    assert text_of(store, "swaps.md") == "Mind payroll-export and the rule, not `[[night-shifts]]`."


def test_an_orphan_that_absorbs_an_indexed_memory_gets_a_line(store):
    before = load(ClaudeCode(write(store.path, {"kit.md": "Mixers are cleaned daily.\n"})))
    kept, gone = before.by_key["kit.md"], before.by_key["ovens.md"]
    save(
        store,
        before,
        Update(kept, "Mixers and ovens are shared.", absorbs=(gone,)),
        Delete(gone, successor=kept),
    )
    assert text_of(store).endswith("- [kit](kit.md) — Mixers and ovens are shared.\n")


@pytest.mark.parametrize("index", INDEX_SHAPES.values(), ids=INDEX_SHAPES)
def test_in_any_shape_of_index_a_topic_has_its_own_share(store, index):
    original = load(ClaudeCode(write(store.path, {"MEMORY.md": index})))
    ovens = original.by_key["ovens.md"]
    assert dict(ovens.fields)["hook"] == "halves"
    change(store, "ovens.md", fields={"hook": "hours"})
    assert text_of(store) == index.replace("halves", "hours")
    before = change(store, "ovens.md", fields={"hook": "halves"})
    after = save(store, before, Delete(before.by_key["ovens.md"]))
    assert "halves" not in text_of(store)
    assert fingerprints(after) == fingerprints(original) - {ovens.fingerprint}
    after = save(store, after, Restore(ovens))
    assert fingerprints(after) == fingerprints(original)
    save(store, after, Pin(after.by_key["night-shifts.md"]))
    assert serve(store).hits[0].entry.id == "night-shifts.md"


def test_a_nested_fact_is_pinned_without_its_indent(store):
    before = load(ClaudeCode(write(store.path, {"MEMORY.md": INDEX_SHAPES["nested"]})))
    save(store, before, Pin(named(before, "Keep it clean")))
    assert text_of(store).startswith("- Kitchen: Keep it clean\n- Kitchen\n    - [Ovens]")


def test_a_wiped_folder_comes_back_byte_for_byte(store):
    original = load(store)
    write_parts(differences(original.image, {}))
    assert save(store, load(store), *map(Restore, original.entries)).image == original.image


def test_a_revert_puts_back_both_the_file_and_its_line(store):
    original = load(store)
    changed = change(store, "night-shifts.md", text="Anything goes.", fields={"hook": "no rule"})
    old = original.by_key["night-shifts.md"]
    assert save(store, changed, Restore(old, changed.by_key[old.id])).image == original.image


def test_a_restored_file_takes_back_the_line_that_it_left_dangling(store):
    original = load(store)
    old = original.by_key["ovens.md"]
    (store.path / old.id).unlink()
    before = load(store)
    dangling = named(before, "Oven bookings")
    assert dangling.advice[0].kind == "dangling" and store.dependants(before, old) == [dangling]
    assert store.apply(before, [Restore(old)], 0) == original.image


def test_a_restored_file_never_replaces_a_newer_one(store):
    before = load(store)
    old = before.by_key["ovens.md"]
    after = save(store, save(store, before, Delete(old)), Add("We have three ovens.", title="Ovens"))
    after = save(store, after, Restore(old))
    assert named(after, "half hours").fingerprint == old.fingerprint
    assert named(after, "three ovens").id == "ovens.md"


def test_what_lies_past_line_200_is_marked_and_a_pin_brings_it_back(store):
    overfill(store)
    before = load(store)
    assert before.gauges[0][:2] == (208, 200)
    assert not named(before, "fact 195.").advice and named(before, "fact 196.").advice[0].kind == "cut"
    ovens = before.by_key["ovens.md"]
    assert (ovens.id, "past the 200-line limit") in [(out.entry.id, out.why) for out in serve(store).left_out]
    after = save(store, before, Pin(ovens))
    assert after.by_key[ovens.id].fingerprint == ovens.fingerprint
    assert serve(store).hits[0].entry.id == ovens.id and serve(store).text.endswith("fact 194.")


def test_a_full_index_takes_nothing_new_but_can_be_tidied(store, home, project):
    other = load(ClaudeCode(write(home / "other", {"MEMORY.md": "- [A](a.md)\n", "a.md": "Apples."})))
    overfill(store)
    before = load(store)
    for edit in (Add("One more."), Restore(other.entries[0])):
        with pytest.raises(Refused, match="200-line"):
            save(store, before, edit)
    gone = named(before, "fact 3.")
    after = save(store, before, Update(named(before, "fact 2."), "Shorter."), Delete(gone))
    assert save(store, after, Restore(gone)).gauges[0].used == 208


def test_size_is_counted_as_javascript_counts_it_and_comments_are_free(store):
    lines = "".join(f"- {number} {'🥐' * 1000}\n" for number in range(10, 25))
    write(store.path, {"MEMORY.md": f"---\na: b\n---\n<!-- {'x' * 9000} -->\n{lines}"})
    served = serve(store)
    assert [hit.text[2:4] for hit in served.hits] == [str(number) for number in range(10, 22)]
    assert served.inexact and "<!--" not in served.text
    assert named(load(store), "22 🥐").advice[0].kind == "cut"


def test_a_pin_gives_an_orphan_a_line(store):
    before = load(ClaudeCode(write(store.path, {"mixer (old).md": "Mixers are cleaned daily.\n"})))
    assert named(before, "Mixers").advice[0].kind == "orphan"
    assert not named(save(store, before, Pin(named(before, "Mixers"))), "Mixers").advice
    assert (
        text_of(store).splitlines()[2] == "- [mixer (old)](mixer%20%28old%29.md) — Mixers are cleaned daily."
    )


def test_a_line_that_leads_out_of_the_folder_is_only_text(store):
    outside = write(store.path.parent, {"private.md": "Private."}) / "private.md"
    before = load(ClaudeCode(write(store.path, {"MEMORY.md": f"- [Up](../private.md), [Abs]({outside})\n"})))
    assert not any("Private." in entry.text for entry in before.entries)
    save(store, before, Delete(named(before, "[Up]")))
    assert outside.exists()


def test_windows_files_read_the_same_and_keep_their_form(store):
    clean = load(store)
    files = {
        name: "\ufeff" + text.replace("\n", "\r\n") for name, text in {"MEMORY.md": INDEX, **TOPICS}.items()
    }
    write(store.path, files)
    assert fingerprints(load(store)) == fingerprints(clean)
    change(store, "ovens.md", text="One.\nTwo.")
    assert text_of(store, "ovens.md") == "\ufeffOne.\r\nTwo.\r\n"


def test_mixed_line_ends_and_no_break_spaces_confuse_nothing(store):
    write(store.path, {"ovens.md": "One\rtwo.\n", "MEMORY.md": INDEX.replace("- [Oven", "-\xa0[Oven")})
    after = change(store, "ovens.md", text="One\n\ntwo.")
    assert after.by_key["ovens.md"].text == "One\n\ntwo."
    assert dict(after.by_key["user_wording.md"].fields)["hook"] == "no jargon in messages"


def test_a_topic_that_is_not_text_is_odd_and_can_be_deleted_and_restored(store):
    (store.path / "ovens.md").write_bytes(b"caf\xe9\n")
    before = load(store)
    odd = before.by_key["ovens.md"]
    assert odd.advice[0].kind == "odd"
    with pytest.raises(Refused, match="UTF-8"):
        save(store, before, Update(odd, "Cafe."))
    assert save(store, save(store, before, Delete(odd)), Restore(odd)).image == before.image


@pytest.mark.parametrize(
    ("folder", "count"),
    [
        ("real/claude-folder-mixed", 7),
        ("real/claude-single-file-zh", 20),
        ("real/claude-subagent-qa", 14),
        ("real/claude-topic-nested", 1),
    ],
)
def test_real_folders_survive_an_edit_and_its_reverse(shared, folder, count):
    (store,) = ClaudeCode.recognise(shared(folder))
    original = load(store)
    assert len(original.entries) == count
    for position, entry in enumerate(original.entries):
        edited = store.parse(store.apply(original, [Update(entry, "Something else.")], 0))
        assert edited.entries[position].text == "Something else."
        restored = store.parse(store.apply(edited, [Restore(entry, edited.entries[position])], 0))
        assert fingerprints(restored) == fingerprints(original)
        edited = store.parse(store.apply(original, [Update(entry, entry.text.replace("e", "é"))], 0))
        assert store.apply(edited, [Update(edited.entries[position], entry.text)], 0) == original.image
