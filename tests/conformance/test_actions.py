"""Each action on each format: read back, served by the owner, undone and redone."""

from contextlib import contextmanager

import pytest

from memtui.actions.add import AddEntry
from memtui.actions.by_agent import AgentAdd
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.pin import PinEntries
from memtui.actions.revert import Revert
from memtui.actions.supersede import SupersedeEntries
from memtui.actions.undo import Redo, Undo
from memtui.errors import Refused
from memtui.formats.registry import store_classes
from memtui.model import Add
from tests.conformance.specimen import ONE_OF_EACH, files_under

TEXT = "Zebra crossings are repainted each August."
OTHER = "Quokka feeding happens at noon."


@contextmanager
def one_undoable_step(example, *leaving):
    """Around one action: nothing foreign is lost but with an entry, and undo and redo lead back and forth."""
    before, standing, foreign = example.contents(), marks(example), example.foreign_content()
    yield
    after, then = example.contents(), marks(example)
    assert (after, then) != (before, standing)
    assert example.foreign_content() >= foreign - sum(
        ascii(tracked.entry.raw).count("KEEPME") for tracked in leaving
    )
    example.core.run(Undo())
    assert (example.contents(), marks(example)) == (before, standing)
    assert example.foreign_content() >= foreign
    example.core.run(Redo())
    assert (example.contents(), marks(example)) == (after, then)


def marks(example):
    return sorted(
        (tracked.id, tracked.state, tracked.pinned)
        for tracked in example.entries()
        if not tracked.entry.scaffold
    )


def test_every_format_has_an_example(build):
    covered = {build(name, elsewhere=True).store.ledger_id for name in ONE_OF_EACH}
    without_memories = {"GeminiInbox", "HookSettings"}
    assert covered | without_memories == {store_class.ledger_id for store_class in store_classes()}


def test_add(example):
    example.approve_all()
    with one_undoable_step(example):
        example.core.run(AddEntry(example.open_store, TEXT))
        (added,) = example.holding(TEXT)
        assert added.entry.text == TEXT
        assert TEXT in example.served()
        assert example.states() == {"reviewed"}


def test_what_an_agent_adds_is_new_and_is_not_undone(example):
    example.approve_all()
    outcome = example.core.run(AgentAdd(example.open_store, TEXT, None, None, "codex"))
    assert [(tracked.id, tracked.state) for tracked in example.holding(TEXT)] == [
        (outcome.entries[0].id, "new")
    ]
    assert example.core.run(Undo()).summary.startswith("undid: approved")
    assert example.holding(TEXT)


def test_edit(example):
    target = example.ordinary()[1]
    with one_undoable_step(example):
        example.core.run(EditEntries([target], TEXT))
        (edited,) = example.holding(TEXT)
        assert (edited.id, edited.state, edited.entry.text) == (target.id, "reviewed", TEXT)
        assert TEXT in example.served()
        assert target.entry.text not in example.served()
        assert [tracked.id for tracked in example.entries() if tracked.state != "new"] == [target.id]


def test_a_title_that_was_cut_from_the_text_follows_an_edit(one_of_each):
    (added,) = one_of_each.core.run(AddEntry(one_of_each.open_store, TEXT)).entries
    (edited,) = one_of_each.core.run(EditEntries([added], OTHER)).entries
    assert "are repainted" not in (edited.entry.title or "")


def test_title_and_type_change_where_they_are_offered(example):
    example.approve_all()
    target, abilities = example.ordinary()[0], example.open_store.abilities
    kind = next((kind for kind in abilities.types if kind != target.entry.type), None)
    for offered, part, value in ((abilities.titles, "title", "Road works"), (kind, "type", kind or "zebra")):
        (target,) = example.holding(target.entry.text)
        if not offered:
            with pytest.raises(Refused):
                example.core.run(EditEntries([target], **{part: value}))
            continue
        try:
            with one_undoable_step(example):
                example.core.run(EditEntries([target], **{part: value}))
                (edited,) = example.holding(target.entry.text)
                assert getattr(edited.entry, part) == value
                assert example.states() == {"reviewed"}
        except Refused:
            # Plain lines in Claude Code's index, mimi's rules and Timmy's hot file have neither.
            assert example.example in ("single-file", "markdown", "timmy")


def test_every_entry_can_be_edited_and_deleted_and_comes_back_exactly(example):
    example.approve_all()
    before = example.contents()
    for key in [tracked.key for tracked in example.open_store.entries]:
        for action in (
            lambda tracked: example.core.run(EditEntries([tracked], TEXT)),
            lambda tracked: example.core.run(DeleteEntries([tracked])),
        ):
            tracked = example.open_store.by_key[key]
            try:
                action(tracked)
            except Refused:
                # These have a form of their own.
                assert tracked.entry.type == "relation" or tracked.entry.text.startswith("---")
                continue
            assert {tracked.state for tracked in example.open_store.entries} == {"reviewed"}, (
                tracked.entry.text
            )
            example.core.run(Undo())
            assert example.contents() == before
    assert example.states() == {"reviewed"}


def test_merge(example):
    example.approve_all()
    first, second, third = example.ordinary()[:3]
    with one_undoable_step(example, first, second):
        example.core.run(MergeEntries([third, first, second], TEXT))
        (merged,) = example.holding(TEXT)
        assert merged.id == third.id
        assert TEXT in example.served()
        assert not {first.entry.text, second.entry.text, third.entry.text} & example.served()
        assert example.states() == {"reviewed"}


def test_a_merge_with_no_text_loses_no_word(example):
    first, second = example.ordinary()[:2]
    (merged,) = example.core.run(MergeEntries([first, second])).entries
    assert {word.strip(".") for word in f"{first.entry.text} {second.entry.text}".split()} <= {
        word.strip(".") for word in merged.entry.text.split()
    }


def test_pin_and_unpin(example):
    example.approve_all()
    target = example.ordinary()[-1]
    for on in (True, False):
        with one_undoable_step(example):
            example.core.run(PinEntries([target], on))
            (target,) = example.holding(target.entry.text)
            assert target.pinned == on
            assert target.entry.pinned == (on and example.open_store.abilities.pin == "native")
            assert target.entry.text in example.served()
            assert example.states() == {"reviewed"}


def test_supersede_by_another_entry(example):
    example.approve_all()
    old, successor = example.ordinary()[:2]
    with one_undoable_step(example, old):
        example.core.run(SupersedeEntries([old], successor))
        assert old.entry.text not in example.served()
        assert successor.entry.text in example.served()
        links = [tracked.entry.superseded_by for tracked in example.entries() if tracked.id == old.id]
        assert links == ([successor.id] if example.open_store.abilities.supersede else [])
        assert example.states() == {"reviewed"}


def test_supersede_by_a_text(example):
    example.approve_all()
    old = example.ordinary()[1]
    with one_undoable_step(example, old):
        example.core.run(SupersedeEntries([old], text=TEXT))
        assert old.entry.text not in example.served()
        assert TEXT in example.served()
        assert example.states() == {"reviewed"}


def test_delete(example):
    example.approve_all()
    first, _, third = example.ordinary()[:3]
    with one_undoable_step(example, first, third):
        example.core.run(DeleteEntries([first, third]))
        assert not example.holding(first.entry.text) + example.holding(third.entry.text)
        assert not {first.entry.text, third.entry.text} & example.served()
        assert example.states() == {"reviewed"}


def test_revert_of_a_changed_a_removed_and_a_new_entry(example):
    example.approve_all()
    _, original = example.contents()
    changed, _, removed = example.ordinary()[:3]
    example.agent_rewrites(changed, f"{changed.entry.text} Always.")
    example.agent_deletes(example.holding(removed.entry.text)[0])
    example.agent_writes(lambda _: Add(OTHER))
    waiting = {
        tracked.state: tracked for tracked in example.open_store.entries if tracked.state != "reviewed"
    }
    assert (waiting["changed"].id, waiting["changed"].before.text) == (changed.id, changed.entry.text)
    assert (waiting["removed"].id, waiting["removed"].entry.text) == (removed.id, removed.entry.text)
    assert waiting["new"].entry.text == OTHER
    with one_undoable_step(example):
        example.core.run(
            Revert([tracked for tracked in example.open_store.entries if tracked.state != "reviewed"])
        )
        assert example.contents()[1] == original
        assert {changed.entry.text, removed.entry.text} <= example.served()
        assert {state for _, state, _ in marks(example)} == {"reviewed"}


ACTIONS = {
    "add": lambda example, entries: example.core.run(AddEntry(example.open_store, TEXT)),
    "edit": lambda example, entries: example.core.run(EditEntries(entries[:1], TEXT)),
    "merge": lambda example, entries: example.core.run(MergeEntries(entries[:2], TEXT)),
    "pin": lambda example, entries: example.core.run(PinEntries(entries[-1:])),
    "supersede": lambda example, entries: example.core.run(SupersedeEntries(entries[:1], text=TEXT)),
    "delete": lambda example, entries: example.core.run(DeleteEntries(entries[:2])),
}


@pytest.mark.parametrize("action", ACTIONS)
def test_undo_keeps_what_an_agent_wrote_meanwhile(one_of_each, action):
    example = one_of_each
    example.approve_all()
    before, foreign = marks(example), example.foreign_content()
    ACTIONS[action](example, example.ordinary())
    example.agent_writes(lambda _: Add(OTHER))
    example.core.run(Undo())
    (written,) = example.holding(OTHER)
    assert sorted([*before, (written.id, "new", False)]) == marks(example)
    assert example.foreign_content() >= foreign
    example.core.run(Redo())
    assert [tracked.entry.text for tracked in example.entries() if tracked.state != "reviewed"] == [OTHER]


def test_an_entry_that_moved_on_is_not_written(one_of_each):
    example = one_of_each
    seen, other = example.ordinary()[:2]
    example.agent_rewrites(seen, f"{seen.entry.text} Always.")
    before = files_under(example.home)
    for action in ("edit", "merge", "supersede", "delete"):
        with pytest.raises(Refused, match="nothing was written"):
            ACTIONS[action](example, [seen, other])
    assert files_under(example.home) == before


def test_ids_stay_when_text_around_them_comes_and_goes(example):
    example.approve_all()
    first, second, *rest = example.ordinary()
    example.agent_deletes(first)
    example.agent_writes(lambda snapshot: Add(OTHER, beside=snapshot.entries[0]))
    now = {tracked.id: tracked for tracked in example.entries()}
    for tracked in (second, *rest):
        assert (now[tracked.id].entry.text, now[tracked.id].state) == (tracked.entry.text, "reviewed")
