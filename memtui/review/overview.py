"""All that the screen shows of the desk at one moment, worked out away from the keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memtui.core import Core
from memtui.ledger.journal import PastAction
from memtui.review.queues import Queues

if TYPE_CHECKING:
    from memtui.recall.preview import Alert

_HISTORY_SHOWN = 2000


@dataclass(frozen=True)
class Overview:
    queues: Queues
    history: Sequence[PastAction] = ()
    alerts: Sequence[Alert] = ()
    complete: bool = False
    """Every queue has been worked out. The first frame has only the inbox."""


def opening_overview(core: Core) -> Overview:
    return Overview(
        core.queues(),
        core.journal.history([open_store.identity for open_store in core.open_stores], _HISTORY_SHOWN),
    )


def full_overview(core: Core, alerts: Sequence[Alert]) -> Overview:
    overview = opening_overview(core)
    overview.queues.work_out()
    return Overview(overview.queues, overview.history, alerts, complete=True)
