"""What the person is looking at: the tab, the cursor, the selection and the question put to recall."""

from __future__ import annotations

import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from memtui.core import Core
from memtui.detectors import pairs
from memtui.detectors.mask import masked
from memtui.ledger.states import TrackedEntry
from memtui.ledger.unsaved import Unsaved, discard_unsaved
from memtui.model import DAY
from memtui.recall.answers import Answer, Difference, Question
from memtui.review.groups import Group
from memtui.review.overview import Overview
from memtui.review.queues import Queues
from memtui.ui.colours import Colours
from memtui.ui.keymap import Keymap
from memtui.ui.lines import MASKING_MARGIN
from memtui.ui.tabs import ALL, INBOX, ORDERS, Row, View, key_of, matching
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
    selection: dict[Hashable, TrackedEntry] = field(default_factory=dict)
    """As each was when selected, since an approval binds to what was seen."""
    filtered_out: set[Hashable] = field(default_factory=set)
    """Of the selection, when the rows were last listed."""
    revealed: set[str] = field(default_factory=set)
    detail_scroll: int = 0
    rewritten_at: float = 0.0
    """When an agent last changed or replaced the entry under the cursor."""

    question: Question = field(default_factory=Question)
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
    _member: tuple[Group, int] | None = None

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
            self._member = group, 1 if group.why else fullest
        return self._member[1] % len(group.entries)

    def choose_member(self, step: int) -> None:
        if self.group:
            self._member = self.group, self.member + step

    @property
    def tracked(self) -> TrackedEntry | None:
        if self.group:
            return self.group.entries[self.member]
        return self.row if isinstance(self.row, TrackedEntry) else None

    @property
    def targets(self) -> list[TrackedEntry]:
        """What an action applies to: the selection, or else the entry under the cursor."""
        return list(self.selection.values()) or ([self.tracked] if self.tracked else [])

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
        store = self.tracked.store if self.tracked else self.answered and self.answered.store
        store = self.edited_store or store
        store = store if store in self.queues.open_stores else next(iter(self.queues.open_stores), None)
        as_of = self.queues.now + self.days_ahead * DAY if self.days_ahead else None
        return replace(self.question, store=store if self.question.rules == "owner" else None, as_of=as_of)

    def discard_latest_unsaved_edit(self) -> None:
        if self.left and (file := self.left[-1].file):
            discard_unsaved(file)
        self.left = self.left[:-1]

    def move_to(self, index: int) -> None:
        index = max(0, min(index, len(self.rows) - 1))
        if index != self.cursor:
            self.cursor, self.detail_scroll, self.rewritten_at = index, 0, 0.0

    def switch(self, view: View) -> None:
        if self.row:
            self._places[self.view.name] = key_of(self.row)
        self.view, self.filter, self.cursor, self.detail_scroll = view, "", 0, 0
        self.selection.clear()
        self.list_rows(self._places.get(view.name))

    def show(self, overview: Overview, by_person: bool) -> None:
        """Take a new overview. The cursor stays on its entry, or else on the nearest that is still listed."""
        before = self.tracked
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
        after = self.tracked
        if (
            before
            and after
            and (before.entry.fingerprint, before.state) != (after.entry.fingerprint, after.state)
        ):
            self.detail_scroll = 0
            self.rewritten_at = 0.0 if by_person or settling else time.monotonic()

    def list_rows(self, *wanted: Hashable) -> None:
        """Work out the rows again, with the cursor on the first of the `wanted` keys that is among them."""
        rows = matching(self.view.rows(self.overview), self.filter, self.queues)
        if self.view is ALL and (order := ORDERS[self.order]):
            entries = [row for row in rows if isinstance(row, TrackedEntry)]
            entries.sort(key=lambda tracked: order(self.queues, tracked))
            rows = entries
        self.rows = rows
        self.filtered_out = self.selection.keys() - map(key_of, rows) if self.selection else set()
        self.cursor = max(0, min(self.cursor, len(rows) - 1))
        if wanted and rows and key_of(rows[self.cursor]) != wanted[0]:
            places = dict(zip(map(key_of, rows), range(len(rows)), strict=True))
            self.cursor = next((places[key] for key in wanted if key in places), self.cursor)

    def go_to(self, tracked: TrackedEntry) -> None:
        """Put the cursor on an entry, under All if this list lacks it."""
        if not any(key_of(row) == key_of(tracked) for row in self.rows):
            self.switch(INBOX if tracked.state == "removed" else ALL)
        self.detail_scroll = 0
        self.list_rows(key_of(tracked))
