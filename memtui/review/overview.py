"""All that the app shows at one moment, worked out away from the keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.queues import Queues
from memtui.workspace.workspace import Workspace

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


def opening_overview(workspace: Workspace, queues: Queues) -> Overview:
    return Overview(queues, workspace.history(_HISTORY_SHOWN))


def full_overview(workspace: Workspace, queues: Queues, alerts: Sequence[Alert]) -> Overview:
    queues.work_out()
    return Overview(queues, workspace.history(_HISTORY_SHOWN), alerts, complete=True)
