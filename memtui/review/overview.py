"""All that the screen shows of the desk at one moment, worked out away from the keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memtui.core import Desk
from memtui.ledger.journal import Action
from memtui.review.queues import Board

if TYPE_CHECKING:
    from memtui.recall.preview import Alert

_HISTORY_SHOWN = 2000


@dataclass(frozen=True)
class Scene:
    board: Board
    history: Sequence[Action] = ()
    alerts: Sequence[Alert] = ()
    complete: bool = False
    """Every queue has been worked out. The first frame has only the inbox."""


def opening_scene(desk: Desk) -> Scene:
    return Scene(
        desk.board(), desk.journal.history([shelf.identity for shelf in desk.shelves], _HISTORY_SHOWN)
    )


def full_scene(desk: Desk, alerts: Sequence[Alert]) -> Scene:
    scene = opening_scene(desk)
    scene.board.work_out()
    return Scene(scene.board, scene.history, alerts, complete=True)
