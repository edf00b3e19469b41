"""Finds signs that an entry is out of date: a missing file, a deleted branch or a past deadline."""

from __future__ import annotations

from pathlib import Path

from memtui.detectors.staleness.branches import gone_branches
from memtui.detectors.staleness.deadlines import past_deadlines
from memtui.detectors.staleness.git_history import Git, GitHistory
from memtui.detectors.staleness.missing_files import missing_files
from memtui.detectors.staleness.project_files import ProjectFiles
from memtui.model import Advice


class Checkout:
    """A project's files and history, as they are when first asked for."""

    def __init__(self, project: Path, git: Git) -> None:
        self.history = GitHistory(git)
        self.files = ProjectFiles(project, self.history)


def stale_advice(text: str, written: float | None, now: float, checkout: Checkout | None) -> list[Advice]:
    """Return the advice in the order of the text. `written` and `now` are Unix seconds."""
    advice = list(past_deadlines(text, written, now))
    if checkout:
        advice += [*missing_files(text, checkout.files), *gone_branches(text, checkout.history)]
    return sorted(advice, key=lambda item: item.start)
