"""A full disk, read-only files, and stores that go or are swapped while open."""

import errno
import os
import resource
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from memtui.actions.edit import EditEntries
from memtui.actions.repair import Rebuild
from memtui.actions.undo import Undo
from memtui.disk.database import file_of
from memtui.errors import MemtuiError, Refused
from tests.safety.action_trial import ActionTrial
from tests.safety.actions import FIRST, prepare
from tests.safety.kill import Child, killed_at, steps_that_write
from tests.safety.world import (
    EXAMPLES,
    ONE_OF_EACH_KIND,
    THOROUGH,
    core_on,
    living,
    states,
    strays,
    with_text,
)
from tests.support.patience import no_waiting  # noqa: F401

SOME = EXAMPLES if THOROUGH else ONE_OF_EACH_KIND
PAGE = 4096


@contextmanager
def small_disk(folder):
    """Moves the folder onto a tmpfs, and gives a function that leaves so many bytes free on it."""
    kept = folder.with_name(f"{folder.name}-kept")
    shutil.copytree(folder, kept)
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting is not allowed here; the test with a file size limit stands in")

    def leave(free):
        filler.truncate(0)
        if free is not None:
            os.pwrite(filler.fileno(), bytes(shutil.disk_usage(folder).free - free), 0)

    try:
        shutil.copytree(kept, folder, dirs_exist_ok=True)
        shutil.rmtree(kept)
        with tempfile.TemporaryFile(dir=folder) as filler:  # It has no name, so no store reads it.
            yield leave
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def attempt(setup):
    try:
        setup.act()
    except MemtuiError as error:
        return str(error)
    return None


@pytest.mark.parametrize("example", SOME)
@pytest.mark.parametrize("disk", ["store", "ledger"])
def test_a_full_disk(example, disk, home, project, record_property):
    setup = ActionTrial(example, "move-in", home, project)
    path = setup.paths[0]
    folder = home / ".memtui" if disk == "ledger" else path if path.is_dir() else path.parent
    failures = 0
    with small_disk(folder) as leave:
        for free in range(0, 100 * PAGE, PAGE if THOROUGH else 3 * PAGE):
            setup.start.return_to()
            leave(free)
            if failure := attempt(setup):
                assert any(words in failure for words in ("No space", "disk")), failure
                with core_on(*setup.paths) as core:
                    assert living(core), "one can still look while the disk is full"
            leave(None)
            happened = setup.check(f"{free} bytes free")
            assert happened == (not failure or "will finish it" in failure), failure
            if not failure:
                break
            failures += 1
    assert failures and not failure
    record_property("full disks", failures)


@pytest.mark.parametrize("example", SOME)
def test_a_limit_on_file_size(example, home, project):
    setup = ActionTrial(example, "merge-across", home, project)
    failures = []
    for limit in (0, 20_000, 45_000, 10**7):
        setup.start.return_to()

        def limited(limit=limit):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
            return attempt(setup)

        failures.append(Child(limited).result())
        assert setup.check(limit) or failures[-1]
    assert failures[0] and not failures[-1]


@pytest.mark.parametrize("example", SOME)
@pytest.mark.parametrize("what", ["file", "folder"])
def test_a_move_out_of_a_read_only_store_changes_neither_store(example, what, home, project):
    setup = ActionTrial(example, "move-out", home, project)
    with core_on(setup.paths[0]) as core:
        files = {Path(file_of(part)) for part in core.workspace.open_stores[0].snapshot.image}
    places = files if what == "file" else {file.parent for file in files}
    for place in places:
        place.chmod(0o555)
    failure = attempt(setup)
    for place in places:
        place.chmod(0o755)
    assert "read-only" in failure or os.strerror(errno.EACCES) in failure
    assert not setup.check(what)


@pytest.mark.parametrize("example", SOME)
def test_a_store_deleted_while_open_is_not_written_and_can_be_restored(example, home, project):
    paths = prepare(example, "edit", home, project)
    with core_on(*paths) as core:
        seen, before = with_text(core, FIRST), states(core)
        files = {Path(file_of(part)) for part in core.workspace.open_stores[0].snapshot.image}
        in_database = any(file.read_bytes().startswith(b"SQLite") for file in files)
        for file in files:
            file.unlink()
        with pytest.raises(Refused, match="no longer in the store"):
            core.run(EditEntries([seen], "Kestrels have left."))
        assert states(core)[seen.entry.text] == "removed"
        if in_database:
            with pytest.raises(Refused, match=r"start the agent once|run Claude Code in this project"):
                core.run(Rebuild(core.workspace.open_stores[0]))
            assert not any(file.exists() for file in files)
        else:
            assert not any(file.exists() for file in files)
            core.run(Rebuild(core.workspace.open_stores[0]))
            approved = {tracked.entry.text for tracked in living(core) if tracked.state == "reviewed"}
            assert approved >= {text for text, state in before.items() if state == "reviewed"} - {""}
    assert not strays(home)


def test_a_project_deleted_after_a_crash_is_not_made_again(home, project):
    setup = ActionTrial("agent_memory/format2", "edit", home, project)
    last = steps_that_write(setup.act, home)[-3]
    setup.start.return_to()
    assert killed_at(last, setup.act)
    shutil.rmtree(setup.paths[0].parent)
    with core_on(setup.paths[1]) as core:
        assert not core.workspace.journal.unfinished()
    assert not setup.paths[0].parent.exists()


def test_a_file_swapped_by_git_checkout_while_open(project):
    def git(*words):
        identity = ["-c", "user.name=Ines", "-c", "user.email=ines@example.org"]
        subprocess.run(["git", *identity, *words], check=True, capture_output=True)

    path, trunk, branch = (
        project / "CLAUDE.md",
        "- Use tabs.\n- Ship on Mondays.\n",
        "- Use tabs.\n- Pears bruise.\n",
    )
    git("init", "-b", "trunk")
    for text, switch in ((trunk, ("-b", "pears")), (branch, ("trunk",))):
        path.write_text(text)
        git("add", ".")
        git("commit", "-m", "Rules")
        git("checkout", *switch)
    with core_on(path) as core:
        seen = living(core)
        git("checkout", "pears")
        with pytest.raises(Refused, match="no longer in the store"):
            core.run(EditEntries([seen[1]], "Ship on Fridays."))
        assert path.read_text() == branch
        core.run(EditEntries([seen[0]], "Use spaces."))
        assert path.read_text() == branch.replace("tabs", "spaces")
        git("checkout", "--force", "trunk")
        with pytest.raises(Refused, match="cannot undo"):
            core.run(Undo())
        assert path.read_text() == trunk
