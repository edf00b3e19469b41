"""A memory can go from any format to any other."""

import pytest

from tests.conformance.specimen import ONE_OF_EACH

TEXT = "Zebra crossings are repainted each August."


@pytest.mark.parametrize("source_name", ONE_OF_EACH)
def test_move_to_every_format_and_undo(build, source_name):
    source = build(source_name)
    source.act.add(source.shelf, TEXT)
    source.approve_all()
    source.act.pin(source.holding(TEXT))
    for name in ONE_OF_EACH:
        target = build(name, elsewhere=True)
        target.approve_all()
        before = source.contents()[1], target.contents()
        with source.open(target.path) as desk:
            (item,) = [item for item in desk.shelves[0].items if item.entry.text == TEXT]
            outcome = desk.act.move([item], desk.shelf(target.store))
            (moved,) = outcome.items
            assert not source.holding(TEXT), name
            (arrived,) = target.holding(TEXT)
            assert (arrived.id, arrived.pinned) == (moved.id, True), name
            assert arrived.entry.pinned == (target.shelf.abilities.pin == "native"), name
            if arrived.entry.text not in target.served():  # A note stays a note, and Timmy loads none.
                assert (name, arrived.entry.type) == ("timmy:timmy", "note")
                assert arrived.entry.notes[0].why in outcome.remarks
            assert source.states() | target.states() == {"reviewed"}, name
            desk.act.undo()
        assert (source.contents()[1], target.contents()) == before, name
        assert [(item.state, item.pinned) for item in source.holding(TEXT)] == [("reviewed", True)], name


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_stranded_store_moves_whole_to_a_new_project(build, name):
    source = build(name)
    target = build(name, elsewhere=True)
    target.act.delete([item._replace(pinned=False) for item in target.shelf.items])
    doomed = [
        item for item in source.shelf.items if any(note.kind == "overwritten" for note in item.entry.notes)
    ]
    source.act.delete(doomed)  # An owner's own sections take nothing new.
    items = [item for item in source.shelf.items if not item.entry.scaffold]
    with source.open(target.path) as desk:
        desk.act.move(items, desk.shelf(target.store))
    assert not [item for item in source.items() if item.entry.text and not item.entry.scaffold]
    arrived = "\n".join(item.entry.gist for item in target.items())
    assert [item.entry.text for item in items if item.entry.text not in arrived] == []
    assert target.states() == {"new"}
