import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from memtui.actions.action import Action
from memtui.core import Core
from memtui.errors import LockTimeout
from memtui.formats.gemini_inbox import GeminiInbox
from memtui.stores.places import Places
from memtui.workspace.scope import Scope
from tests.support.commands import done
from tests.support.stores import load


@pytest.fixture
def patch(home, project):
    folder = home / ".gemini/tmp/project"
    path = folder / "memory/.inbox/private/extraction.patch"
    path.parent.mkdir(parents=True)
    path.write_text("--- /dev/null\n")
    (folder / ".project_root").write_text(str(project))
    return path


def test_an_inbox_is_a_store_of_its_project(patch, home, project):
    (store,) = GeminiInbox.discover(Places.around(project))
    assert (load(store).image, load(store).entries) == ({str(patch): b"--- /dev/null\n"}, [])
    assert [(s["format"], s["project"]) for s in done("report")["stores"]] == [("gemini-inbox", str(project))]
    assert not GeminiInbox.discover(Places.around(home))
    assert GeminiInbox.discover(Places.around(home, all_projects=True))


def test_only_a_live_extraction_lock_stops_a_write(patch):
    (store,) = GeminiInbox.recognise(patch.parents[1])
    lock = patch.parents[2] / ".extraction.lock"

    def held(pid, minutes):
        return json.dumps(
            {"pid": pid, "startedAt": (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()}
        )

    for stale in (held(os.getpid(), 36), held(2**22 + 1, 1), held(-1, 1), "[]", "{"):
        lock.write_text(stale)
        with store.lock():
            pass
    lock.write_text(held(os.getpid(), 34))
    with pytest.raises(LockTimeout, match="try again later"), store.lock():
        pass


class EmptyInbox(Action):
    verb = "delete"

    def stores(self, context):
        return [open_store.identity for open_store in context.workspace.open_stores]

    def plan(self, plan):
        for draft in plan.drafts.values():
            draft.replace({})
        return "emptied the inbox"


def test_a_patch_is_deleted_through_the_write_path_and_comes_back_with_undo(patch):
    lock = patch.parents[2] / ".extraction.lock"
    lock.write_text(json.dumps({"pid": os.getpid(), "startedAt": datetime.now(UTC).isoformat()}))
    with Core(Scope()) as core:
        with pytest.raises(LockTimeout):
            core.run(EmptyInbox())
        assert patch.exists()
        lock.unlink()
        core.run(EmptyInbox())
    assert not patch.exists()
    done("undo")
    assert patch.read_text() == "--- /dev/null\n"
