"""Following files that an owner rewrites in place."""

import os
import threading
import time

import pytest

from memtui.disk import linux
from memtui.errors import Unreadable
from memtui.stores import reader
from memtui.stores.reader import Reader
from memtui.workspace.discovery import stores_at
from tests.safety.world import EXAMPLES
from tests.support.projects import remember

IN_PLACE = ["agent_memory/format1", "instruction_files/claude", "mcp_memory/graph", "gortex/gortex-gob"]


def texts(snapshot):
    return [entry.text for entry in snapshot.entries]


@pytest.fixture
def rules(project):
    (path := project / "CLAUDE.md").write_text("- Use tabs.\n- Ship on Mondays.\n")
    following = Reader(stores_at(path)[0])
    following.read()
    return path, following


@pytest.mark.parametrize("example", IN_PLACE)
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_half_written_file_is_waited_for(example, share, home, project):
    path = EXAMPLES[example](home, project)
    following, whole = Reader(stores_at(path)[0]), path.read_bytes()
    before = texts(following.read())
    path.write_bytes(whole[: int(len(whole) * share)])
    finishing = threading.Timer(0.1, path.write_bytes, [whole])
    finishing.start()
    assert texts(following.read()) == before
    finishing.join()


def test_a_slow_writer_is_waited_for_while_it_has_the_file_open(rules):
    path, following = rules
    if linux.is_open_for_writing(str(path)) is None:
        pytest.skip("this file system cannot tell")
    file = path.open("w")
    print("- Use spaces.", file=file, flush=True)
    finishing = threading.Timer(0.2, lambda: (file.write("- Ship on Mondays.\n"), file.close()))
    finishing.start()
    assert texts(following.read()) == ["Use spaces.", "Ship on Mondays."]
    finishing.join()


def test_an_owner_that_never_rests_is_not_read_as_empty(rules, monkeypatch):
    path, following = rules
    monkeypatch.setattr(reader, "PATIENCE", 0.05)
    read, whole = following.store.read, path.read_bytes()

    def caught_at_the_worst_moment():
        path.write_bytes(b"")
        image = read()
        path.write_bytes(whole + b"- %d\n" % time.time_ns())
        return image

    monkeypatch.setattr(following.store, "read", caught_at_the_worst_moment)
    assert texts(following.read()) == ["Use tabs.", "Ship on Mondays."]


def test_a_file_that_stays_empty_is_believed_in_the_end(rules, monkeypatch):
    path, following = rules
    monkeypatch.setattr(reader, "PATIENCE", 0.05)
    path.write_text("")
    assert following.poll() and not following.snapshot.entries


def test_a_file_that_stays_broken_keeps_its_last_reading(rules, monkeypatch):
    path, following = rules
    monkeypatch.setattr(reader, "PATIENCE", 0.05)
    path.write_bytes(b"- Use \0\0\0")
    with pytest.raises(Unreadable, match="NUL"):
        following.read()
    assert following.error and len(following.snapshot.entries) == 2


def test_a_rewrite_with_the_same_size_and_mtime_is_noticed(rules):
    path, following = rules
    status = path.stat()
    time.sleep(0.02)
    path.write_text("- Use taps.\n- Ship on Mondays.\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert following.poll() and texts(following.snapshot)[0] == "Use taps."
    assert not following.poll()


def test_so_is_one_within_a_tick_of_a_coarse_file_clock(rules, monkeypatch):
    path, following = rules
    frozen = reader.stamps(following.store)
    monkeypatch.setattr(reader, "stamps", lambda store: frozen)
    path.write_text("- Use taps.\n- Ship on Mondays.\n")
    assert not following.poll()
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 3)
    assert following.poll() and texts(following.snapshot)[0] == "Use taps."


@pytest.mark.skipif(not linux.is_on_local_disk("/tmp"), reason="network mounts are always read whole")
def test_of_many_files_only_the_changed_are_read_again_even_with_size_and_mtime_kept(project, monkeypatch):
    monkeypatch.setattr(reader, "_CLOCK_TICK", 0.02)
    folder = remember(project, **{f"note{number}": f"Port {number}." for number in range(12)})
    time.sleep(0.05)
    following = Reader(stores_at(folder)[0])
    before = following.read().image
    changed = folder / "note3.md"
    status = changed.stat()
    changed.write_text(changed.read_text().replace("Port 3", "Port 9"))
    os.utime(changed, ns=(status.st_atime_ns, status.st_mtime_ns))
    after = following.read().image
    assert [path for path in after if after[path] is not before[path]] == [str(changed)]
    assert after[str(changed)] == changed.read_bytes()
