"""Changing the text, title, type or fields of entries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, by_store
from memtui.actions.text_checks import check_writing
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, Update
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore


@dataclass(frozen=True)
class EditEntries(Action):
    """None leaves a part as it is."""

    entries: Sequence[TrackedEntry]
    text: str | None = None
    title: str | None = None
    type: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)

    verb = "edit"
    done = "edited"

    def resolve(self, context: ActionContext) -> Action:
        check_writing(context.workspace, self.entries, self.text, self.title, *self.fields.values())
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return by_store(self.entries)

    def plan(self, plan: ActionPlan) -> str:
        for store, group in by_store(self.entries).items():
            stored = [plan.find(tracked) for tracked in group]
            updates = [update_of(entry, self.text, self.title, self.type, self.fields) for entry in stored]
            became = dict(plan.edit(store, [update for update in updates if update]))
            for tracked, entry in zip(group, stored, strict=True):
                plan.wrote(tracked, became.get(entry) or entry)
        plan.count = len(self.entries)
        return f"edited {name_of(self.entries)}"

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        if outcome.number is None:
            outcome.summary = f"left {name_of(self.entries)} alone: nothing would change"


def update_of(
    entry: Entry, text: str | None, title: str | None, type: str | None, fields: Mapping[str, str]
) -> Update | None:
    """Return an update of only what differs, so that saving an untouched entry writes nothing."""
    current = dict(entry.fields)
    update = Update(
        entry,
        None if text == entry.text else text,
        None if title == (entry.title or "") else title,
        None if type == entry.type else type,
        {name: value for name, value in fields.items() if value != current.get(name, "")},
    )
    return None if update == Update(entry) else update


def types_in_common(open_stores: Sequence[OpenStore]) -> list[str]:
    """Return the types that an entry in any of these stores can be given."""
    offered = [open_store.abilities.types for open_store in open_stores]
    return [name for name in offered[0] if all(name in types for types in offered)]
