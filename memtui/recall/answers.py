"""A question to recall, and what an agent would be told."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from memtui.detectors.mask import masked_excerpt
from memtui.ledger.states import TrackedEntry

Rules = Literal["owner", "memtui"]
OVER_BUDGET = "over budget"


@dataclass(frozen=True)
class Question:
    """A query with its limits. None means the default of the rules."""

    query: str = ""
    rules: Rules = "owner"
    boot: bool = False
    k: int | None = None
    budget: int | None = None
    min_score: float | None = None
    type: str | None = None
    decay: bool = True
    as_of: float | None = None
    reviewed_only: bool = False
    store: str | None = None
    """Under owner rules, ask this store alone."""
    agent: str | None = None
    """Under owner rules, ask only for what this agent gets. `Previewer.agents` lists them."""
    folder: Path | None = None
    """Where that agent starts, if not in the working folder."""


class AnswerRow(NamedTuple):
    tracked: TrackedEntry
    text: str
    tokens: int
    score: float | None = None
    decay: float = 1.0
    why: str = ""
    """Why it was left out."""
    unreviewed: bool = False
    excerpt: str = ""
    """The part of a long entry that is given. Empty if all of it is."""

    def shown_text(self, reveal: bool) -> str:
        return self.text if reveal else masked_excerpt(self.text, _pieces(self.tracked))


def _pieces(tracked: TrackedEntry) -> list[str]:
    entry = tracked.entry
    return [entry.text, entry.title or "", *(f"{name}: {value}" for name, value in entry.fields)]


def fitted(
    rows: list[AnswerRow], budget: int, cost: Callable[[Sequence[AnswerRow]], int]
) -> tuple[list[AnswerRow], list[AnswerRow]]:
    """Return the first rows that fit, and the rest. Lines can cost more together than apart."""
    if cost(rows) <= budget:
        return rows, []
    count = bisect_right(range(1, len(rows)), budget, key=lambda count: cost(rows[:count]))
    return rows[:count], [row._replace(why=OVER_BUDGET) for row in rows[count:]]


class GivenFile(NamedTuple):
    """What one file puts into an agent's start. It need not be a store."""

    path: Path
    kind: str
    text: str
    tokens: int
    rows: Sequence[AnswerRow]
    cut: str = ""
    """Why the rest of it is not given, if a limit cuts it."""


class StoreAnswer(NamedTuple):
    store: str
    budget: int | None
    tokens: int
    inexact: str | None = None


@dataclass(eq=False)
class Answer:
    rules: Rules
    hits: list[AnswerRow] = field(default_factory=list)
    left_out: list[AnswerRow] = field(default_factory=list)
    stores: list[StoreAnswer] = field(default_factory=list)
    budget: int | None = None
    tokens: int = 0
    text: str = ""
    """The whole reply, as the agent gets it."""
    inexact: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    focus: AnswerRow | None = None
    """The row of the entry that was asked about, if it is neither a hit nor a near miss."""
    withheld: int = 0
    """How many entries were kept from a place in the answer. `left_out` lists only the first few."""
    files: list[GivenFile] = field(default_factory=list)
    """In one agent's start, the files in the order in which it gets them."""
    passed_over: dict[Path, str] = field(default_factory=dict)
    """In one agent's start, why it gets nothing of a file or folder that it might have loaded."""

    def shown_text(self, reveal: bool) -> str:
        pieces = (piece for row in self.hits for piece in _pieces(row.tracked))
        return self.text if reveal else masked_excerpt(self.text, pieces)

    def row_of(self, tracked: TrackedEntry) -> AnswerRow | None:
        rows = (*self.hits, *self.left_out, *filter(None, [self.focus]))
        return next((row for row in rows if row.tracked.ref == tracked.ref), None)

    def explain(self, tracked: TrackedEntry) -> str:
        """Say why this entry is or is not recalled. The answer's `focus` always has a reason."""
        if (row := self.row_of(tracked)) is None:
            return ""
        if row.why:
            return f"not given: {row.why}" + ("" if row.score is None else f" (score {row.score:.2f})")
        score = "" if row.score is None else f", score {row.score:.2f}"
        return f"given to the agent: {self.hits.index(row) + 1} of {len(self.hits)}{score}"


class Difference(NamedTuple):
    """What saving an open edit would change in an answer."""

    answer: Answer
    entering: Sequence[AnswerRow]
    leaving: Sequence[AnswerRow]
    tokens_freed: int
