"""All that the app shows at one moment, worked out away from the keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.changes import InboxChange
from memtui.review.proposals import OpenProposal
from memtui.review.queues import Queues
from memtui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memtui.review.upkeep_row import UpkeepRow
    from memtui.workspace.elsewhere import Elsewhere
    from memtui.workspace.stranded import Stranded

_HISTORY_SHOWN = 2000


class Alert(NamedTuple):
    """An entry that must answer a saved query, and does not."""

    query: str
    tracked: TrackedEntry
    why: str


@dataclass(frozen=True)
class Overview:
    queues: Queues
    history: Sequence[PastAction] = ()
    alerts: Sequence[Alert] = ()
    complete: bool = False
    """Every queue has been worked out. The first frame has only the inbox."""
    upkeep: Sequence[UpkeepRow] = ()
    unopened: int = 0
    """How many projects in scope are still to be opened."""
    unread: Sequence[str] = ()
    """For each project or path in scope that could not be opened, why."""
    elsewhere: Elsewhere | None = None
    """What waits in the projects out of scope. None until it has been counted."""
    stranded: Sequence[Stranded] = ()

    @cached_property
    def inbox(self) -> Sequence[InboxChange | OpenProposal]:
        """The changes and the proposals, by project."""
        by_project: dict[Path | None, list[InboxChange | OpenProposal]] = {}
        waiting: list[InboxChange | OpenProposal] = [*self.queues.changes, *self.queues.proposals]
        for row in waiting:
            by_project.setdefault(row.project, []).append(row)
        return [row for rows in by_project.values() for row in rows]

    @property
    def unreadable(self) -> int:
        return len(self.unread) + sum(bool(each.error) for each in self.queues.open_stores.values())

    @property
    def is_partial(self) -> bool:
        """The older entries of a large store are still to be opened."""
        return any(open_store.is_partial for open_store in self.queues.open_stores.values())

    @property
    def is_all_counted(self) -> bool:
        return not self.unopened and self.elsewhere is not None


def opening_overview(workspace: Workspace, queues: Queues) -> Overview:
    history = workspace.history(_HISTORY_SHOWN)
    return Overview(queues, history, unopened=workspace.unopened, unread=workspace.unread)
