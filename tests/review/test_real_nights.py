"""The diff of each real night in ../shared/corpus, against the night's own files."""

import json
import subprocess
import sys

import pytest

from memtui.actions.approve import Approve
from memtui.core import Core
from memtui.review.files import file_diffs
from memtui.workspace.scope import Scope
from tests.support.environment import SHARED

NIGHTS = sorted((SHARED / "corpus" / "nights").glob("*.json"))


@pytest.mark.parametrize("night", NIGHTS, ids=lambda night: night.stem)
def test_the_diff_is_between_the_nights_own_files(night, home, monkeypatch):
    (home / "data").mkdir()  # With no projects folder, only the night's memory is laid out.
    (home / "data" / "nights").symlink_to(night.parent)

    def lay_out(state):
        command = [SHARED / "corpus" / "lay-out", home, "--data", home / "data", "--night", night.stem, state]
        return subprocess.check_output([sys.executable, *command], text=True).strip()

    monkeypatch.chdir(lay_out("before"))
    with Core(Scope(offline=True)) as core:
        core.run(Approve(core.queues().entries))
        lay_out("after")
        core.workspace.refresh()
        changes, files = core.queues().changes, file_diffs(core.queues())
    record = json.loads(night.read_bytes())
    before, after = (
        {path.rpartition("/")[2]: text.splitlines() for path, text in record[side].items()}
        for side in ("before_files", "after_files")
    )
    assert {
        (file.old_path or file.path).rpartition("/")[2]: file.before for file in files if file.before
    } == before
    assert {file.path.rpartition("/")[2]: file.after for file in files if file.after} == after
    assert len(changes) <= len(before | after)
    in_rows = sum(change.added for change in changes), sum(change.removed for change in changes)
    assert in_rows == (sum(file.added for file in files), sum(file.removed for file in files))
