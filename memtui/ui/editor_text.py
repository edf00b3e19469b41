"""The text that an editor opens with, and the action that saving it runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memtui.actions.action import Action
from memtui.actions.add import AddEntry
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries, proposed_merge
from memtui.actions.proposals import Accept
from memtui.actions.supersede import SupersedeEntries
from memtui.ledger.states import TrackedEntry
from memtui.ledger.unsaved import Unsaved
from memtui.review.proposals import OpenProposal
from memtui.ui.names import quoted
from memtui.ui.placeholders import Placeholders
from memtui.workspace.open_store import OpenStore


@dataclass
class EditorText:
    verb: str
    """add, edit, merge or supersede."""
    open_store: OpenStore
    entries: Sequence[TrackedEntry]
    reveal: bool = False
    proposal: OpenProposal | None = None
    """Saving accepts it, with the person's text in place of the agent's."""
    original: str = field(init=False)
    """The text as the editor first shows it."""
    original_values: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self._placeholders = Placeholders(
            (value for tracked in self.entries for _, value in tracked.entry.readable()), self.reveal
        )
        first = self.entries[0].entry.text if self.entries else ""
        if self.proposal:
            self.original, self.original_values = self._placeholders.cover(self.proposal.written.text), {}
            return
        self.original = self._placeholders.cover(
            proposed_merge(self.entries) if self.verb == "merge" else first
        )
        self.original_values = {
            name: self._placeholders.cover(value, name) for name, value in self._settable().items()
        }

    def _settable(self) -> dict[str, str]:
        abilities = self.open_store.abilities
        if self.verb not in ("add", "edit"):
            return {}
        entry = self.entries[0].entry if self.entries else None
        values = {"title": (entry and entry.title) or ""} if abilities.titles else {}
        if abilities.types:
            values["type"] = entry.type if entry else abilities.types[0]
        return values | {name: dict(entry.fields).get(name, "") for name in abilities.fields if entry}

    @property
    def heading(self) -> str:
        if self.proposal:
            return f"Amend the proposal for {quoted(self.entries)}"
        if self.verb == "add":
            return f"New memory in {self.open_store.store.label}"
        lead = {"edit": "Edit", "merge": "Merge into", "supersede": "New text in place of"}[self.verb]
        return f"{lead} {quoted(self.entries if self.verb == 'supersede' else self.entries[:1])}"

    def unsaved(self, text: str, values: Mapping[str, str]) -> Unsaved:
        entries = [(tracked.store, tracked.key) for tracked in self.entries]
        return Unsaved(self.verb, self.open_store.identity, entries, self.original, text, dict(values))

    def action(self, text: str, values: Mapping[str, str]) -> Action:
        """Return the action that saving the editor is. It holds only the values that the person changed."""
        fields = {
            name: self._placeholders.uncover(value)
            for name, value in values.items()
            if value != ("" if self.verb == "add" else self.original_values.get(name))
        }
        whole, title, type = (
            self._placeholders.uncover(text),
            fields.pop("title", None),
            fields.pop("type", None),
        )
        if self.proposal:
            return Accept(self.proposal, whole)
        match self.verb:
            case "add":
                return AddEntry(self.open_store, whole, type, title)
            case "edit":
                return EditEntries(
                    self.entries, None if text == self.original else whole, title, type, fields
                )
            case "merge":
                return MergeEntries(self.entries, whole)
            case _:
                return SupersedeEntries(self.entries, text=whole)
