"""A memory can go from any format to any other."""

import pytest

from memtui.actions.add import AddEntry
from memtui.actions.delete import DeleteEntries
from memtui.actions.move import MoveEntries
from memtui.actions.pin import PinEntries
from memtui.actions.undo import Undo
from tests.conformance.specimen import ONE_OF_EACH
from tests.safety.world import THOROUGH

TEXT = "Zebra crossings are repainted each August."


@pytest.mark.parametrize("source_name", ONE_OF_EACH)
def test_move_to_other_formats_and_undo(build, source_name):
    source = build(source_name)
    source.core.run(AddEntry(source.open_store, TEXT))
    source.approve_all()
    source.core.run(PinEntries(source.holding(TEXT)))
    # Usually each format sends to five others, and so receives from five.
    at = list(ONE_OF_EACH).index(source_name)
    for name in ONE_OF_EACH if THOROUGH else [*ONE_OF_EACH, *ONE_OF_EACH][at : at + 15 : 3]:
        target = build(name, elsewhere=True)
        target.approve_all()
        before = source.contents()[1], target.contents()
        with source.open(target.path) as core:
            (tracked,) = [
                tracked for tracked in core.workspace.open_stores[0].entries if tracked.entry.text == TEXT
            ]
            outcome = core.run(MoveEntries([tracked], core.workspace.open_store(target.store)))
            (moved,) = outcome.entries
            assert not source.holding(TEXT), name
            (arrived,) = target.holding(TEXT)
            assert (arrived.id, arrived.pinned) == (moved.id, True), name
            assert arrived.entry.pinned == (target.open_store.abilities.pin == "native"), name
            if arrived.entry.text not in target.served():  # A note stays a note, and Timmy loads none.
                assert (name, arrived.entry.type) == ("timmy:timmy", "note")
                assert arrived.entry.advice[0].why in outcome.remarks
            assert source.states() | target.states() == {"reviewed"}, name
            core.run(Undo())
        assert (source.contents()[1], target.contents()) == before, name
        assert [(tracked.state, tracked.pinned) for tracked in source.holding(TEXT)] == [
            ("reviewed", True)
        ], name


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_stranded_store_moves_whole_to_a_new_project(build, name):
    source = build(name)
    target = build(name, elsewhere=True)
    target.core.run(DeleteEntries([tracked._replace(pinned=False) for tracked in target.open_store.entries]))
    doomed = [
        tracked
        for tracked in source.open_store.entries
        if any(note.kind == "overwritten" for note in tracked.entry.advice)
    ]
    source.core.run(DeleteEntries(doomed))  # An owner's own sections take nothing new.
    entries = [tracked for tracked in source.open_store.entries if not tracked.entry.scaffold]
    with source.open(target.path) as core:
        core.run(MoveEntries(entries, core.workspace.open_store(target.store)))
    assert not [tracked for tracked in source.entries() if tracked.entry.text and not tracked.entry.scaffold]
    arrived = "\n".join(tracked.entry.full_text for tracked in target.entries())
    assert [tracked.entry.text for tracked in entries if tracked.entry.text not in arrived] == []
    assert target.states() == {"new"}
