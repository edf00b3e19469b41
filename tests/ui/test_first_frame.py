"""The first frame of a large store has only its newest entries, where that is true and gives nothing away."""

import pytest

from memtui.core import Core
from memtui.scan import older_entries
from memtui.ui.app import MemtuiApp
from memtui.workspace.scope import Scope
from tests.support.commands import done
from tests.support.pottery import NOTES, write_notes
from tests.support.reviewer import Reviewer


@pytest.fixture(autouse=True)
def every_store_is_large(monkeypatch):
    monkeypatch.setattr(older_entries, "_LARGE_BYTES", 0)
    monkeypatch.setattr(older_entries, "_NEWEST", 2)


def first_states():
    with Core(Scope(offline=True), gradual=True) as core:
        return {tracked.id[-1]: tracked.state for tracked in core.queues().entries}


def test_it_has_the_newest_entries_and_all_that_came_since(store, agent):
    agent.save()  # In its own layout, which it then keeps.
    assert len(first_states()) == len(NOTES)
    done("approve", "mem_0001", "mem_0006")
    done("report")
    agent.write("The wheel course starts in May.")
    assert first_states() == {"6": "reviewed", "7": "new", "8": "new"}


def test_it_has_everything_if_none_of_the_newest_waits(store):
    done("approve", "mem_0006", "mem_0007")
    done("report")
    assert len(first_states()) == len(NOTES)


def test_it_has_everything_if_an_older_entry_has_changed(store):
    done("report")
    store.write_bytes(store.read_bytes().replace(b"cone six", b"cone ten"))
    assert len(first_states()) == len(NOTES)


def test_it_has_everything_if_an_older_entry_has_a_secret_whose_copies_must_be_masked(project):
    write_notes(project, [("The kiln's password is Xk29-vQ7p1z", "fact", 50), *NOTES])
    done("report")
    assert len(first_states()) == len(NOTES) + 1


def test_a_store_that_is_broken_near_its_end_is_reported_as_ever(store):
    done("report")
    store.write_bytes(store.read_bytes()[:-5])
    with Core(Scope(offline=True), gradual=True) as core:
        assert core.workspace.open_stores[0].error


@pytest.mark.parametrize("typed", ["", "G"])
async def test_its_counts_are_marked_until_the_rest_is_open_and_a_key_waits_for_that(
    store, monkeypatch, typed
):
    done("report")
    monkeypatch.setattr(MemtuiApp, "on_ready", lambda _: None)
    with Core(Scope(offline=True), gradual=True) as core:
        app = MemtuiApp(core)
        async with app.run_test(size=(150, 40)) as pilot:
            me = Reviewer(app, pilot)
            assert "2+ to review" in me.screen
            assert "All 2+" in me.screen
            if typed:
                me.send(*typed)
                await me.keys_taken()
                assert me.state.cursor == len(NOTES) - 1
            app.window.watcher.start()
            await me.sees("7 to review")
        assert not app.faults
