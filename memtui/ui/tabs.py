"""The seven tabs: what each lists, and what it says when there is nothing."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.changes import InboxChange
from memtui.review.groups import Group
from memtui.review.overview import Overview
from memtui.review.proposals import OpenProposal
from memtui.review.queues import Queues
from memtui.review.upkeep_row import UpkeepRow

Row = InboxChange | OpenProposal | TrackedEntry | UpkeepRow | Group | PastAction


class View(NamedTuple):
    name: str
    short: str
    rows: Callable[[Overview], Sequence[Row]]
    empty: str
    advice: str
    """Commands are named in braces, and shown by their keys."""


INBOX = View(
    "Inbox",
    "In",
    lambda overview: overview.inbox,
    "Nothing to review",
    "What an agent saves shows up here by itself. {recall} asks what it will be told, {tab_6} lists all.",
)
FLAGGED = View(
    "Flagged",
    "Flag",
    lambda overview: overview.queues.flagged,
    "Nothing flagged",
    "That is not the same as safe: a planted false fact looks like any other. {tab_1} goes to the inbox.",
)
DUPLICATES = View(
    "Duplicates",
    "Dup",
    lambda overview: [*overview.queues.duplicates, *overview.queues.overlaps],
    "No duplicates found",
    "To merge entries yourself, select them with {select} in any list and press {merge}.",
)
CONFLICTS = View(
    "Conflicts",
    "Conf",
    lambda overview: overview.queues.conflicts,
    "No conflicts found",
    "To replace an entry that is out of date, press {supersede} on it in any list.",
)
FADING = View(
    "Fading",
    "Fade",
    lambda overview: overview.upkeep,
    "Nothing is fading",
    "Finished work, paths that are gone, dead links and faded entries come here, each with its remedy.",
)
ALL = View(
    "All",
    "All",
    lambda overview: overview.queues.living,
    "No memories yet",
    "{new} writes one, and `memtui demo` shows memtui at work.",
)
HISTORY = View(
    "History",
    "Hist",
    lambda overview: overview.history,
    "No actions yet",
    "All that you do is listed here, and can be undone even after a restart.",
)
VIEWS = (INBOX, FLAGGED, DUPLICATES, CONFLICTS, FADING, ALL, HISTORY)

ORDERS: dict[str, Callable[[Queues, TrackedEntry, float | None], float] | None] = {
    "store order": None,
    "newest first": lambda queues, tracked, time: -(time or 0.0),
    "oldest first": lambda queues, tracked, time: time or float("inf"),
    "longest first": lambda queues, tracked, time: -len(tracked.entry.text),
    "most faded first": lambda queues, tracked, time: queues.decay(tracked),
}


def entries_of(row: Row | None) -> Sequence[TrackedEntry]:
    """Return the entries that approving or selecting the row covers."""
    if isinstance(row, UpkeepRow):
        return [row.tracked] if row.tracked else ()
    return row.entries if isinstance(row, InboxChange) else [row] if isinstance(row, TrackedEntry) else ()


def can_be_swept(row: Row) -> bool:
    return isinstance(row, UpkeepRow) and bool(row.remedy and row.tracked and not row.tracked.pinned)


def key_of(row: Row) -> Hashable:
    """Return what the cursor holds on to while the list changes around it."""
    if isinstance(row, TrackedEntry):
        return row.ref
    if isinstance(row, OpenProposal):
        return row.proposal.number
    if isinstance(row, InboxChange):
        return row.key
    if isinstance(row, UpkeepRow):
        return row.tracked.ref if row.tracked else (row.store, row.advice[0].kind)
    if isinstance(row, PastAction):
        return row.number
    refs = tuple(tracked.ref for tracked in row.entries[: 2 if row.why or row.is_overlap else 1])
    return (*refs, row.signature) if row.why else refs


def matching(rows: Sequence[Row], words: str, queues: Queues) -> Sequence[Row]:
    """Return the rows that have every word in their text, title, id, type, author, store or state."""
    wanted = words.casefold().split()
    if not wanted:
        return rows
    labels = {identity: open_store.store.label for identity, open_store in queues.open_stores.items()}

    def searched(row: Row) -> str:
        if isinstance(row, PastAction):
            return row.summary
        if isinstance(row, Group | InboxChange):
            return " ".join(map(searched, row.entries))
        if isinstance(row, OpenProposal):
            return f"proposal {row.title} {row.proposal.why} {row.proposal.text or ''}"
        if isinstance(row, UpkeepRow):
            reasons = (f"{advice.kind} {advice.why}" for advice in row.advice)
            return " ".join((*reasons, searched(row.tracked) if row.tracked else labels[row.store]))
        entry = row.entry
        pinned = "pinned" if row.pinned else ""
        facts = (row.id, entry.type, entry.agent, labels[row.store], row.state, pinned)
        return " ".join((entry.full_text, entry.title or "", entry.description, entry.where, *facts))

    return [row for row in rows if all(map(searched(row).casefold().__contains__, wanted))]
