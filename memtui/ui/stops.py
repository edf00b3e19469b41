"""The places in one row of the inbox at which the next-change key stops."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from memtui.ledger.states import TrackedEntry
from memtui.review.changes import InboxChange
from memtui.review.file_diff import FileDiff, Hunk
from memtui.review.queues import Queues

if TYPE_CHECKING:
    from memtui.review.lost_text import LostSentence

_REWRITTEN = 20
"""With so many lines out, a person cannot tell from the hunks what is gone for good."""


class Stop(NamedTuple):
    """A hunk, or a lost sentence and the hunk that took it out."""

    file: FileDiff
    hunk: Hunk
    lost: LostSentence | None = None

    @property
    def tracked(self) -> TrackedEntry | None:
        return self.hunk.tracked


def stops_of(change: InboxChange, queues: Queues) -> list[Stop]:
    """Return what was lost, then the hunks. One entry of a database is a single page, with no stops."""
    if not change.paths:
        return []
    stops = [Stop(file, hunk) for file in change.files for hunk in file.hunks]
    if change.status != "consolidated" and (change.status == "removed" or change.removed < _REWRITTEN):
        return stops

    def origin(sentence: LostSentence) -> Stop:
        same_file = [stop for stop in stops if (stop.file.old_path or stop.file.path) == sentence.path]
        reaching = (
            stop for stop in same_file if stop.hunk.old_start + len(stop.hunk.removed) > sentence.line
        )
        return next(reaching, same_file[-1])._replace(lost=sentence)

    return [*(origin(sentence) for sentence in queues.lost(change) if sentence.nearest is None), *stops]
