"""Making notes of the sections of a long note, or of the index."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.actions.rearrange import holds_no_secret, notes_of, write_rearranged
from memtui.errors import Refused, Unreadable
from memtui.ledger.states import TrackedEntry
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class SplitNote(Action):
    """Each named section becomes a note. A line of the index, or the store itself, stands for the index."""

    source: TrackedEntry | OpenStore
    headings: Sequence[str]

    verb = "split"
    done = "split"
    keeps_text = True

    @property
    def _store(self) -> str:
        return self.source.identity if isinstance(self.source, OpenStore) else self.source.store

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self._store]

    def plan(self, plan: ActionPlan) -> str:
        draft = plan.drafts[self._store]
        notes = notes_of(draft.store, draft.snapshot)
        if not notes:
            raise Refused(f"{draft.store.label} keeps no separate notes, so nothing in it can be split")
        if not self.headings:
            raise Refused("name at least one heading to split at")
        entry = None if isinstance(self.source, OpenStore) else plan.find(self.source)
        note = entry if entry and notes.is_note(entry) else None
        result = notes.split(note, self.headings, time.time(), holds_no_secret)
        if not note:
            sources = (source for move in result.moves for source in move.sources)
            for tracked in map(plan.open_stores[self._store].tracked_of, sources):
                if tracked and tracked.pinned:
                    raise Refused(
                        f"not split: {tracked.id} is pinned, and would no longer be loaded at start"
                    )
            plan.remarks.append("the agent now gets that text only when it opens the note")
        write_rearranged(plan, self._store, result)
        plan.count = 1
        made = ", ".join(move.note_id for move in result.moves)
        return f"split {made} off {note.id if note else notes.index_name}"


def headings_to_split(open_store: OpenStore, tracked: TrackedEntry) -> list[str]:
    """Return the headings at which the entry's note, or the index that it is a line of, can be split."""
    notes = notes_of(open_store.store, open_store.snapshot)
    try:
        return notes.headings(tracked.entry) if notes and tracked.state != "removed" else []
    except Unreadable:
        return []
