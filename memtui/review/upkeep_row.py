"""One row of the upkeep list, and what its remedy saves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memtui.ledger.states import TrackedEntry
from memtui.model import Advice

if TYPE_CHECKING:
    from memtui.review.remedies import Remedy


class Saving(NamedTuple):
    """The tokens that a remedy saves."""

    at_start: int = 0
    """In every run: the part of the entry that its agent is given unasked."""
    on_demand: int = 0
    """Each time the agent opens or recalls the entry."""
    exact: bool = True

    @property
    def label(self) -> str:
        about = "" if self.exact else "~"
        parts = ((self.at_start, "a run"), (self.on_demand, "when read"))
        return ", ".join(f"{about}{tokens:,} {when}" for tokens, when in parts if tokens)


class UpkeepRow(NamedTuple):
    store: str
    tracked: TrackedEntry | None
    """None for a trouble of the whole store."""
    advice: Sequence[Advice]
    """The first is the main reason."""
    remedy: Remedy | None
    saves: Saving = Saving()
