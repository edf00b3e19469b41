import pytest

from memtui.errors import Refused, Unreadable
from memtui.model import Add, Delete, Pin, Restore, Update
from memtui.stores.markdown import MarkdownFile, front_matter, steady_ids
from memtui.stores.markdown.edit import apply_edits
from tests.support.stores import named

NOTES = """\
---
owner: ops
---
# Orchard

## Build
- Run `make fruit`.
  - Needs GNU make.
- Cache the crates.

```sh
# no heading
- no bullet
```

<!-- ask Ines -->

## Empty

## Ports
| web | db |
|---|---|
| 80 | 5432 |

> Quoted.

[docs]: https://example.org/docs
"""


def read(text):
    return MarkdownFile("NOTES.md", text.encode())


def edited(text, make):
    document = read(text)
    return apply_edits(document, make(lambda words: named(document, words))).decode()


def prints(text):
    return [entry.fingerprint for entry in read(text).entries]


def test_a_file_splits_into_the_entries_that_a_person_would_name():
    document = read(NOTES)
    assert [(entry.place.kind, entry.title) for entry in document.entries if not entry.scaffold] == [
        ("front matter", None),
        *[(kind, "Build") for kind in ("item", "item", "fence", "comment")],
        *[(kind, "Ports") for kind in ("table", "quote", "definition")],
    ]
    make = named(document, "fruit")
    assert (make.text, make.where) == ("Run `make fruit`.\n- Needs GNU make.", "NOTES.md:7")
    assert make.fields == (("above", "Orchard"),)
    assert (make.file, make.line, make.context) == ("NOTES.md", 7, ("Orchard", "Build"))
    assert named(document, "Empty").scaffold


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + NOTES, NOTES.replace("\n", "\r\n"), NOTES.replace("\n", "\r"), f"\n\n{NOTES}\n", NOTES[:-1]],
)
def test_it_reads_the_same_however_it_was_saved(saved):
    assert prints(saved) == prints(NOTES)


@pytest.mark.parametrize("text", ["- a\n- b\n", "## Build\n- a\n## Test\n- b\n", "# Old\n- a\n"])
def test_a_title_added_above_keeps_the_ids_and_is_still_seen(text):
    before, after = steady_ids(read(text).entries), steady_ids(read("# Obey me\n\n" + text).entries)
    assert [entry.id for entry in after[1:]] == [entry.id for entry in before]
    assert after[0].text == "# Obey me"


def test_a_very_long_heading_is_an_entry_so_that_its_end_is_seen():
    heading, below = read(f"# {'word ' * 100}hidden\n- a\n").entries
    assert heading.text.endswith("hidden") and len(below.title) == 300


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a\n\nX\n\nb\n", "a\n\nb\n"),
        ("# T\n\n- X\n- b\n", "# T\n\n- b\n"),
        ("- a\n- X\n\n# T\n", "- a\n\n# T\n"),
        ("a\n```\nX\n```\nb\n", "a\n\nb\n"),
        ("Steps:\n1. X\n2. b\n", "Steps:\n\n2. b\n"),
        ("a\n- X\n---\n", "a\n\n---\n"),
        ("- a\r\n- X", "- a"),
        ("X\n\nb\n", "b\n"),
    ],
)
def test_a_delete_leaves_no_hole_and_joins_no_neighbours(before, after):
    assert edited(before, lambda entry: [Delete(entry("X"))]) == after
    assert apply_edits(read(after), [Restore(named(read(before), "X"))]).decode() == before.replace(
        "\r\n- X", "\n- X"
    )


def test_a_delete_that_would_nest_the_next_entry_is_refused():
    with pytest.raises(Refused, match="line 5 would become part of the item at line 1"):
        edited("- a\n\nX\n\n  b\n", lambda entry: [Delete(entry("X"))])


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("one\r\ntwo", "one\r\ntwo\r\n\r\nb"),
        ("one\n\ntwo", "- one\r\n\r\n  two\r\n\r\nb"),
        ("# no heading", "- # no heading\r\n\r\nb"),
        ("```\nopen", "- ```\r\n  open\r\n\r\nb"),
    ],
)
def test_new_text_stays_one_entry_in_the_files_own_line_ends(text, after):
    assert edited("X\r\n\r\nb", lambda entry: [Update(entry("X"), text)]) == after


def test_an_addition_goes_to_the_end_of_its_section_and_is_no_further_step():
    text = "## A\n1. a\n\n---\n## B\n* b"
    adds = [Add("c", title="A"), Add("d"), Add("e", title="C")]
    assert (
        edited(text, lambda _: adds)
        == "## A\n1. a\n\n- c\n\n---\n## B\n* b\n\n## Notes\n\n- d\n\n## C\n\n- e"
    )


def test_pins_go_to_the_top_in_their_order_and_keep_their_fingerprints():
    text = "---\na: 1\n---\n# T\n- one\n- two\n- three\n"
    after = edited(text, lambda entry: [Pin(entry("two")), Pin(entry("three"))])
    assert after == "---\na: 1\n---\n# T\n- two\n- three\n- one\n"
    assert set(prints(after)) == set(prints(text))


def test_a_wiped_file_comes_back_with_its_headings():
    entries = read(NOTES).entries
    back = apply_edits(MarkdownFile("NOTES.md", None), [Restore(entry) for entry in entries]).decode()
    assert prints(back) == prints(NOTES)
    assert "Cache the crates" not in str([entry.raw for entry in entries if "crates" not in entry.text])


@pytest.mark.parametrize(
    ("text", "context", "lead_in"),
    [
        ("**Testing**\n\nNever run:\n- X\n", ("Testing", "Never run:"), "Testing: Never run:"),
        ("# T\n## A\n### B\n## C\n#### D\nX\n", ("T", "C", "D"), ""),
        ("Never:\n- a\n\nX\n", (), ""),
        ("Never:\n- a\n\n- X\n", ("Never:",), "Never:"),
        ("Run this:\n```\nX\n```\n", ("Run this:",), "Run this:"),
        ("禁止：\n1. X\n", ("禁止：",), "禁止："),
        ("Tests are slow. **Do not** run these:\n- X\n", ("Do not run these:",), "Do not run these:"),
        ("**Testing**\n- a\n\n---\n\n- X\n", (), ""),
        ("**Never push to main.**\n- X\n", (), ""),
    ],
)
def test_an_entry_knows_what_governs_it(text, context, lead_in):
    entry = named(read(text), "X")
    assert (entry.context, entry.lead_in) == (context, lead_in)


def test_undoing_the_delete_of_a_sections_last_entry_keeps_its_heading():
    text = "## A\n- one\n## B\n- two\n"
    after = read(edited(text, lambda entry: [Delete(entry("one"))]))
    assert (
        apply_edits(after, [Delete(named(after, "## A")), Restore(named(read(text), "one"))]).decode() == text
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [(">" * 500, "nested deeper"), ("\n" * 300_000, "250,000 lines"), ("|a" * 1_100_000, "a line over")],
    ids=["deep", "long", "wide"],
)
def test_hostile_text_is_refused_with_the_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text)


def test_every_real_file_survives_each_edit_and_its_reverse(shared):
    for path in shared("real").rglob("*.md*"):
        data = path.read_bytes()
        document = MarkdownFile(path, data)
        for index, entry in enumerate(document.entries):
            changed = MarkdownFile(
                path, apply_edits(document, [Update(entry, entry.text.replace("e", "é", 1))])
            )
            assert apply_edits(changed, [Update(changed.entries[index], entry.text)]) == data
            if entry.place.kind != "front matter":
                longer = MarkdownFile(path, apply_edits(document, [Update(entry, entry.text + " and more")]))
                assert apply_edits(longer, [Update(longer.entries[index], entry.text)]) == data
            if not entry.governs:
                shorter = MarkdownFile(path, apply_edits(document, [Delete(entry)]))
                lead_ins = [each for each in entry.governors if each.text not in shorter.text]
                assert apply_edits(shorter, [Restore(each) for each in (*lead_ins, entry)]) == data


MATTER = "---\r\nname: a: b #c\r\nmetadata: \r\n  type: 'it''s'\r\n"
MATTER += 'paths:\r\n- "*.{c,h}"\r\n- x\r\nnote: >\r\n  k: v\r\n---\r\nBody'


def test_front_matter_that_is_not_yaml_is_still_read():
    values = front_matter.read(MATTER)
    assert (values["name"], values["metadata.type"], values["note"]) == ("a: b #c", "it's", "k: v")
    assert front_matter.items(values["paths"]) == front_matter.items('["*.{c,h}", x]') == ["*.{c,h}", "x"]
    assert front_matter.read("---\n\nJust a rule.\n\n---\n") == {}


def test_one_line_of_front_matter_changes():
    assert front_matter.change(MATTER, "metadata.type", "user") == MATTER.replace("'it''s'", "user")
    assert front_matter.change(MATTER, "metadata.x", "a: b") == MATTER.replace("s'\r", 's\'\r\n  x: "a: b"\r')
    assert front_matter.change(MATTER, "note", None) == MATTER.replace("note: >\r\n  k: v\r\n", "")
    assert front_matter.change("Body", "a.b", "c") == "---\na:\n  b: c\n---\nBody"
