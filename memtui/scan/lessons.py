"""Lessons that several projects have each saved, and that could move up to the user's own store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.pairs import PairLink, PairText, clusters
from memtui.model import Advice, Entry
from memtui.scan.entries import comparable
from memtui.scan.pair_texts import project_of
from memtui.text.passages import passages
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

_FEWEST_WORDS = 4
_OPENING_READ = 1000


class Lesson(NamedTuple):
    project: Path
    store: str
    entry: Entry


def lessons_of(open_stores: Sequence[OpenStore]) -> dict[PairText, list[Lesson]]:
    """Return what agents saved in each project, by its opening. Instruction files belong to their team."""
    stores = [
        (project, open_store)
        for open_store in open_stores
        if (project := project_of(open_store.store)) and open_store.store.format != "instruction-files"
    ]
    lessons: dict[PairText, list[Lesson]] = {}
    for project, open_store in stores if len({project for project, _ in stores}) > 1 else ():
        for entry in filter(comparable, open_store.snapshot.entries):
            opening = _opening(entry.full_text)
            if opening.is_fact and len(opening.text.split()) >= _FEWEST_WORDS:
                lessons.setdefault(opening, []).append(Lesson(project, open_store.identity, entry))
    return lessons


def _opening(text: str) -> PairText:
    """A note gives its rule first, and then its reasons, which differ from project to project."""
    if PairText(text).is_short:
        return PairText(text)
    first = next((each for each in passages(text[:_OPENING_READ]) if each.kind != "heading"), None)
    is_rule = first and first.kind in ("prose", "item") and not first.text.rstrip("*").endswith(":")
    return PairText(first.text if first and is_rule else "")


def shared_lesson_advice(
    lessons: dict[PairText, list[Lesson]], links: Sequence[PairLink]
) -> Iterator[tuple[str, Entry, Advice]]:
    """Yield the store, entry and advice for each lesson that another project has too."""
    holders, groups = list(lessons.values()), clusters(links)
    linked = {row for group in groups for row in group}
    for group in (*groups, *([row] for row in range(len(holders)) if row not in linked)):
        alike = [lesson for row in group for lesson in holders[row]]
        projects = {lesson.project for lesson in alike}
        for lesson in alike if len(projects) > 1 else ():
            others = sorted(project.name for project in projects - {lesson.project})
            named = " and ".join(others) if len(others) < 3 else counted(len(others), "other project")
            yield (
                lesson.store,
                lesson.entry,
                Advice("shared-lesson", f"also saved in {named}: move it up to your own store"),
            )
