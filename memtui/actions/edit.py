"""Actions that put words into a store: add, edit, merge, supersede."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.actions.run import Operation, Outcome, by_store, carry_out, name_of
from memtui.actions.secret_forms import keep_secret_out_of_id
from memtui.actions.text_checks import check_no_mask, check_text
from memtui.detectors import pairs
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Add, Delete, Edit, Entry, Supersede, Update
from memtui.scan.came_back import note_present
from memtui.stores.base import Duplicate
from memtui.stores.draft import Change
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.core import Core


def checked(text: str | None, replacing: Sequence[TrackedEntry] = ()) -> None:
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


def supersede_or_delete(open_store: OpenStore, entry: Entry, successor: Entry | None) -> Edit:
    """The owner's own link where it has one that hides the entry; otherwise the entry has to go."""
    if successor and open_store.abilities.supersede and not entry.superseded_by:
        return Supersede(entry, successor)
    return Delete(entry, successor)


class Writing:
    def __init__(self, core: Core) -> None:
        self._core = core

    def _check(self, replacing: Sequence[TrackedEntry], text: str | None, *labels: str | None) -> None:
        check_text(text)
        others = (tracked for open_store in self._core.open_stores for tracked in open_store.entries)
        check_no_mask((text, *labels), replacing, others)

    def add(
        self, open_store: OpenStore, text: str, type: str | None = None, title: str | None = None
    ) -> Outcome:
        """Written by the person, so it is approved."""
        self._check((), text, title)

        def build(operation: Operation) -> str:
            _, entry = added_by(operation.edit(open_store.identity, [Add(text, type, title, "memtui")]))
            assert entry
            return f"added {name_of([operation.approve_new(open_store.identity, entry)])} to {open_store.store.label}"

        return carry_out(self._core, "add", [open_store.identity], build)

    def add_as_agent(
        self, open_store: OpenStore, text: str, type: str | None, title: str | None, agent: str
    ) -> Outcome:
        """Under the owner's rules. It lands in the inbox, and may raise `Duplicate`."""
        self._check((), text, title)
        if not open_store.error and (
            twin := open_store.store.near_duplicate(open_store.snapshot, text, self._core.text_tools)
        ):
            raise Duplicate(twin)

        def build(operation: Operation) -> str:
            draft = operation.plan.drafts[open_store.identity]
            changes = draft.edit(
                [keep_secret_out_of_id(Add(text, type, title, agent, owner_rules=True), draft)]
            )
            replaced, entry = added_by(changes)
            assert entry
            old = replaced and self._core.open_store(open_store.identity).tracked_of(replaced)
            if old and old.pinned:
                raise Refused(f"not saved: it would replace {old.id}, which is pinned")
            if old:
                operation.results.append((old.store, old.key))
                return f"replaced {name_of([old])}, by the owner's rules"
            return f"added {name_of([operation.track_new_entry(open_store.identity, entry)])} to {open_store.store.label}"

        outcome = carry_out(self._core, "add", [open_store.identity], build, "agent")
        if outcome.summary.startswith("added"):  # Only now is its id certain.
            outcome.summary = f"added {name_of(outcome.entries)} to {open_store.store.label}"
        return outcome

    def change_as_agent(
        self, tracked: TrackedEntry, text: str | None, type: str | None, forget: bool = False
    ) -> Outcome:
        """An agent's update or removal: it shows in the inbox, and cannot touch a pin."""
        self._check([tracked], text)

        def build(operation: Operation) -> str:
            entry, draft = operation.find(tracked), operation.plan.drafts[tracked.store]
            open_store = self._core.open_store(tracked.store)
            changes = draft.edit([Delete(entry) if forget else Update(entry, text, type=type)])
            for touched in (entry, *(before for before, _ in changes if before)):
                if (known := open_store.tracked_of(touched)) and known.pinned:
                    raise Refused(f"{known.id} is pinned, so only a person can change it")
            return f"{'forgot' if forget else 'updated'} {name_of([tracked])}"

        return carry_out(self._core, "edit", [tracked.store], build, "agent")

    def edit(
        self,
        entries: Sequence[TrackedEntry],
        text: str | None = None,
        title: str | None = None,
        type: str | None = None,
        fields: Mapping[str, str] | None = None,
    ) -> Outcome:
        self._check(entries, text, title, *(fields or {}).values())

        def build(operation: Operation) -> str:
            for store, group in by_store(entries).items():
                stored = [operation.find(tracked) for tracked in group]
                updates = [update_of(entry, text, title, type, fields or {}) for entry in stored]
                changes = operation.edit(store, [update for update in updates if update])
                became = dict(changes)
                for tracked, entry in zip(group, stored, strict=True):
                    operation.wrote(tracked, became.get(entry) or entry)
            operation.count = len(entries)
            return f"edited {name_of(entries)}"

        outcome = carry_out(self._core, "edit", by_store(entries), build)
        if outcome.number is None:
            outcome.summary = f"left {name_of(entries)} alone: nothing would change"
        return outcome

    def merge(self, entries: Sequence[TrackedEntry], text: str | None = None) -> Outcome:
        """The first gets the merged text, and the others go."""
        keeper, *others = dict.fromkeys(entries)
        if not others:
            raise Refused("a merge needs two or more different entries")
        self._check(entries, text)
        if text is not None:
            return self._merge(keeper, others, text)
        merged = pairs.merged_text([tracked.entry.text for tracked in entries])
        try:
            return self._merge(keeper, others, merged)
        except Refused as refusal:
            if type(refusal) is not Refused or "\n" not in merged:
                raise
            return self._merge(keeper, others, " ".join(merged.split()))  # Some entries are one line.

    def _merge(self, keeper: TrackedEntry, others: Sequence[TrackedEntry], merged: str) -> Outcome:
        entries = [keeper, *others]

        def build(operation: Operation) -> str:
            if keeper.entry.superseded_by:
                raise Refused(f"{keeper.id} is superseded, so no agent would get the merged text")
            for store, edits in merge_edits(self._core, operation, keeper, others, merged).items():
                entry = operation.find(keeper) if store == keeper.store else None
                changes = operation.edit(store, edits)
                if entry:
                    survivor = after_edit(changes, entry)
                    operation.wrote(
                        keeper._replace(pinned=any(tracked.pinned for tracked in entries)), survivor
                    )
                self._settle_retired(
                    operation, [tracked for tracked in others if tracked.store == store], changes, keeper
                )
            operation.count = len(others) + 1
            return f"merged {name_of(others)} into {name_of([keeper])}"

        return carry_out(self._core, "merge", by_store(entries), build)

    def supersede(
        self, old: Sequence[TrackedEntry], by: TrackedEntry | None = None, text: str | None = None
    ) -> Outcome:
        """Retire `old` in favour of another entry, or of a new text."""
        self._check(old, text)
        if by and (by.store, by.key) in {(tracked.store, tracked.key) for tracked in old}:
            raise Refused(f"{by.id} cannot supersede itself")
        if by and (by.entry.superseded_by or by.state == "removed"):
            raise Refused(f"{by.id} is itself no longer given to the agent")
        if spent := next((tracked for tracked in old if tracked.entry.superseded_by), None):
            raise Refused(f"{spent.id} is already superseded")
        note_present(
            self._core.ledger, self._core.open_stores, {(tracked.store, tracked.key) for tracked in old}
        )

        def build(operation: Operation) -> str:
            successor = by or self._successor(operation, old[0], text or "")
            for store, group in by_store(old).items():
                if group := [
                    tracked
                    for tracked in group
                    if tracked.key != successor.key or tracked.store != successor.store
                ]:
                    link = operation.find(successor) if store == successor.store else None
                    edits = [
                        supersede_or_delete(self._core.open_store(store), operation.find(tracked), link)
                        for tracked in group
                    ]
                    self._settle_retired(operation, group, operation.edit(store, edits), successor)
            for tracked in old:
                operation.retire(tracked, "superseded")
            if any(tracked.pinned for tracked in old) and not by:
                operation.pin(successor, successor.entry)
            operation.count = len(old)
            return f"superseded {name_of(old)} by {name_of([successor])}"

        return carry_out(self._core, "supersede", by_store(old), build)

    def _successor(self, operation: Operation, old: TrackedEntry, text: str) -> TrackedEntry:
        entry = operation.find(old)
        try:
            _, added = added_by(operation.edit(old.store, [Add(text, agent="memtui", beside=entry)]))
        except Refused:
            if self._core.open_store(old.store).abilities.supersede:
                raise
            # No room for both, even for a moment: the new text takes the old one's place.
            rewritten = after_edit(operation.edit(old.store, [Update(entry, text)]), entry)
            operation.wrote(old, rewritten)
            return old._replace(entry=rewritten)
        assert added
        return operation.approve_new(old.store, added)

    def _settle_retired(
        self,
        operation: Operation,
        entries: Sequence[TrackedEntry],
        changes: Sequence[Change],
        successor: TrackedEntry,
    ) -> None:
        kept = {before.key: after for before, after in changes if before and after and after.superseded_by}
        for tracked in entries:
            operation.forget(tracked)
            if entry := kept.get(tracked.entry.key):
                operation.approve(tracked._replace(pinned=False), entry)
        store, home = (
            self._core.open_store(name).store
            for name in (entries[0].store if entries else successor.store, successor.store)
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
    core: Core, operation: Operation, keeper: TrackedEntry, others: Sequence[TrackedEntry], text: str
) -> dict[str, list[Edit]]:
    survivor = operation.find(keeper)
    edits: dict[str, list[Edit]] = {keeper.store: []}
    absorbed: tuple[Entry, ...] = ()
    for store, group in by_store(others).items():
        entries = tuple(operation.find(tracked) for tracked in group)
        successor = survivor if store == keeper.store else None
        edits[store] = [supersede_or_delete(core.open_store(store), entry, successor) for entry in entries]
        absorbed = entries if successor else absorbed
    if absorbed or text != survivor.text:
        edits[keeper.store].insert(
            0, Update(survivor, None if text == survivor.text else text, absorbs=absorbed)
        )
    return edits
