import errno
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from memtui.disk import locks
from memtui.disk.write import differences, write_parts
from memtui.errors import LockTimeout, Refused
from memtui.formats.agent_memory import AgentMemory
from memtui.model import Add
from memtui.stores.draft import try_edits
from tests.support.agent_memory_owner import Owner, distinct_text
from tests.support.environment import REPOSITORY
from tests.support.stores import load

DIE_HOLDING_THE_LOCK = """
import os, pathlib, sys
from memtui.formats.agent_memory import AgentMemory
with AgentMemory(pathlib.Path(sys.argv[1])).lock():
    os.kill(os.getpid(), 9)
"""


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.05)


def lock_file(store):
    return Path(f"{store.path}.lock")


@pytest.mark.parametrize("version", [2, 3])
def test_memtui_and_either_owner_keep_each_other_out(make, impatient, version):
    store = make()
    owner = Owner(store.path, version)
    with store.lock(), pytest.raises(TimeoutError), owner.lock(wait=0.05):
        pass
    with owner.lock(), pytest.raises(LockTimeout), store.lock():
        pass
    assert sorted(path.name for path in store.path.parent.iterdir()) == ["store.json", "store.json.guard"]


def test_an_old_guard_does_not_make_the_lock_look_abandoned(make):
    store = make()
    Path(f"{store.path}.guard").touch()
    os.utime(f"{store.path}.guard", (0, 0))
    with store.lock(), pytest.raises(TimeoutError), Owner(store.path).lock(wait=0.05):
        pass


def test_a_linked_store_is_locked_under_both_names(make, home):
    target = make().path
    (home / "link.json").symlink_to(target)
    for name in (target, home / "link.json"):
        with AgentMemory(home / "link.json").lock(), pytest.raises(TimeoutError), Owner(name).lock(wait=0):
            pass


@pytest.mark.parametrize("by_locking", [True, False])
def test_the_lock_of_a_killed_memtui_goes_at_once(make, impatient, by_locking):
    store = make()
    subprocess.run([sys.executable, "-c", DIE_HOLDING_THE_LOCK, store.path], cwd=REPOSITORY)
    assert lock_file(store).exists()
    if by_locking:
        with store.lock():
            pass
    else:
        store.clear_stale_lock()
    assert not lock_file(store).exists()


def test_an_owners_lock_is_broken_only_after_a_minute(make, impatient):
    store = make()
    lock_file(store).touch()
    store.clear_stale_lock()
    assert lock_file(store).exists()
    os.utime(lock_file(store), (0, 0))
    with store.lock():
        store.clear_stale_lock()
        assert lock_file(store).exists()
    assert not lock_file(store).exists()


def test_with_no_hard_links_the_lock_is_still_taken_and_marked(make, impatient, monkeypatch):
    def no_links(*paths, **options):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", no_links)
    store = make()
    with store.lock():
        left_behind = lock_file(store).read_bytes()
    assert not lock_file(store).exists()
    lock_file(store).write_bytes(left_behind)
    store.clear_stale_lock()
    assert not lock_file(store).exists()


@pytest.mark.parametrize("suffix", [".lock", ".guard"])
def test_a_link_at_a_locks_name_is_not_followed(make, home, suffix):
    store = make()
    Path(f"{store.path}{suffix}").symlink_to(home / "victim")
    with pytest.raises(Refused, match="not a regular file"), store.lock():
        pass
    assert not (home / "victim").exists()


@pytest.mark.parametrize("version", [2, 3])
def test_no_write_is_lost_beside_four_busy_owners(make, version):
    store = make(version, memories=[])
    command = [sys.executable, "-m", "tests.support.agent_memory_owner", store.path, str(version)]
    owners = [subprocess.Popen([*command, name, "25"], cwd=REPOSITORY) for name in "abcd"]
    added = 0
    while any(owner.poll() is None for owner in owners):
        if len(load(store).entries) > added * 2:
            with store.lock():
                before = load(store)
                after, _ = try_edits(store, before, [Add(distinct_text("memtui", added))], 0)
                write_parts(differences(before.image, after.image))
            added += 1
        else:
            time.sleep(0.005)
    expected = [distinct_text(name, number) for name in "abcd" for number in range(25)]
    expected += [distinct_text("memtui", number) for number in range(added)]
    entries = load(store).entries
    assert [owner.returncode for owner in owners] == [0] * 4 and added
    assert sorted(entry.text for entry in entries) == sorted(expected)
    assert len({entry.id for entry in entries}) == len(entries)
