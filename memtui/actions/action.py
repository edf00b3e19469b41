"""What every action has in common, and what is said of it afterwards."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.ledger.journal import ActionKind, PastAction
from memtui.ledger.states import TrackedEntry


class Action(ABC):
    """What a person or an agent asks for, as a value. Saving and the preview both use its one `plan`."""

    offers_undo: ClassVar[bool] = True
    """The app reminds the person of undo after it."""
    erases: ClassVar[bool] = False
    """It leaves no copy of the text that it takes out."""

    @property
    @abstractmethod
    def verb(self) -> str:
        """Its name in the journal and in JSON. It never changes once released."""

    @property
    def done(self) -> str:
        """The word under which the app counts it, such as "merged". Empty if it is not counted."""
        return ""

    @property
    def kind(self) -> ActionKind:
        return "person"

    @property
    def keeps_text(self) -> bool:
        """Text that leaves a store is not lost, because it goes to another."""
        return False

    @property
    def reverses(self) -> PastAction | None:
        return None

    @property
    def on_damaged_store(self) -> bool:
        """It works on the bytes of a store that cannot be parsed."""
        return False

    def resolve(self, context: ActionContext) -> Action:
        """Check the request, and return it with whatever it left open settled. Runs before any lock."""
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        """Return the identities of the stores that it may write."""
        return ()

    def thrown_out(self) -> Sequence[TrackedEntry]:
        """Return the entries that it rejects, so that a later copy of one is known to have come back."""
        return ()

    @abstractmethod
    def plan(self, plan: ActionPlan) -> str:
        """Put its edits and marks in `plan`, and return its summary. Runs again if an owner writes first."""

    def finish(self, context: ActionContext, outcome: Outcome) -> None:  # noqa: B027 (optional)
        """Add to the outcome what is known only after the write."""


@dataclass
class Outcome:
    action: Action
    summary: str
    entries: list[TrackedEntry] = field(default_factory=list)
    """The entries written, as they now stand."""
    remarks: list[str] = field(default_factory=list)
    count: int = 0
    tokens_freed: int = 0
    number: int | None = None
    """Its place in the history. None if it changed nothing."""
    added: list[TrackedEntry] = field(default_factory=list)
    """Those of `entries` that are new to their store."""
    proposal: int | None = None
    """The number of the proposal that it filed."""
