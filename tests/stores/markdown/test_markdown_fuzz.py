"""Files put together from awkward lines. MEMTUI_FUZZ_RUNS raises the count."""

import os
import random
from contextlib import suppress

import pytest
from markdown_it import MarkdownIt

from memtui.errors import Refused
from memtui.model import Add, Delete, Pin, Restore, Update
from memtui.stores.markdown import MarkdownFile, front_matter, split
from memtui.stores.markdown.edit import apply_edits
from memtui.stores.match import pair_up

RUNS = int(os.environ.get("MEMTUI_FUZZ_RUNS", "120"))
LINES = [
    *[""] * 14,
    *["- {}"] * 8,
    *["{}"] * 5,
    *[
        "# {}",
        "## {}",
        "## {}",
        "### {}",
        "## Same",
        "- same",
        "same",
        "#",
        "===",
        "---",
        "***",
        "-",
        " ",
        "\t",
    ],
    *["* {}", "1. {}", "2) {}", "10. {}", "  - {}", "   {}", "\t- {}", "    {}", "-   {}", "-\t{}", " - {}"],
    *[
        "```",
        "```",
        "  ```",
        "~~~",
        "> {}",
        ">",
        "> - {}",
        "<!-- {} -->",
        "<!-- {}",
        "-->",
        "<div>",
        "</div>",
    ],
    *["| {} | b |", "|---|---|", "[{}]: /url", "key: {}", "- [ ] {}  ", "{}\u2028北\x0c", "\u00a0", "- # {}"],
]


def awkward(chance, most, tag):
    lines = [chance.choice(LINES).format(f"{tag}{n}x") for n in range(chance.randint(1, most))]
    ends = chance.choice([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"], ["\n", "\r\n", "\r"]])
    text = "".join(line + chance.choice(ends) for line in lines)
    return text.rstrip("\r\n") if chance.random() < 0.3 else text


def read(data):
    return MarkdownFile("NOTES.md", data)


def files():
    for seed in range(RUNS):
        chance = random.Random(seed)
        data = chance.choice([b"", b"\xef\xbb\xbf"]) + awkward(chance, 14, "w").encode()
        yield chance, data, read(data)


def sources(document, but=None):
    return [document.text[block.body : block.tail] for block in document.blocks if block != but]


def test_every_word_is_in_an_entry_and_only_blank_lines_lie_between_blocks():
    for _, data, document in files():
        shown = " ".join(value for entry in document.entries for _, value in entry.readable())
        assert all(f"w{n}x" in shown for n in range(14) if f"w{n}x" in document.text), data
        gaps = "".join(document.gap_before(index) for index in range(len(document.blocks) + 1))
        assert not gaps.strip(" \t\r\n"), data
        assert apply_edits(document, []) == data or not document.blocks


def test_blocks_start_where_a_plain_markdown_it_starts_them():
    parser = MarkdownIt("commonmark").enable("table")
    for _, data, document in files():
        if front_matter.length(document.text) or "|---" in document.text or "]:" in document.text:
            continue
        tokens = [token for token in parser.parse(document.text) if token.map]
        tops = [token for token in tokens if token.level == (token.type == "list_item_open")]
        lines = {block.line for block in split("", document.text)}
        assert lines == {token.map[0] + 1 for token in tops}, data


def test_an_edit_reads_back_and_leaves_every_other_byte():
    done = 0
    for chance, data, document in files():
        for entry in document.entries:
            text = awkward(chance, 4, "new") + "z"
            with suppress(Refused):
                after = read(apply_edits(document, [Update(entry, text)]))
                done += 1
                block = entry.place
                new = after.blocks[document.blocks.index(block)]
                wanted = text.replace("\r\n", "\n").replace("\r", "\n").strip(" \t\n")
                texts = [entry.text for entry in after.entries if entry.place is new]
                assert new.kind == "heading" or texts == [wanted], (data, text)
                assert sources(after, new) == sources(document, block), (data, text)
                assert after.text.startswith(document.text[: block.start]), (data, text)
                assert after.text.endswith(document.text[block.end :]), (data, text)
    assert done > RUNS


def test_changing_a_word_and_changing_it_back_gives_the_same_bytes():
    for _, data, document in files():
        for index, entry in enumerate(document.entries):
            if "x" in entry.text:
                changed = apply_edits(document, [Update(entry, entry.text.replace("x", "xé"))])
                assert changed.replace("é".encode(), b"") == data, data
                after = read(changed)
                assert apply_edits(after, [Update(after.entries[index], entry.text)]) == data


def test_any_entries_can_be_deleted_and_restored_with_their_fingerprints():
    done = 0
    for chance, data, document in files():
        gone = [
            entry for entry in document.entries if chance.random() < 0.5 and entry.place.kind != "heading"
        ]
        with suppress(Refused):
            after = read(apply_edits(document, [Delete(entry) for entry in gone]))
            places = {entry.place for entry in gone}
            kept = [document.text[b.body : b.tail] for b in document.blocks if b not in places]
            assert sources(after) == kept, data
            back = read(apply_edits(after, [Restore(entry) for entry in gone]))
            assert fingerprints(back) == fingerprints(document), data
            done += 1
    assert done > RUNS * 0.85


def test_a_missing_file_is_restored_with_its_fingerprints():
    done = 0
    for _, data, document in files():
        with suppress(Refused):
            back = read(apply_edits(read(None), [Restore(entry) for entry in document.entries]))
            assert fingerprints(back) == fingerprints(document), data
            done += 1
    assert done > RUNS * 0.85


@pytest.mark.parametrize("action", ["add", "pin", "retitle"])
def test_adding_and_moving_keep_every_entry(action):
    done = 0
    for chance, data, document in files():
        entries = [entry for entry in document.entries if entry.place.kind != "heading"]
        texts = [entry.text for entry in entries]
        chosen = chance.sample(entries, min(2, len(entries)))
        if action == "add":
            edits = [Add("- a\n\n# b", beside=chance.choice([None, *chosen])), Add("c", title="Same")]
            texts += ["- a\n\n# b", "c"]
        else:
            edits = [Pin(entry) if action == "pin" else Update(entry, title="Same") for entry in chosen]
        with suppress(Refused):
            after = read(apply_edits(document, edits))
            kept = [e.text for e in after.entries if e.place.kind != "heading"]
            # A pin may write the governing words into the line.
            assert len(kept) == len(texts) and all(any(t.endswith(old) for t in kept) for old in texts), data
            done += 1
    assert done > RUNS * 0.5


def test_reverting_all_that_someone_else_did_gives_back_the_old_entries():
    done = 0
    for chance, data, document in files():
        lines = document.text.split("\n")
        for _ in range(2):
            at = chance.randrange(len(lines) + 1)
            lines[at : at + chance.randrange(2)] = chance.choice(
                [[], ["## Planted"], ["- planted"], ["# Top"]]
            )
        now = read("\n".join(lines).encode())
        pairs = dict(pair_up(document.entries, now.entries))
        edits = [Delete(entry) for index, entry in enumerate(now.entries) if index not in pairs.values()]
        for index, old in enumerate(document.entries):
            over = now.entries[pairs[index]] if index in pairs else None
            if not over or over.fingerprint != old.fingerprint:
                edits.append(Restore(old, over))
        with suppress(Refused):
            back = read(apply_edits(now, edits))
            assert own_texts(back) == own_texts(document), (data, now.text)
            # A planted heading with nothing left under it may stay, as a new entry of its own.
            done += set(fingerprints(back)) >= {e.fingerprint for e in document.entries if not e.scaffold}
    assert done > RUNS * 0.9


def own_texts(document):
    return sorted(entry.text for entry in document.entries if not entry.scaffold)


def fingerprints(document):
    return sorted(entry.fingerprint for entry in document.entries)
