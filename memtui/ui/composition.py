"""Words that a person is writing, and the action that saving them is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from memtui.actions.edit import checked, retiring, update_of
from memtui.actions.run import Outcome, naming
from memtui.core import Desk
from memtui.detectors import pairs
from memtui.ledger.states import Item
from memtui.ledger.unsaved import Unsaved
from memtui.model import Add, Delete, Edit
from memtui.ui.veil import Veil
from memtui.workspace.open_store import Shelf


@dataclass
class Composition:
    verb: str
    """add, edit, merge or supersede."""
    shelf: Shelf
    items: Sequence[Item]
    reveal: bool = False
    original: str = field(init=False)
    """The text as the editor first shows it."""
    original_values: dict[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self._veil = Veil((value for item in self.items for _, value in item.entry.readable()), self.reveal)
        texts = [item.entry.text for item in self.items]
        self.original = self._veil.cover(
            pairs.merged_text(texts) if self.verb == "merge" else "".join(texts[:1])
        )
        self.original_values = {
            name: self._veil.cover(value, name) for name, value in self._settable().items()
        }

    def _settable(self) -> dict[str, str]:
        abilities = self.shelf.abilities
        if self.verb not in ("add", "edit"):
            return {}
        entry = self.items[0].entry if self.items else None
        values = {"title": (entry and entry.title) or ""} if abilities.titles else {}
        if abilities.types:
            values["type"] = entry.type if entry else abilities.types[0]
        return values | {name: dict(entry.fields).get(name, "") for name in abilities.fields if entry}

    @property
    def heading(self) -> str:
        if self.verb == "add":
            return f"New memory in {self.shelf.store.label}"
        lead = {"edit": "Edit", "merge": "Merge into", "supersede": "New text in place of"}[self.verb]
        return f"{lead} {naming(self.items if self.verb == 'supersede' else self.items[:1])}"

    def unsaved(self, text: str, values: Mapping[str, str]) -> Unsaved:
        entries = [(item.store, item.key) for item in self.items]
        return Unsaved(self.verb, self.shelf.identity, entries, self.original, text, dict(values))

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

    def saving(self, desk: Desk, text: str, values: Mapping[str, str]) -> Callable[[], Outcome]:
        whole, title, kind, fields = self._whole(text, values)
        return {
            "add": lambda: desk.act.add(self.shelf, whole, kind, title),
            "edit": lambda: desk.act.edit(
                self.items, None if text == self.original else whole, title, kind, fields
            ),
            "merge": lambda: desk.act.merge(self.items, whole),
            "supersede": lambda: desk.act.supersede(self.items, text=whole),
        }[self.verb]

    def edits(
        self, shelves: Mapping[str, Shelf], text: str, values: Mapping[str, str]
    ) -> dict[str, list[Edit]]:
        """What saving would do to each store, as far as recall can tell."""
        whole, title, kind, fields = self._whole(text, values)
        if not whole.strip():
            return {}
        checked(whole)
        home, entries = (
            self.shelf.identity,
            [shelves[item.store].snapshot.by_key.get(item.entry.key) for item in self.items],
        )
        edits: dict[str, list[Edit]] = {store: [] for store in (home, *(item.store for item in self.items))}
        first = entries[0] if entries else None
        if self.verb == "add" or (first and self.verb == "supersede"):
            edits[home].append(Add(whole, kind, title, beside=first))
        elif first and (update := update_of(first, whole, title, kind, fields)):
            edits[home].append(update)
        for item, entry in zip(self.items, entries, strict=True):
            if entry and self.verb == "supersede":
                edits[item.store].append(Delete(entry))
            elif entry and entry is not first and self.verb == "merge":
                edits[item.store].append(
                    retiring(shelves[item.store], entry, first if item.store == home else None)
                )
        return {store: listed for store, listed in edits.items() if listed}
