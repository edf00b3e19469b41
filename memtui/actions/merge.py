"""Merging entries into one."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, after_edit, by_store
from memtui.actions.supersede import mark_replaced, supersede_or_delete
from memtui.actions.text_checks import check_writing
from memtui.detectors import pairs
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Edit, Entry, Update
from memtui.stores.draft import try_edits
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class MergeEntries(Action):
    """The first entry gets the merged text, and the others go. With no `text`, memtui proposes one."""

    entries: Sequence[TrackedEntry]
    text: str | None = None

    verb = "merge"
    done = "merged"

    def resolve(self, context: ActionContext) -> Action:
        entries = list(dict.fromkeys(self.entries))
        if len(entries) < 2:
            raise Refused("a merge needs two or more different entries")
        check_writing(context.workspace, entries, self.text)
        return replace(self, entries=entries)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return by_store(self.entries)

    def plan(self, plan: ActionPlan) -> str:
        keeper, *others = self.entries
        if keeper.entry.superseded_by:
            raise Refused(f"{keeper.id} is superseded, so no agent would get the merged text")
        survivor, groups = plan.find(keeper), by_store(others)
        text = self._proposed_text(plan, survivor) if self.text is None else self.text
        for store, edits in _merge_edits(plan, keeper, groups, text).items():
            changes = plan.edit(store, edits)
            if store == keeper.store:
                pinned = any(tracked.pinned for tracked in self.entries)
                plan.wrote(keeper._replace(pinned=pinned), after_edit(changes, survivor))
            mark_replaced(plan, groups.get(store, []), changes, keeper)
        plan.count = len(self.entries)
        return f"merged {name_of(others)} into {name_of([keeper])}"

    def _proposed_text(self, plan: ActionPlan, survivor: Entry) -> str:
        merged = proposed_merge(self.entries)
        if "\n" in merged and merged != survivor.text:
            draft = plan.drafts[self.entries[0].store]
            try:
                try_edits(draft.store, draft.snapshot, [Update(survivor, merged)], time.time())
            except Refused:
                return " ".join(merged.split())  # Some formats keep an entry on one line.
        return merged


def proposed_merge(entries: Sequence[TrackedEntry]) -> str:
    return pairs.merged_text([tracked.entry.text for tracked in entries])


def _merge_edits(
    plan: ActionPlan, keeper: TrackedEntry, others: Mapping[str, Sequence[TrackedEntry]], text: str
) -> dict[str, list[Edit]]:
    survivor = plan.find(keeper)
    edits: dict[str, list[Edit]] = {keeper.store: []}
    absorbed: tuple[Entry, ...] = ()
    for store, group in others.items():
        entries = tuple(plan.find(tracked) for tracked in group)
        successor = survivor if store == keeper.store else None
        edits[store] = [supersede_or_delete(plan.open_stores[store], entry, successor) for entry in entries]
        absorbed = entries if successor else absorbed
    if absorbed or text != survivor.text:
        edits[keeper.store].insert(
            0, Update(survivor, None if text == survivor.text else text, absorbs=absorbed)
        )
    return edits
