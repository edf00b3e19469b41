"""What the person is looking at: the tab, the cursor, the selection and the question put to recall."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from weakref import WeakKeyDictionary

from memtui.core import Core
from memtui.detectors import pairs
from memtui.detectors.mask import masked
from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.states import TrackedEntry
from memtui.ledger.unsaved import Unsaved, discard_unsaved
from memtui.model import DAY, Finding
from memtui.recall.answers import Answer, Difference, Question
from memtui.review.changes import InboxChange
from memtui.review.groups import Group
from memtui.review.overview import Overview
from memtui.review.proposals import OpenProposal
from memtui.review.queues import Queues
from memtui.review.upkeep_row import UpkeepRow
from memtui.ui.colours import Colours
from memtui.ui.keymap import Keymap
from memtui.ui.lines import MASKING_MARGIN
from memtui.ui.reader_place import ReaderPlace
from memtui.ui.stops import Stop, stops_of
from memtui.ui.tabs import ALL, INBOX, ORDERS, Row, View, entries_of, key_of, matching
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.actions.action import Outcome

Mode = Literal["list", "filter", "recall", "editor"]
SHOWN_CHARACTERS = 20_000
_WEIGHED = 50


class Message(NamedTuple):
    text: str
    tone: Literal["good", "plain", "bad"] = "plain"
    remarks: Sequence[str] = ()


class LeftText(NamedTuple):
    """What stood in an editor that was closed without saving."""

    file: Path | None
    """Where it is kept, if it is from a run that was cut off."""
    unsaved: Unsaved


@dataclass
class State:
    core: Core
    overview: Overview
    keys: Keymap
    colours: Colours
    reveal_all: bool = False

    mode: Mode = "list"
    view: View = INBOX
    rows: Sequence[Row] = ()
    cursor: int = 0
    filter: str = ""
    order: str = next(iter(ORDERS))
    selection: dict[EntryRef, TrackedEntry] = field(default_factory=dict)
    """As each was when selected, since an approval binds to what was seen."""
    filtered_out: set[EntryRef] = field(default_factory=set)
    """Of the selection, when the rows were last listed."""
    revealed: set[str] = field(default_factory=set)
    detail_scroll: int = 0
    stop: int = 0
    """Which change of the row under the cursor is the current one."""
    stop_is_sought: bool = False
    """The detail pane has yet to scroll to it."""
    reading: list[ReaderPlace] = field(default_factory=list)
    """What the reader shows, after the notes whose links led there. Empty if it is closed."""
    shows_source: bool = False
    sought: str = ""
    """The words searched for in the reader."""
    rewritten_at: float = 0.0
    """When an agent last changed or replaced the entry under the cursor."""

    flagged_at: float = 0.0
    """When the scan last put a flag under the cursor. Approving would dismiss it unread."""

    question: Question = field(default_factory=Question)
    agent_name: str = ""
    """Of the agent that the question names."""
    days_ahead: int = 0
    answer: Answer | None = None
    answered: Question | None = None
    difference: Difference | None = None
    objection: str = ""
    """Why the open edit could not be saved."""
    hit: int = 0

    message: Message | None = None
    notices: list[str] = field(default_factory=list)
    progress: str = "starting"
    left: tuple[LeftText, ...] = ()
    """The newest last."""
    edited_store: str | None = None
    """Where the open editor would save."""
    outcomes: list[Outcome] = field(default_factory=list)
    touched: bool = False
    """A key has been pressed. Until then the cursor stays on top while the scan orders the inbox."""

    _places: dict[str, Hashable] = field(default_factory=dict)
    _project_order: dict[Path | None, int] = field(default_factory=dict)
    _member: tuple[Group, int] | None = None
    _stops: WeakKeyDictionary[InboxChange, list[Stop]] = field(default_factory=WeakKeyDictionary)

    def position(self) -> tuple[object, ...]:
        """Return a value that a key changes if it has any effect."""
        return (
            (self.mode, self.view, self.cursor, self.filter, self.order, self.group and self.member),
            (len(self.selection), set(self.revealed), self.detail_scroll, self.stop),
            ([replace(place) for place in self.reading], self.shows_source, self.sought),
            (self.question, self.days_ahead, self.message, len(self.notices), self.left, len(self.outcomes)),
        )

    @property
    def queues(self) -> Queues:
        return self.overview.queues

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def group(self) -> Group | None:
        return self.row if isinstance(self.row, Group) else None

    @property
    def member(self) -> int:
        """Which entry of the group under the cursor is chosen: at first the newer, or the fullest."""
        group = self.group
        assert group
        if self._member is None or key_of(self._member[0]) != key_of(group):
            weighed = group.entries[:_WEIGHED]
            pinned = next((at for at, tracked in enumerate(weighed) if tracked.pinned), None)
            fullest = (
                pairs.best_to_keep([tracked.entry.text for tracked in weighed]) if pinned is None else pinned
            )
            self._member = group, 1 if group.why or group.repeats_file else fullest
        return self._member[1] % len(group.entries)

    def choose_member(self, step: int) -> None:
        if self.group:
            self._member = self.group, self.member + step

    def stops_of(self, change: InboxChange) -> list[Stop]:
        if change not in self._stops:
            self._stops[change] = stops_of(change, self.queues)
        return self._stops[change]

    @property
    def change(self) -> InboxChange | None:
        return self.row if isinstance(self.row, InboxChange) else None

    @property
    def upkeep_row(self) -> UpkeepRow | None:
        return self.row if isinstance(self.row, UpkeepRow) else None

    @property
    def proposal(self) -> OpenProposal | None:
        return self.row if isinstance(self.row, OpenProposal) else None

    @property
    def stops(self) -> Sequence[Stop]:
        if self.proposal:
            return [Stop(file, hunk) for file in self.proposal.files for hunk in file.hunks]
        return self.stops_of(self.change) if self.change else ()

    @property
    def current_stop(self) -> Stop | None:
        return stops[min(self.stop, len(stops) - 1)] if (stops := self.stops) else None

    @property
    def is_asking(self) -> bool:
        """The person has put a question to the preview, so it is shown even on a small screen."""
        return self.mode == "recall" or self.question != Question() or bool(self.days_ahead)

    @property
    def tracked(self) -> TrackedEntry | None:
        """The entry that is being read, or that holds the current change."""
        if self.reading:
            return self.reading[-1].tracked(self.queues)
        if change := self.change:
            return (self.current_stop and self.current_stop.tracked) or change.entries[0]
        if self.group:
            return self.group.entries[self.member]
        return next(iter(entries_of(self.row)), None)

    @property
    def targets(self) -> list[TrackedEntry]:
        """What an action applies to: the selection, or else the entry under the cursor."""
        return list(self.selection.values()) or ([self.tracked] if self.tracked else [])

    @property
    def whole_targets(self) -> list[TrackedEntry]:
        """As `targets`, but all of a changed file: what approving or reverting applies to."""
        if self.reading:
            return self.reading[-1].entries(self.queues)
        return list(self.selection.values() or entries_of(self.row)) or self.targets

    def is_all_revealed(self, entries: Sequence[TrackedEntry]) -> bool:
        return bool(entries) and all(map(self.is_revealed, entries))

    def mask_for(self, entries: Sequence[TrackedEntry]) -> Callable[[str], str]:
        """Return what hides the secrets in a text of these entries. It keeps the text's length."""
        return str if self.is_all_revealed(entries) else masked

    def time_of(self, tracked: TrackedEntry) -> float | None:
        age = self.core.workspace.ages.of(tracked)
        return age.time if age else None

    def open_store_of(self, tracked: TrackedEntry) -> OpenStore:
        return self.queues.open_stores[tracked.store]

    def is_revealed(self, tracked: TrackedEntry) -> bool:
        return self.reveal_all or tracked.entry.fingerprint in self.revealed

    def shown(self, tracked: TrackedEntry, text: str) -> str:
        """As much of one of its texts as the screen ever shows, masked unless revealed."""
        start = text[: SHOWN_CHARACTERS + MASKING_MARGIN]
        return (start if self.is_revealed(tracked) else masked(start))[:SHOWN_CHARACTERS]

    def current_question(self) -> Question:
        """Return the question to preview. Under owner rules it goes to the store of the entry in view."""
        own = self.tracked or self.upkeep_row or self.proposal
        store = own.store if own else self.answered and self.answered.store
        store = self.edited_store or store
        store = store if store in self.queues.open_stores else next(iter(self.queues.open_stores), None)
        as_of = self.queues.now + self.days_ahead * DAY if self.days_ahead else None
        return replace(
            self.question,
            store=store if self.question.rules == "owner" and not self.question.agent else None,
            as_of=as_of,
            folder=self._other_project(store) if self.question.agent else None,
        )

    def _other_project(self, store: str | None) -> Path | None:
        """Return the store's project, unless the working folder is in it. A user's store keeps the last."""
        open_store = self.queues.open_stores.get(store or "")
        project = open_store.store.project if open_store and not open_store.project_is_gone else None
        if project is None:
            return self.answered.folder if self.answered else None
        places = self.core.workspace.places
        return None if places.cwd.is_relative_to(project) or project == places.main_checkout else project

    def discard_latest_unsaved_edit(self) -> None:
        if self.left and (file := self.left[-1].file):
            discard_unsaved(file)
        self.left = self.left[:-1]

    def rewind(self) -> None:
        """Go back to the top of the detail, and to its first change."""
        self.detail_scroll = self.stop = 0

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self.cursor, self.rewritten_at, self.flagged_at = index, 0.0, 0.0
            self.rewind()

    def switch(self, view: View) -> None:
        if self.row:
            self._places[self.view.name] = key_of(self.row)
        # A search that found nothing in this tab goes on in the next.
        self.view, self.filter, self.cursor = view, "" if self.rows else self.filter, 0
        self.rewind()
        self.selection.clear()
        self.list_rows(self._places.get(view.name))

    def show(self, overview: Overview, by_person: bool) -> None:
        """Take a new overview. The cursor stays on its entry, or else on the nearest that is still listed."""
        row, before, flags = self.row, self._contents(), self._flags_of_row()
        nearby = [
            *self.rows[self.cursor : self.cursor + 50],
            *reversed(self.rows[max(self.cursor - 50, 0) : self.cursor]),
        ]
        settling = not self.touched and not self.queues.findings.compared
        self.overview = overview
        self.selection = {
            key: tracked for key, tracked in self.selection.items() if overview.queues.current(tracked)
        }
        self.list_rows(*(() if settling else map(key_of, nearby)))
        if before and (after := self._contents()) and before != after:
            self.rewritten_at = 0.0 if by_person or settling else time.monotonic()
            if by_person and row and self.row and key_of(row) == key_of(self.row) and self.stops:
                self.stop, self.stop_is_sought = min(self.stop, len(self.stops) - 1), True
            else:
                self.rewind()
        if not by_person and self._flags_of_row() - flags:
            self.flagged_at = time.monotonic()
        self.stop = min(self.stop, max(len(self.stops) - 1, 0))

    def _flags_of_row(self) -> set[Finding]:
        return {flag for tracked in entries_of(self.row) for flag in self.queues.flags(tracked)}

    def _contents(self) -> list[tuple[str, str]]:
        """Return the fingerprint and state of all that the row under the cursor shows."""
        if self.proposal:
            return [(str(self.proposal.proposal.number), "proposed")]
        entries = entries_of(self.row) or ([self.group.entries[self.member]] if self.group else [])
        return [(tracked.entry.placed_fingerprint, tracked.state) for tracked in entries]

    def list_rows(self, *wanted: Hashable) -> None:
        """Work out the rows again, with the cursor on the first of the `wanted` keys that is among them."""
        rows = matching(self.view.rows(self.overview), self.filter, self.queues)
        if self.view is INBOX:
            rows = self._in_settled_order(rows)
        if self.view is ALL and (order := ORDERS[self.order]):
            entries = [row for row in rows if isinstance(row, TrackedEntry)]
            entries.sort(key=lambda tracked: order(self.queues, tracked, self.time_of(tracked)))
            rows = entries
        held, self.rows = key_of(self.rows[self.cursor]) if self.cursor < len(self.rows) else None, rows
        listed = (tracked.ref for row in rows for tracked in entries_of(row))
        self.filtered_out = self.selection.keys() - listed if self.selection else set()
        self.cursor = max(0, min(self.cursor, len(rows) - 1))
        if wanted and rows and key_of(rows[self.cursor]) != wanted[0]:
            places = dict(zip(map(key_of, rows), range(len(rows)), strict=True))
            self.cursor = next((places[key] for key in wanted if key in places), self.cursor)
        if self.row and key_of(self.row) != held:
            self.rewind()

    def _in_settled_order(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Keep the projects as they stood at the first key. One would drop when its flag was dealt with."""
        if not self.touched:
            self._project_order.clear()
        order = self._project_order
        waiting: list[InboxChange | OpenProposal] = [
            row for row in rows if isinstance(row, InboxChange | OpenProposal)
        ]
        for row in waiting:
            order.setdefault(row.project, len(order))
        waiting.sort(key=lambda row: order[row.project])
        return waiting

    def go_to(self, tracked: TrackedEntry) -> None:
        """Put the cursor on an entry, under All if this list lacks it."""
        if self._row_with(tracked) is None:
            self.filter = ""
            self.switch(INBOX if tracked.state == "removed" else ALL)
        self.rewind()
        self.cursor = self._row_with(tracked) or 0

    def _row_with(self, tracked: TrackedEntry) -> int | None:
        holders = (
            at for at, row in enumerate(self.rows) for each in entries_of(row) if each.ref == tracked.ref
        )
        return next(holders, None)
