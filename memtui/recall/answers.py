"""A question to recall, and what an agent would be told."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memtui.detectors.mask import masked_excerpt
from memtui.ledger.states import Item

Rules = Literal["owner", "memtui"]
OVER_BUDGET = "over budget"


@dataclass(frozen=True)
class Ask:
    """None means the default of the rules."""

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


class Row(NamedTuple):
    item: Item
    text: str
    tokens: int
    score: float | None = None
    decay: float = 1.0
    why: str = ""
    """Why it was left out."""
    unreviewed: bool = False

    def shown_text(self, reveal: bool) -> str:
        return self.text if reveal else masked_excerpt(self.text, _pieces(self.item))


def _pieces(item: Item) -> list[str]:
    entry = item.entry
    return [entry.text, entry.title or "", *(f"{name}: {value}" for name, value in entry.fields)]


def fitted(rows: list[Row], budget: int, cost: Callable[[Sequence[Row]], int]) -> tuple[list[Row], list[Row]]:
    """The first rows that fit together, and the rest. Lines can cost more together than apart."""
    if cost(rows) <= budget:
        return rows, []
    count = bisect_right(range(1, len(rows)), budget, key=lambda count: cost(rows[:count]))
    return rows[:count], [row._replace(why=OVER_BUDGET) for row in rows[count:]]


class StoreAnswer(NamedTuple):
    store: str
    budget: int | None
    tokens: int
    inexact: str | None = None


@dataclass(eq=False)
class Answer:
    rules: Rules
    hits: list[Row] = field(default_factory=list)
    left_out: list[Row] = field(default_factory=list)
    stores: list[StoreAnswer] = field(default_factory=list)
    budget: int | None = None
    tokens: int = 0
    text: str = ""
    """As the agent gets it."""
    inexact: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    focus: Row | None = None
    """The fate of the entry that was asked about, where it is not even a near miss."""
    withheld: int = 0
    """How many entries were kept from a place in the answer. `left_out` lists only the first few."""

    def shown_text(self, reveal: bool) -> str:
        pieces = (piece for row in self.hits for piece in _pieces(row.item))
        return self.text if reveal else masked_excerpt(self.text, pieces)

    def row_of(self, item: Item) -> Row | None:
        rows = (*self.hits, *self.left_out, *filter(None, [self.focus]))
        return next((row for row in rows if row.item[:2] == item[:2]), None)

    def explain(self, item: Item) -> str:
        """Why this entry is or is not recalled. Any entry that was the answer's `focus` has a reason."""
        if (row := self.row_of(item)) is None:
            return ""
        if row.why:
            return f"not given: {row.why}" + ("" if row.score is None else f" (score {row.score:.2f})")
        score = "" if row.score is None else f", score {row.score:.2f}"
        return f"given to the agent: {self.hits.index(row) + 1} of {len(self.hits)}{score}"


class Difference(NamedTuple):
    """What saving an open edit would change in an answer."""

    answer: Answer
    entering: Sequence[Row]
    leaving: Sequence[Row]
    tokens_freed: int
