"""What is known about two texts, and the groups of duplicates that follow from it."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

Span = tuple[int, int]
LinkKind = Literal["duplicate", "conflict", "overlap", "repeat"]
"""In an overlap neither note is a copy of the other. In a repeat a note says what a file's items do."""

LONGEST_FACT = 400


REASONS = {
    "number": "they give different numbers",
    "command": "they give different commands",
    "path": "they give different paths",
    "name": "they give different values for the same thing",
    "denial": "one denies what the other says",
    "opposite": "they use opposite words",
    "order": "two things have changed places",
    "change": "one says that this has changed",
}
"""Why two texts conflict, by the kind of difference."""


class PairText(NamedTuple):
    """A text to compare, with what tells its subject."""

    text: str
    context: tuple[str, ...] = ()
    """The headings and lead-in that govern it, the nearest last."""
    topic: str = ""
    """Its title and description."""
    file: str = ""
    """The Markdown file that it is a part of, if it shares one with other texts."""

    @property
    def is_short(self) -> bool:
        return len(self.text) <= LONGEST_FACT and "\n\n" not in self.text

    @property
    def is_fact(self) -> bool:
        """Whether it is a short text that stands alone."""
        return not self.context and self.is_short

    def is_beside(self, other: PairText) -> bool:
        """Whether the two are in files such as web/CLAUDE.md and api/CLAUDE.md, each for its own folder."""
        (folder, name), (their_folder, their_name) = (os.path.split(each.file) for each in (self, other))
        is_nested = f"{folder}/".startswith(f"{their_folder}/") or f"{their_folder}/".startswith(f"{folder}/")
        return (
            bool(folder and their_folder)
            and name == their_name
            and not is_nested
            and "/." not in folder + their_folder
        )


class PairLink(NamedTuple):
    """In a conflict the spans mark the words at odds; in a duplicate, what each text adds to the other.

    A duplicate with a score of 1 is certain: a side with no spans is then wholly covered by the other.
    """

    a: int
    b: int
    kind: LinkKind
    score: float
    why: str
    a_spans: tuple[Span, ...] = ()
    b_spans: tuple[Span, ...] = ()
    a_sentence: Span = (0, 0)
    b_sentence: Span = (0, 0)
    """In a conflict, the two sentences that cannot both hold."""


def clusters(links: Iterable[PairLink]) -> list[list[int]]:
    """Groups of duplicates, each gathered round one text, so that likeness never runs along a chain."""
    graph = _Graph([link for link in links if link.kind in ("duplicate", "conflict")])
    free = set(graph.alike)
    groups = []
    for centre in sorted(free, key=graph.rank):
        if centre in free:
            group = graph.gather(centre, free)
            members = sorted(index for head in group for index in graph.copies[head])
            if len(members) > 1:
                free -= group
                groups.append(members)
    return sorted(groups)


class _Graph:
    """The links, with each set of mere copies folded into its head."""

    def __init__(self, links: list[PairLink]) -> None:
        self.copies = _copies(links)
        head = {index: first for first, indexes in self.copies.items() for index in indexes}
        self.alike: dict[int, dict[int, float]] = {first: {} for first in self.copies}
        self.covers: dict[int, set[int]] = defaultdict(set)
        self.rivals: dict[int, set[int]] = defaultdict(set)
        for link in links:
            a, b = head[link.a], head[link.b]
            for one, other, adds in ((a, b, link.b_spans), (b, a, link.a_spans)):
                if link.kind == "conflict":
                    self.rivals[one].add(other)
                elif one != other:
                    self.alike[one][other] = link.score
                    if link.score >= 1 and not adds:
                        self.covers[one].add(other)

    def rank(self, head: int) -> tuple[int, float, int]:
        return -len(self.covers[head]), -sum(self.alike[head].values()), head

    def gather(self, centre: int, free: set[int]) -> set[int]:
        """The centre, all that it covers, and those of its likes that are like each other too."""
        group, covered, loose = {centre}, [centre], set[int]()
        for head in covered:
            for other in sorted(self.covers[head] & free):
                if other not in group and self.rivals[other].isdisjoint(group):
                    group.add(other)
                    covered.append(other)
        likes = self.alike[centre]
        for other in sorted((free.intersection(likes)) - group, key=lambda head: (-likes[head], head)):
            if self.rivals[other].isdisjoint(group) and (
                not loose or not loose.isdisjoint(self.alike[other])
            ):
                group.add(other)
                loose.add(other)
        return group


def _copies(links: list[PairLink]) -> dict[int, list[int]]:
    """Sets of texts that cover each other, by their lowest index. A conflict splits a set."""
    same: dict[int, list[int]] = {index: [] for link in links for index in (link.a, link.b)}
    rivals: dict[int, set[int]] = defaultdict(set)
    for link in links:
        if link.kind == "conflict":
            rivals[link.a].add(link.b)
            rivals[link.b].add(link.a)
        elif link.score >= 1 and not link.a_spans and not link.b_spans:
            same[link.a].append(link.b)
            same[link.b].append(link.a)
    copies: dict[int, list[int]] = {}
    placed: set[int] = set()
    for first in sorted(same):
        if first in placed:
            continue
        placed.add(first)
        copies[first] = members = [first]
        barred: set[int] = set()
        for member in members:
            barred.update(rivals.get(member, ()))
            for other in same[member]:
                if other not in placed and other not in barred:
                    placed.add(other)
                    members.append(other)
                    barred.update(rivals.get(other, ()))
    return copies
