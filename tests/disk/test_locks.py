import fcntl
import os
import signal

import pytest

from memtui.disk import locks
from memtui.errors import LockTimeout, Refused
from tests.safety.kill import KILLED, Child


def test_an_owner_is_kept_out_and_the_lock_file_stays(tmp_path):
    with locks.flock(path := tmp_path / "a.lock"), path.open("a") as theirs, pytest.raises(BlockingIOError):
        fcntl.flock(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert path.exists()


def test_an_owners_lock_is_waited_for_but_not_for_ever(tmp_path):
    with (path := tmp_path / "a.lock").open("a") as theirs:
        fcntl.flock(theirs, fcntl.LOCK_EX)
        with pytest.raises(LockTimeout, match="has held this lock"), locks.flock(path, 0.02):
            pass


def test_a_killed_process_holds_nothing(tmp_path):
    def die_holding():
        with locks.flock(tmp_path / "a.lock"), locks.folders_held([str(tmp_path)]):
            os.kill(os.getpid(), signal.SIGKILL)

    assert Child(die_holding).result() is KILLED
    with locks.flock(tmp_path / "a.lock", 0), locks.folders_held([str(tmp_path)]):
        assert os.listdir(tmp_path) == ["a.lock"]


def test_a_link_at_the_locks_name_is_not_followed(tmp_path):
    (tmp_path / "diary").write_text("dear")
    (tmp_path / "a.lock").symlink_to(tmp_path / "diary")
    with pytest.raises(Refused), locks.flock(tmp_path / "a.lock"):
        pass
    assert (tmp_path / "diary").read_text() == "dear"


def test_one_writer_at_a_time_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.05)
    with locks.folders_held([str(tmp_path)]), pytest.raises(LockTimeout), locks.folders_held([str(tmp_path)]):
        pass
