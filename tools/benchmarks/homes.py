"""Scratch homes of Claude Code projects with page-long notes: made up, or the corpus where it is at hand."""

import os
import random
import shutil
import subprocess
import sys
from contextlib import chdir, contextmanager
from unittest.mock import patch

from memtui.actions.approve import Approve
from memtui.core import Core
from memtui.formats.claude_code.slugs import slug_of
from memtui.workspace.scope import Scope
from tests.support.environment import DOWNLOADS, SHARED, scratch_environment
from tests.support.projects import note, write
from tests.support.tokenizer import install_table
from tools.benchmarks.bench import sentence

_LAY_OUT = SHARED / "corpus" / "lay-out"
_PROJECTS, _NOTES_EACH = 28, 25


class Home:
    """It has no model, which nothing timed here waits for. Findings are kept between runs in .cache."""

    def __init__(self, name):
        self.folder = DOWNLOADS.resolve() / "benchmark" / f"home-{name}"
        cache = DOWNLOADS.resolve() / "benchmark" / f"cache-{name}"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        # The checkout round it must not pass for its project.
        (self.folder / ".git").mkdir()
        cache.mkdir(exist_ok=True)
        self.environment = scratch_environment(self.folder) | {
            "MEMTUI_CACHE": str(cache),
            "TIKTOKEN_CACHE_DIR": str(install_table(cache / "tiktoken")),
            "COLORTERM": "truecolor",
        }

    def fill(self):
        """Lays out many projects, and says which."""
        if _LAY_OUT.exists():
            subprocess.run([sys.executable, _LAY_OUT, self.folder], check=True, stdout=subprocess.DEVNULL)
            return "the corpus"
        for number in range(_PROJECTS):
            self.add_project(f"project-{number}", _NOTES_EACH)
        return f"{_PROJECTS} made-up projects"

    def add_project(self, name, notes):
        project, chance = self.folder / "work" / name, random.Random(name)
        (project / ".git").mkdir(parents=True)
        rules = "".join(f"## Part {part}\n{_bullets(chance, 10)}\n" for part in range(6))
        write(project, {"CLAUDE.md": rules})
        names = [f"note{number:04}" for number in range(notes)]
        files = {f"{name}.md": note(name, _page(chance)) for name in names}
        files["MEMORY.md"] = "".join(f"- [{name}]({name}.md) — {sentence(chance)[:70]}\n" for name in names)
        write(self.folder / ".claude" / "projects" / slug_of(project) / "memory", files)
        return project

    @contextmanager
    def core(self, folder):
        with patch.dict(os.environ, self.environment, clear=True), chdir(folder), Core(Scope()) as core:
            yield core

    def review(self, project, waiting):
        """Scans the project, and approves all but its first `waiting` notes."""
        with self.core(project) as core:
            core.wait_for_tools()
            entries = core.scan().entries
            left = {f"note{number:04}.md" for number in range(waiting)}
            core.run(Approve([tracked for tracked in entries if tracked.id not in left]))


def _bullets(chance, count):
    return "".join(f"- {sentence(chance)}\n" for _ in range(count))


def _page(chance):
    sections = (
        f"## {title}\n\n{sentence(chance)}\n\n{_bullets(chance, 4)}" for title in ("How", "Why", "Traps")
    )
    return "\n".join(sections).strip()
