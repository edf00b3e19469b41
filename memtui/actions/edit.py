"""Actions that put words into a store: add, edit, merge, supersede."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.actions.run import Operation, Outcome, by_store, carry_out, naming
from memtui.actions.secret_forms import discreet
from memtui.actions.text_checks import check_no_mask, check_text
from memtui.detectors import pairs
from memtui.errors import Refused
from memtui.ledger.states import Item
from memtui.model import Add, Delete, Edit, Entry, Supersede, Update
from memtui.scan.came_back import note_present
from memtui.stores.base import Duplicate
from memtui.stores.draft import Change
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    from memtui.core import Desk


def checked(text: str | None, replacing: Sequence[Item] = ()) -> None:
    """Refuses a text that no store should get in place of these entries."""
    check_text(text)
    check_no_mask([text], replacing, ())


def added_by(changes: Sequence[Change]) -> Change:
    """The entry that an `Add` made, or that the owner's rules had it replace."""
    made = [change for change in changes if change.after and not change.after.scaffold]
    if not made:
        raise Refused("not saved: the store already says that")
    return next((change for change in made if not change.before), made[0])


def after_edit(changes: Sequence[Change], entry: Entry) -> Entry:
    """What `entry` became."""
    return next((after for before, after in changes if before is entry and after), entry)


def retiring(shelf: Shelf, entry: Entry, heir: Entry | None) -> Edit:
    """The owner's own link where it has one that hides the entry; otherwise the entry has to go."""
    if heir and shelf.abilities.supersede and not entry.superseded_by:
        return Supersede(entry, heir)
    return Delete(entry, heir)


class Writing:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def _check(self, replacing: Sequence[Item], text: str | None, *labels: str | None) -> None:
        check_text(text)
        others = (item for shelf in self._desk.shelves for item in shelf.items)
        check_no_mask((text, *labels), replacing, others)

    def add(self, shelf: Shelf, text: str, type: str | None = None, title: str | None = None) -> Outcome:
        """Written by the person, so it is approved."""
        self._check((), text, title)

        def build(operation: Operation) -> str:
            _, entry = added_by(operation.edit(shelf.identity, [Add(text, type, title, "memtui")]))
            assert entry
            return f"added {naming([operation.approve_new(shelf.identity, entry)])} to {shelf.store.label}"

        return carry_out(self._desk, "add", [shelf.identity], build)

    def add_as_agent(
        self, shelf: Shelf, text: str, type: str | None, title: str | None, agent: str
    ) -> Outcome:
        """Under the owner's rules. It lands in the inbox, and may raise `Duplicate`."""
        self._check((), text, title)
        if not shelf.error and (twin := shelf.store.near_duplicate(shelf.snapshot, text, self._desk.meaning)):
            raise Duplicate(twin)

        def build(operation: Operation) -> str:
            draft = operation.plan.drafts[shelf.identity]
            changes = draft.edit([discreet(Add(text, type, title, agent, owner_rules=True), draft)])
            replaced, entry = added_by(changes)
            assert entry
            old = replaced and self._desk.shelf(shelf.identity).item_of(replaced)
            if old and old.pinned:
                raise Refused(f"not saved: it would replace {old.id}, which is pinned")
            if old:
                operation.results.append((old.store, old.key))
                return f"replaced {naming([old])}, by the owner's rules"
            return f"added {naming([operation.arrival(shelf.identity, entry)])} to {shelf.store.label}"

        outcome = carry_out(self._desk, "add", [shelf.identity], build, "agent")
        if outcome.summary.startswith("added"):  # Only now is its id certain.
            outcome.summary = f"added {naming(outcome.items)} to {shelf.store.label}"
        return outcome

    def change_as_agent(
        self, item: Item, text: str | None, type: str | None, forget: bool = False
    ) -> Outcome:
        """An agent's update or removal: it shows in the inbox, and cannot touch a pin."""
        self._check([item], text)

        def build(operation: Operation) -> str:
            entry, draft = operation.find(item), operation.plan.drafts[item.store]
            shelf = self._desk.shelf(item.store)
            changes = draft.edit([Delete(entry) if forget else Update(entry, text, type=type)])
            for touched in (entry, *(before for before, _ in changes if before)):
                if (known := shelf.item_of(touched)) and known.pinned:
                    raise Refused(f"{known.id} is pinned, so only a person can change it")
            return f"{'forgot' if forget else 'updated'} {naming([item])}"

        return carry_out(self._desk, "edit", [item.store], build, "agent")

    def edit(
        self,
        items: Sequence[Item],
        text: str | None = None,
        title: str | None = None,
        type: str | None = None,
        fields: Mapping[str, str] | None = None,
    ) -> Outcome:
        self._check(items, text, title, *(fields or {}).values())

        def build(operation: Operation) -> str:
            for store, group in by_store(items).items():
                entries = [operation.find(item) for item in group]
                updates = [update_of(entry, text, title, type, fields or {}) for entry in entries]
                changes = operation.edit(store, [update for update in updates if update])
                became = dict(changes)
                for item, entry in zip(group, entries, strict=True):
                    operation.wrote(item, became.get(entry) or entry)
            operation.count = len(items)
            return f"edited {naming(items)}"

        outcome = carry_out(self._desk, "edit", by_store(items), build)
        if outcome.number is None:
            outcome.summary = f"left {naming(items)} alone: nothing would change"
        return outcome

    def merge(self, items: Sequence[Item], text: str | None = None) -> Outcome:
        """The first gets the merged text, and the others go."""
        keeper, *others = dict.fromkeys(items)
        if not others:
            raise Refused("a merge needs two or more different entries")
        self._check(items, text)
        if text is not None:
            return self._merge(keeper, others, text)
        merged = pairs.merged_text([item.entry.text for item in items])
        try:
            return self._merge(keeper, others, merged)
        except Refused as refusal:
            if type(refusal) is not Refused or "\n" not in merged:
                raise
            return self._merge(keeper, others, " ".join(merged.split()))  # Some entries are one line.

    def _merge(self, keeper: Item, others: Sequence[Item], merged: str) -> Outcome:
        items = [keeper, *others]

        def build(operation: Operation) -> str:
            if keeper.entry.superseded_by:
                raise Refused(f"{keeper.id} is superseded, so no agent would get the merged text")
            for store, edits in merge_edits(self._desk, operation, keeper, others, merged).items():
                entry = operation.find(keeper) if store == keeper.store else None
                changes = operation.edit(store, edits)
                if entry:
                    survivor = after_edit(changes, entry)
                    operation.wrote(keeper._replace(pinned=any(item.pinned for item in items)), survivor)
                self._settle_retired(
                    operation, [item for item in others if item.store == store], changes, keeper
                )
            operation.count = len(others) + 1
            return f"merged {naming(others)} into {naming([keeper])}"

        return carry_out(self._desk, "merge", by_store(items), build)

    def supersede(self, old: Sequence[Item], by: Item | None = None, text: str | None = None) -> Outcome:
        """Retire `old` in favour of another entry, or of a new text."""
        self._check(old, text)
        if by and (by.store, by.key) in {(item.store, item.key) for item in old}:
            raise Refused(f"{by.id} cannot supersede itself")
        if by and (by.entry.superseded_by or by.state == "removed"):
            raise Refused(f"{by.id} is itself no longer given to the agent")
        if spent := next((item for item in old if item.entry.superseded_by), None):
            raise Refused(f"{spent.id} is already superseded")
        note_present(self._desk.ledger, self._desk.shelves, {(item.store, item.key) for item in old})

        def build(operation: Operation) -> str:
            heir = by or self._successor(operation, old[0], text or "")
            for store, group in by_store(old).items():
                if group := [item for item in group if item.key != heir.key or item.store != heir.store]:
                    link = operation.find(heir) if store == heir.store else None
                    edits = [retiring(self._desk.shelf(store), operation.find(item), link) for item in group]
                    self._settle_retired(operation, group, operation.edit(store, edits), heir)
            for item in old:
                operation.retire(item, "superseded")
            if any(item.pinned for item in old) and not by:
                operation.pin(heir, heir.entry)
            operation.count = len(old)
            return f"superseded {naming(old)} by {naming([heir])}"

        return carry_out(self._desk, "supersede", by_store(old), build)

    def _successor(self, operation: Operation, old: Item, text: str) -> Item:
        entry = operation.find(old)
        try:
            _, added = added_by(operation.edit(old.store, [Add(text, agent="memtui", beside=entry)]))
        except Refused:
            if self._desk.shelf(old.store).abilities.supersede:
                raise
            # No room for both, even for a moment: the new text takes the old one's place.
            rewritten = after_edit(operation.edit(old.store, [Update(entry, text)]), entry)
            operation.wrote(old, rewritten)
            return old._replace(entry=rewritten)
        assert added
        return operation.approve_new(old.store, added)

    def _settle_retired(
        self, operation: Operation, items: Sequence[Item], changes: Sequence[Change], heir: Item
    ) -> None:
        kept = {before.key: after for before, after in changes if before and after and after.superseded_by}
        for item in items:
            operation.forget(item)
            if entry := kept.get(item.entry.key):
                operation.approve(item._replace(pinned=False), entry)
        store, home = (
            self._desk.shelf(name).store for name in (items[0].store if items else heir.store, heir.store)
        )
        if store.owner != home.owner:
            operation.remarks.append(f"{store.owner} no longer has it: what remains is in {home.label}")


def update_of(
    entry: Entry, text: str | None, title: str | None, type: str | None, fields: Mapping[str, str]
) -> Update | None:
    """Only what differs, so that saving an untouched entry writes nothing."""
    current = dict(entry.fields)
    update = Update(
        entry,
        None if text == entry.text else text,
        None if title == (entry.title or "") else title,
        None if type == entry.type else type,
        {name: value for name, value in fields.items() if value != current.get(name, "")},
    )
    return None if update == Update(entry) else update


def merge_edits(
    desk: Desk, operation: Operation, keeper: Item, others: Sequence[Item], text: str
) -> dict[str, list[Edit]]:
    survivor = operation.find(keeper)
    edits: dict[str, list[Edit]] = {keeper.store: []}
    absorbed: tuple[Entry, ...] = ()
    for store, group in by_store(others).items():
        entries = tuple(operation.find(item) for item in group)
        heir = survivor if store == keeper.store else None
        edits[store] = [retiring(desk.shelf(store), entry, heir) for entry in entries]
        absorbed = entries if heir else absorbed
    if absorbed or text != survivor.text:
        edits[keeper.store].insert(
            0, Update(survivor, None if text == survivor.text else text, absorbs=absorbed)
        )
    return edits
