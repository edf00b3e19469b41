"""What the commands that run an action share: the entries named, and the outcome printed."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence

from memtui.actions.action import Outcome
from memtui.cli.output import emit, reference, say, tell
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.ledger.states import TrackedEntry
from memtui.text.safe import one_line


def announce(core: Core, arguments: Namespace, outcome: Outcome, **more: object) -> int:
    if arguments.json:
        entries = [
            {**reference(core, tracked), "fingerprint": tracked.entry.fingerprint, "state": tracked.state}
            for tracked in outcome.entries
        ]
        first = entries[0] if entries else {}
        emit(
            {
                "action": outcome.action.verb,
                "summary": outcome.summary,
                **first,
                **more,
                "entries": entries,
                "remarks": outcome.remarks,
            }
        )
    else:
        say(one_line(outcome.summary[:1].upper() + outcome.summary[1:]) + ".")
    for remark in outcome.remarks:
        tell(one_line(masked(remark)))
    return 0


def named_entries(
    core: Core, ids: Sequence[str], expect: str | None = None, to_erase: bool = False
) -> list[TrackedEntry]:
    """Return the entries with these ids, each once. With `to_erase`, deleted entries count too."""
    if expect is not None and len(ids) != 1:
        raise MemtuiError("--expect goes with exactly one id")
    if to_erase:
        return list(
            dict.fromkeys(tracked for name in ids for tracked in core.workspace.find_to_erase(name, expect))
        )
    return list(dict.fromkeys(core.workspace.find(name, expect) for name in ids))
