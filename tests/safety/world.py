"""A home with one example store in it, and ways to tell what state it is in."""

import os
import re
import shutil
import time
from importlib import import_module
from pathlib import Path

from memtui.core import Core
from memtui.disk import database
from memtui.disk.write import differences
from memtui.model import Add
from memtui.stores.draft import try_edits
from memtui.workspace.discovery import stores_at
from memtui.workspace.scope import Scope
from tests.support.stores import load

THOROUGH = os.environ.get("MEMTUI_THOROUGH") == "1"

_FOLDER = Path(__file__).parents[1] / "formats" / "examples"
_MODULES = {
    file.stem: import_module(f"tests.formats.examples.{file.stem}") for file in _FOLDER.glob("[a-z]*.py")
}
EXAMPLES = {
    f"{module}/{name}": build
    for module in sorted(_MODULES)
    for name, build in _MODULES[module].EXAMPLES.items()
}
ONE_OF_EACH_KIND = ("agent_memory/format2", "claude_code/topics", "gortex/gortex-database")
"""One file with a lock, several files, and rows."""


def malformed(example):
    """The (file, bytes) pairs that damage this example."""
    module, name = example.split("/")
    cases = _MODULES[module].MALFORMED
    return [cases[name]] if name in cases else list(cases.values())


def core_on(*paths):
    return Core(Scope(tuple(map(str, paths)), offline=True, force=True))


def living(core):
    return [
        tracked
        for open_store in core.workspace.open_stores
        for tracked in open_store.entries
        if tracked.state != "removed"
    ]


def with_text(core, words):
    (tracked,) = [
        tracked for tracked in living(core) if words in tracked.entry.text and not tracked.entry.superseded_by
    ]
    return tracked


def states(core):
    return {
        tracked.entry.text: tracked.state
        for open_store in core.workspace.open_stores
        for tracked in open_store.entries
    }


def agent_adds(path, text):
    """Save a memory in place, with no lock, journal or temporary file."""
    store = stores_at(path)[0]
    before = load(store)
    after, _ = try_edits(store, before, [Add(text, agent="codex")], time.time())
    changes = differences(before.image, after.image)
    rows = {part: change for part, change in changes.items() if database.is_row(part)}
    for part in changes.keys() - rows.keys():
        Path(part).parent.mkdir(parents=True, exist_ok=True)
        Path(part).write_bytes(changes[part][1])
    if rows:
        database.write_rows(database.file_of(next(iter(rows))), rows)


def files_in(folder):
    """Every file's bytes, by its path from `folder`."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def strays(home):
    """The owners' permanent lock files are meant to stay, and so is the ledger's."""
    passing = re.compile(r"\.tmp$|\.json\.lock$")
    return [name for name in files_in(home) if passing.search(name)]


class HomeCopy:
    """A copy of a home, to go back to. Links between its files are kept."""

    def __init__(self, home):
        self._home, self._files, self._links = home, files_in(home), {}
        self._folders = [parent for parent, _, _ in os.walk(home)]
        for name in self._files:
            self._links.setdefault((home / name).stat().st_ino, []).append(name)

    def return_to(self):
        for parent, folders, names in os.walk(self._home):
            for name in [*names, *(name for name in folders if Path(parent, name).is_symlink())]:
                os.unlink(Path(parent, name))
            for name in [name for name in folders if os.path.join(parent, name) not in self._folders]:
                shutil.rmtree(Path(parent, name), ignore_errors=True)
        for folder in self._folders:
            os.makedirs(folder, exist_ok=True)
        for first, *others in self._links.values():
            (self._home / first).write_bytes(self._files[first])
            for name in others:
                os.link(self._home / first, self._home / name)
