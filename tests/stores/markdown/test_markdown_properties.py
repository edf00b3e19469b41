"""Seeded files of Markdown as people write it, under random actions and random changes by an agent."""

import os
import re

import pytest

from memtui.actions.add import AddEntry
from memtui.actions.approve import Approve
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.move import MoveEntries
from memtui.actions.pin import PinEntries
from memtui.actions.revert import Revert
from memtui.actions.supersede import SupersedeEntries
from memtui.actions.undo import Undo
from memtui.core import Core
from memtui.errors import Refused
from memtui.formats.claude_code.slugs import slug_of
from memtui.workspace.scope import Scope
from tests.support.markdown_writer import LISTS, Writer, lines_by_word, words_given, words_in
from tests.support.patience import no_waiting  # noqa: F401

SEEDS = range(int(os.environ.get("MEMTUI_FUZZ_RUNS", "20")))


def waiting(core):
    core.workspace.refresh()
    return [tracked for tracked in core.queues().entries if tracked.state != "reviewed"]


def written(seed, home, project):
    """An instruction file, or Claude Code's index, where a pin moves lines and some lines stand for notes."""
    writer = Writer(seed)
    folder = home / ".claude" / "projects" / slug_of(project) / "memory"
    file = folder / "MEMORY.md" if seed % 3 else project / "CLAUDE.md"
    blocks = writer.blocks(LISTS + ["- [{}](NOTE) — {}"] * 4 * (seed % 3 == 2))
    file.parent.mkdir(parents=True, exist_ok=True)
    for at, block in enumerate(blocks):
        if "NOTE" in block:
            blocks[at] = block.replace("NOTE", f"n{at}.md")
            (folder / f"n{at}.md").write_text(f"About {' and '.join(words_in(block))}.\n")
    file.write_bytes(writer.data(blocks))
    return writer, file, blocks


@pytest.mark.parametrize("seed", [*SEEDS, 253, 307])
def test_an_action_leaves_other_lines_their_bytes_and_context_and_is_undone_exactly(home, project, seed):
    writer, file, _ = written(seed, home, project)
    (other := project / "AGENTS.md").write_bytes(writer.data(writer.blocks()))
    with Core(Scope(offline=True)) as core:
        core.run(Approve(core.queues().entries))
        (elsewhere,) = [each for each in core.workspace.open_stores if each.store.path == other]
        (store,) = set(core.workspace.open_stores) - {elsewhere}
        actions = {
            "delete": lambda one, _: DeleteEntries([one]),
            "pin": lambda one, _: PinEntries([one]),
            "edit": lambda one, _: EditEntries([one], one.entry.text.replace("y", "y edited", 1)),
            "add": lambda *_: AddEntry(store, writer.block(["{}"])),
            "supersede": lambda one, _: SupersedeEntries([one], text=writer.block(["{}"])),
            "merge": lambda one, two: MergeEntries([one, two]),
            "move": lambda one, _: MoveEntries([one], elsewhere),
        }
        for verb, make in actions.items():
            old = {path: path.read_bytes() for path in (file, other)}
            own = [each for each in core.queues().entries if each.store == store.identity]
            own = [each for each in own if not each.entry.governs and words_in(each.entry.text)]
            if not own:
                break
            targets = writer.chance.choices(own, k=2)
            try:
                core.run(make(*targets))
            except Refused:
                assert {path: path.read_bytes() for path in old} == old
                continue
            named = targets[: {"add": 0, "merge": 2}.get(verb, 1)]
            touched = {word for each in named for word in words_in(each.entry.text)}
            for path, data in old.items():
                untouched = {
                    word: found
                    for word, found in lines_by_word(data).items()
                    if touched.isdisjoint(words_in(found[0])) and f"{word}:" not in found[0]
                }
                assert untouched.items() <= lines_by_word(path.read_bytes()).items(), (verb, data)
            if verb in ("pin", "move") and not targets[0].id.endswith(".md"):
                check_keeps_its_context(touched, old[file], (other if verb == "move" else file).read_bytes())
            assert not waiting(core), (verb, old)
            if writer.chance.random() < 0.7:
                later = writer.chance.choice(["", "\n# Later\nAn agent wrote this.\n"])
                check_undo(core, old, later.replace("\n", writer.newline).encode())
            assert not waiting(core), (verb, old)


def check_keeps_its_context(words, old, new):
    title = re.match(rb"# .*", old)
    word = min(words & lines_by_word(old).keys(), key=lambda word: old.index(word.encode()))
    _, headings, lead_in = lines_by_word(old)[word]
    line, *above = lines_by_word(new)[word]
    lost = {*headings, *lead_in} - {*words_in(f"{line}{above}"), "Notes"}
    assert lost <= set(words_in(title[0].decode()) if title else ()), (old, new)


def check_undo(core, old, written_since):
    for path in old:
        path.write_bytes(path.read_bytes() + written_since)
    before = {path: path.read_bytes() for path in old}
    try:
        core.run(Undo())
        expected = {path: data + written_since for path, data in old.items()}
    except Refused:
        assert written_since
        expected = before
    assert {path: path.read_bytes() for path in old} == expected, before
    for path in old:
        path.write_bytes(path.read_bytes().removesuffix(written_since))


@pytest.mark.parametrize("seed", [*SEEDS, 179, 1471, 2113])
def test_any_change_of_words_or_order_is_listed_and_can_be_reverted_or_approved(home, project, seed):
    writer, file, blocks = written(seed, home, project)
    old = file.read_bytes()
    with Core(Scope(offline=True)) as core:
        core.run(Approve(core.queues().entries))
        file.write_bytes(new := writer.data(writer.tampered(blocks)))
        if words_given(new) == words_given(old) and not waiting(core):
            return
        assert waiting(core) and core.queues().changes, (old, new)
        core.run(Revert(waiting(core)))
        assert words_given(file.read_bytes()) == words_given(old), (old, new)
        assert not waiting(core), (old, new)
        core.run(Undo())
        assert file.read_bytes() == new
        for _ in waiting(core) * 2:  # Of two lines that are alike, the other may be listed next.
            core.run(Approve(waiting(core)[-1:]))
        assert not waiting(core), (old, new)
