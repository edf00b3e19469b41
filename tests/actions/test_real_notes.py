"""Split, fit, promote and merge on ../shared/corpus: no sentence lost, no new dead link, exact undo."""

import json
import os
import re
from contextlib import contextmanager
from itertools import pairwise
from urllib.parse import unquote

import pytest

from memtui.actions.approve import Approve
from memtui.actions.fit import FitStore
from memtui.actions.merge import MergeEntries
from memtui.actions.promote import PromoteNotes
from memtui.actions.split import SplitNote, headings_to_split
from memtui.actions.undo import Undo
from memtui.core import Core
from memtui.errors import Refused
from memtui.text.passages import passages
from memtui.workspace.scope import Scope
from tests.safety.world import THOROUGH
from tests.support.environment import SHARED
from tests.support.notes import Notes

FOLDER = ".claude/memory/"
PROJECTS = [
    path
    for path in sorted((SHARED / "corpus" / "projects").glob("*.json"))
    if f"{FOLDER}MEMORY.md" in json.loads(path.read_bytes())["files"]
][:: 1 if THOROUGH else 3]
NOTES_TRIED = int(os.environ.get("PYTEST_REAL_NOTES", 2))
"""Of each project, the longest."""
LINK = re.compile(r"\[\[[^\]\n]+\]\]|\[(?:[^\[\]\n]|\[[^\]\n]*\])*\]\([^)\n]+\)")

pytestmark = pytest.mark.parametrize("real", PROJECTS, ids=lambda path: path.stem, indirect=True)


class Real:
    def __init__(self, core, folder, target):
        self.core, self.folder, self.target = core, folder, target

    @property
    def store(self):
        return self.core.workspace.open_store_at(str(self.folder))

    def longest(self):
        notes = [tracked for tracked in self.store.entries if tracked.id.endswith(".md")]
        return sorted(notes, key=lambda tracked: -len(tracked.entry.text))[:NOTES_TRIED]

    def files(self):
        return {
            path: path.read_bytes() for path in [*self.folder.rglob("*.md"), self.target] if path.exists()
        }

    def dead_links(self):
        names = {
            each.lower()
            for tracked in self.store.entries
            for each in (tracked.id[:-3], tracked.id, tracked.entry.title or "")
        }
        dead = set()
        for path, data in self.files().items():
            for link in LINK.findall(re.sub(r"(?s)```.*?```|`[^`\n]*`", "", data.decode())):
                if link.startswith("[[") and link.endswith("]]"):
                    if path == self.target or re.split(r"[|#]", link[2:-2])[0].lower() not in names:
                        dead.add(link)
                    continue
                target = link.rpartition("](")[2][:-1].partition("#")[0]
                if ":" not in target and not (path.parent / unquote(target)).exists():
                    dead.add(target)
        return dead

    @contextmanager
    def checked(self, but_for=()):
        """Around an action. `but_for` are the notes whose front matter and index lines may go."""
        before, dead = self.files(), self.dead_links()
        yield
        after = self.files()
        words = squeezed("\n".join(data.decode() for data in after.values()))
        for path, data in before.items():
            text = re.sub(r"(?s)\A---.*?\n---", "", data.decode().replace("\r", ""))
            if path.name == "MEMORY.md":
                lists = rf"(?m)^[^\w\[]*\d*\W*\[.*\(({'|'.join(map(re.escape, but_for))})\).*(\n  .*)*"
                text = re.sub(lists, "", text) if but_for else text
            for each in passages(LINK.sub("\0", text)) if after.get(path) != data else ():
                if not (each.kind == "heading" and not each.headings and path.name in but_for):
                    assert all(squeezed(piece) in words for piece in each.text.split("\0")), (
                        path.name,
                        each.text,
                    )
        assert self.dead_links() <= dead
        assert [tracked.id for tracked in self.core.queues().entries if tracked.state != "reviewed"] == []
        self.core.run(Undo())
        assert self.files() == before
        assert all(tracked.state == "reviewed" for tracked in self.core.queues().entries)


def squeezed(text):
    return re.sub(r"[\W_]", "", text).lower()


@pytest.fixture
def real(request, home, project):
    files = json.loads(request.param.read_bytes())["files"]
    folder, target = Notes(home, project).folder, project / "CLAUDE.md"
    for name, text in files.items():
        if name.startswith(FOLDER):
            path = folder / name.removeprefix(FOLDER)
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_bytes(text.encode())
    target.write_bytes(files.get("CLAUDE.md", "# Project\n").encode())
    with Core(Scope([str(folder), str(target)], offline=True)) as core:
        core.run(Approve(core.queues().entries))
        yield Real(core, folder, target)


def test_split(real):
    lines = [tracked for tracked in real.store.entries if not tracked.id.endswith(".md")]
    for tracked in [*real.longest(), *lines[:1]]:
        headings = headings_to_split(real.store, tracked)
        for heading in {*headings[:1], *headings[-1:]}:
            try:
                with real.checked():
                    real.core.run(SplitNote(tracked, [heading]))
            except Refused as why:
                assert "no room" in str(why)


@pytest.mark.parametrize("more_lines", [0, 230])
def test_fit(real, more_lines):
    with (real.folder / "MEMORY.md").open("a") as index:
        for number in range(more_lines):
            (real.folder / f"job{number}.md").write_text(f"Job {number} runs at night.\n")
            index.write(f"\n- [Job {number}](job{number}.md) — when job {number} runs")
    real.core.workspace.refresh()
    if waiting := [tracked for tracked in real.core.queues().entries if tracked.state != "reviewed"]:
        real.core.run(Approve(waiting))
    if all(gauge.used <= gauge.limit for gauge in real.store.snapshot.gauges):
        assert real.core.run(FitStore(real.store)).number is None
        return
    with real.checked():
        real.core.run(FitStore(real.store))
        assert not [
            each for tracked in real.store.entries for each in tracked.entry.advice if each.kind == "cut"
        ]
        assert all(gauge.used <= gauge.limit for gauge in real.store.snapshot.gauges)


def test_promote(real):
    for tracked in real.longest():
        with real.checked(but_for=[tracked.id]):
            real.core.run(PromoteNotes([tracked], real.core.workspace.open_store_at(str(real.target))))
            assert not (real.folder / tracked.id).exists()


def test_merge(real):
    for pair in pairwise(real.longest()):
        with real.checked(but_for=[pair[1].id]):
            real.core.run(MergeEntries(pair))
            assert not (real.folder / pair[1].id).exists()
