"""What a text must be before it is saved."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from memtui.detectors.mask import MASK, masked_field
from memtui.disk import limits
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.workspace.workspace import Workspace

_SHORTEST_MASK = MASK * 3


def check_writing(
    workspace: Workspace, replacing: Sequence[TrackedEntry], text: str | None, *labels: str | None
) -> None:
    """Refuse a text, title or field that no store should get in place of these entries."""
    _check_length(text)
    others = (tracked for open_store in workspace.open_stores for tracked in open_store.entries)
    _check_no_mask((text, *labels), replacing, others)


def _check_length(text: str | None) -> None:
    if text is None:
        return
    if not text.strip():
        raise Refused("the text is empty; to remove a memory, delete it")
    if len(text) > limits.ENTRY_CHARS:
        raise Refused(f"the text is over the limit of {limits.ENTRY_CHARS:,} characters")


def _check_no_mask(
    written: Iterable[str | None], replacing: Sequence[TrackedEntry], others: Iterable[TrackedEntry]
) -> None:
    """Refuse what was copied from a masked screen or report. Dots that are a memory's own may stay."""
    runs = [run for text in written for run in _runs(text or "")]
    for tracked in replacing if runs else ():
        for own in (run for _, value in tracked.entry.readable() for run in _runs(value)):
            if own in runs:
                runs.remove(own)
    if runs and (any(map(_masks, replacing)) or any(_masks(tracked) & set(runs) for tracked in others)):
        raise Refused("the text holds the mask of a secret, which is never saved; redact or reveal it first")


def _runs(text: str) -> list[str]:
    return re.findall(f"{_SHORTEST_MASK}+", text) if _SHORTEST_MASK in text else []


def _masks(tracked: TrackedEntry) -> set[str]:
    shown = ((value, masked_field(name, value)) for name, value in tracked.entry.readable())
    return {run for value, hidden in shown if hidden != value for run in _runs(hidden)}
