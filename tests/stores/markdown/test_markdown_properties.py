"""Seeded files of Markdown as people write it, under random actions and random changes by an agent."""

import os
import random
from contextlib import suppress
from itertools import count

import pytest

from memtui.actions.add import AddEntry
from memtui.actions.approve import Approve
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.pin import PinEntries
from memtui.actions.revert import Revert
from memtui.actions.undo import Undo
from memtui.core import Core
from memtui.errors import Refused
from memtui.formats.claude_code.slugs import slug_of
from memtui.stores.markdown import MarkdownFile
from memtui.workspace.scope import Scope
from tests.support.patience import no_waiting  # noqa: F401

SEEDS = range(int(os.environ.get("MEMTUI_FUZZ_RUNS", "25")))
LISTS = ["- {}", "- {}", "* {}", "- {}\n\t- {}", "- {}\n  - {}\n    {}", "- [ ] {}"]
OTHERS = ["{}.", "{}.\n{}.", "| a | b |\n|---|---|\n| {} | 1 |", "```sh\n# {}\n```", "> {}", "<!-- {} -->"]
GOVERNORS = ["## {}", "## {}", "### {}", "**{}**", "{}:", "{}:", "Mind this. {}:", "---"]


class Writer:
    """Every block has words of its own, so that a test can tell it in any later version of the file."""

    def __init__(self, seed):
        self.chance, self._numbers = random.Random(seed), count()
        self.newline = self.chance.choice(["\n", "\n", "\r\n"])

    def block(self, shapes):
        shape = self.chance.choice(shapes)
        return shape.format(*(f"w{next(self._numbers)}x v{next(self._numbers)}y" for _ in range(3)))

    def blocks(self):
        blocks = [self.block(["# {}"])] * self.chance.randrange(2)
        for _ in range(self.chance.randint(2, 5)):
            blocks += [self.block(GOVERNORS) for _ in range(self.chance.randrange(3))]
            shapes = self.chance.choice([LISTS, LISTS, OTHERS, ["1. {}"]])
            blocks += [self.block(shapes) for _ in range(self.chance.randint(1, 3))]
        return blocks

    def data(self, blocks):
        text, number = "", 0
        for before, block in zip([None, *blocks], blocks, strict=False):
            number = number + 1 if block.startswith("1. ") else 0
            is_tight = before and block[:2] in ("- ", "* ", "1.") and before[:2] == block[:2]
            text += (
                "\n" * bool(before and not is_tight) + (f"{number}{block[1:]}" if number else block) + "\n"
            )
        return text.replace("\n", self.newline).encode()

    def tampered(self, blocks):
        blocks, chance = list(blocks), self.chance
        for _ in range(chance.randint(1, 3)):
            at, how = chance.randrange(len(blocks)), chance.choice(["move", "drop", "plant", "reword"])
            if how == "plant" or len(blocks) < 2:
                blocks.insert(at, self.block(chance.choice([GOVERNORS, LISTS, OTHERS])))
            elif how == "reword":
                blocks[at] = blocks[at].replace("y", "y again", 1)
            elif (block := blocks.pop(at)) and how == "move":
                blocks.insert(chance.randrange(len(blocks) + 1), block)
        return blocks


def blocks_of(file):
    """By text, the bytes and context of each block that is more than a heading or lead-in."""
    document = MarkdownFile(file, file.read_bytes())
    return {
        entry.text: (document.text[entry.place.body : entry.place.tail], entry.context)
        for entry in document.entries
        if not entry.scaffold
    }


def meaning(file):
    entries = MarkdownFile(file, file.read_bytes()).entries
    return {(entry.text, entry.context) for entry in entries if not entry.scaffold}, {
        entry.text for entry in entries if entry.scaffold
    }


def steps_swapped(old, new):
    def ordered_pairs(data):
        steps = [entry for entry in MarkdownFile("steps", data).entries if entry.step]
        return {(a.text, b.text) for a in steps for b in steps if a.line < b.line and in_one_list(data, a, b)}

    return any((b, a) in ordered_pairs(new) for a, b in ordered_pairs(old))


def in_one_list(data, first, last):
    return all(line[:1].isdigit() for line in data.splitlines()[first.line - 1 : last.line])


def waiting(core):
    core.workspace.refresh()
    return [tracked for tracked in core.queues().entries if tracked.state != "reviewed"]


@pytest.fixture
def file(home, project):
    """Claude Code's index, since a pin moves its lines."""
    folder = home / ".claude" / "projects" / slug_of(project) / "memory"
    folder.mkdir(parents=True)
    return folder / "MEMORY.md"


@pytest.mark.parametrize("seed", SEEDS)
def test_an_action_leaves_other_lines_their_bytes_and_context_and_is_undone_exactly(file, seed):
    writer = Writer(seed)
    file.write_bytes(writer.data(writer.blocks()))
    with Core(Scope(offline=True)) as core:
        core.run(Approve(core.queues().entries))
        (store,) = core.workspace.open_stores
        for make in (
            lambda target: DeleteEntries([target]),
            lambda target: PinEntries([target]),
            lambda target: EditEntries([target], target.entry.text.replace("x", "x edited", 1)),
            lambda _: AddEntry(store, writer.block(["{}"])),
        ):
            data, blocks = file.read_bytes(), blocks_of(file)
            target = writer.chance.choice(
                [each for each in core.queues().entries if not each.entry.governs and "x" in each.entry.text]
            )
            try:
                core.run(make(target))
            except Refused:
                assert file.read_bytes() == data
                continue
            blocks.pop(target.entry.text)
            assert blocks.items() <= blocks_of(file).items(), data
            assert not waiting(core), data
            written_since = writer.chance.choice([b"", b"\n# Later\nAn agent wrote this.\n"])
            file.write_bytes(file.read_bytes() + written_since)
            with suppress(Refused):
                core.run(Undo())
                assert file.read_bytes() == data + written_since
            file.write_bytes(file.read_bytes().removesuffix(written_since))
            assert not waiting(core), data


@pytest.mark.parametrize("seed", SEEDS)
def test_a_change_of_meaning_is_listed_and_can_be_reverted_or_approved_row_by_row(file, seed):
    writer = Writer(seed)
    blocks = writer.blocks()
    file.write_bytes(old := writer.data(blocks))
    approved = meaning(file)
    with Core(Scope(offline=True)) as core:
        core.run(Approve(core.queues().entries))
        file.write_bytes(new := writer.data(writer.tampered(blocks)))
        if meaning(file) == approved and not steps_swapped(old, new):
            return
        assert waiting(core), (old, new)
        core.run(Revert(waiting(core)))
        assert meaning(file) == approved and not steps_swapped(old, file.read_bytes()), (old, new)
        assert not waiting(core), (old, new)
        core.run(Undo())
        assert file.read_bytes() == new
        for _ in waiting(core):
            core.run(Approve(waiting(core)[-1:]))
        assert not waiting(core), (old, new)
