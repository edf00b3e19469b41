"""Words that a person is writing, and the action that saving them is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from memtui.actions.edit import checked, supersede_or_delete, update_of
from memtui.actions.run import Outcome, name_of
from memtui.core import Core
from memtui.detectors import pairs
from memtui.ledger.states import TrackedEntry
from memtui.ledger.unsaved import Unsaved
from memtui.model import Add, Delete, Edit
from memtui.ui.veil import Veil
from memtui.workspace.open_store import OpenStore


@dataclass
class Composition:
    verb: str
    """add, edit, merge or supersede."""
    open_store: OpenStore
    entries: Sequence[TrackedEntry]
    reveal: bool = False
    original: str = field(init=False)
    """The text as the editor first shows it."""
    original_values: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self._veil = Veil(
            (value for tracked in self.entries for _, value in tracked.entry.readable()), self.reveal
        )
        texts = [tracked.entry.text for tracked in self.entries]
        self.original = self._veil.cover(
            pairs.merged_text(texts) if self.verb == "merge" else "".join(texts[:1])
        )
        self.original_values = {
            name: self._veil.cover(value, name) for name, value in self._settable().items()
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
        if self.verb == "add":
            return f"New memory in {self.open_store.store.label}"
        lead = {"edit": "Edit", "merge": "Merge into", "supersede": "New text in place of"}[self.verb]
        return f"{lead} {name_of(self.entries if self.verb == 'supersede' else self.entries[:1])}"

    def unsaved(self, text: str, values: Mapping[str, str]) -> Unsaved:
        entries = [(tracked.store, tracked.key) for tracked in self.entries]
        return Unsaved(self.verb, self.open_store.identity, entries, self.original, text, dict(values))

    def _whole(
        self, text: str, values: Mapping[str, str]
    ) -> tuple[str, str | None, str | None, dict[str, str]]:
        """The text, and of the title, type and fields only what the person changed."""
        touched = {
            name: self._veil.uncover(value)
            for name, value in values.items()
            if value != ("" if self.verb == "add" else self.original_values.get(name))
        }
        return self._veil.uncover(text), touched.pop("title", None), touched.pop("type", None), touched

    def saving(self, core: Core, text: str, values: Mapping[str, str]) -> Callable[[], Outcome]:
        whole, title, kind, fields = self._whole(text, values)
        return {
            "add": lambda: core.act.add(self.open_store, whole, kind, title),
            "edit": lambda: core.act.edit(
                self.entries, None if text == self.original else whole, title, kind, fields
            ),
            "merge": lambda: core.act.merge(self.entries, whole),
            "supersede": lambda: core.act.supersede(self.entries, text=whole),
        }[self.verb]

    def edits(
        self, open_stores: Mapping[str, OpenStore], text: str, values: Mapping[str, str]
    ) -> dict[str, list[Edit]]:
        """What saving would do to each store, as far as recall can tell."""
        whole, title, kind, fields = self._whole(text, values)
        if not whole.strip():
            return {}
        checked(whole)
        home, entries = (
            self.open_store.identity,
            [open_stores[tracked.store].snapshot.by_key.get(tracked.entry.key) for tracked in self.entries],
        )
        edits: dict[str, list[Edit]] = {
            store: [] for store in (home, *(tracked.store for tracked in self.entries))
        }
        first = entries[0] if entries else None
        if self.verb == "add" or (first and self.verb == "supersede"):
            edits[home].append(Add(whole, kind, title, beside=first))
        elif first and (update := update_of(first, whole, title, kind, fields)):
            edits[home].append(update)
        for tracked, entry in zip(self.entries, entries, strict=True):
            if entry and self.verb == "supersede":
                edits[tracked.store].append(Delete(entry))
            elif entry and entry is not first and self.verb == "merge":
                edits[tracked.store].append(
                    supersede_or_delete(
                        open_stores[tracked.store], entry, first if tracked.store == home else None
                    )
                )
        return {store: listed for store, listed in edits.items() if listed}
