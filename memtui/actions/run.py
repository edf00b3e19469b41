"""One action in the making: its edits, and the ledger marks that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memtui.actions.secret_forms import discreet
from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.ledger.journal import Action, ActionKind, EntryChange
from memtui.ledger.marks import Address, Kind, Mark, content_mark
from memtui.ledger.plan import Plan
from memtui.ledger.states import Item, unused
from memtui.model import Add, Edit, Entry, Restore
from memtui.scan.came_back import retirement
from memtui.stores.draft import Change, bystanders, target_of
from memtui.text.plural import counted
from memtui.workspace.known_stores import remember
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    from memtui.core import Desk


class NeedsConsent(Refused):
    """The store is read-only until the person has read the hazard and allowed writes."""

    def __init__(self, shelf: Shelf):
        super().__init__(f"{shelf.store.path} is read-only: {shelf.hazard}\n--force writes to it anyway.")
        self.shelf = shelf


@dataclass
class Outcome:
    verb: str
    summary: str
    items: list[Item] = field(default_factory=list)
    """The entries written, as they now stand."""
    remarks: list[str] = field(default_factory=list)
    count: int = 0
    tokens_freed: int = 0
    number: int | None = None
    """Its place in the history. None if it changed nothing."""


def naming(items: Sequence[Item]) -> str:
    from memtui.model import short_id

    return short_id(items[0].id) if len(items) == 1 else counted(len(items), "entry", "entries")


class Operation:
    def __init__(self, desk: Desk, plan: Plan) -> None:
        self.plan = plan
        self.remarks: list[str] = []
        self.count = 0
        self.results: list[tuple[str, str]] = []
        """Store and key of each entry written."""
        self.arrivals: dict[tuple[str, str], Entry] = {}
        self._shelves = {shelf.identity: shelf for shelf in desk.shelves}
        self._queries = {
            Address(shelf.identity, Kind.QUERY, query): mark
            for shelf in desk.shelves
            for query, mark in shelf.queries.items()
        }
        self._taken: dict[str, set[str]] = {}

    def find(self, item: Item) -> Entry:
        """The entry as the store has it under the lock. Refuses if it is not what the person saw."""
        if item.state == "removed":
            raise Refused(f"{item.id} is no longer in the store; revert brings it back")
        return self.plan.drafts[item.store].find(item.entry, item.id)

    def edit(self, store: str, edits: Sequence[Edit], lossless: bool = False) -> list[Change]:
        """Make the edits. An entry that goes loses its marks; one that follows along keeps its standing.

        With `lossless`, no entry may go that the edits do not name.
        """
        draft = self.plan.drafts[store]
        changes = draft.edit([discreet(edit, draft) if isinstance(edit, Add) else edit for edit in edits])
        if not any(isinstance(edit, Restore) for edit in edits):
            self._account_for_others(store, edits, changes, lossless)
        self.follow(store, changes, nothing_added=all(map(target_of, edits)))
        return changes

    def _account_for_others(
        self, store: str, edits: Sequence[Edit], changes: Sequence[Change], lossless: bool
    ) -> None:
        """Relations and links follow the entry that they name. The person hears of it, and no pin goes."""
        remaining = {after.text for _, after in changes if after}
        others: dict[str, list[Item]] = {"removed": [], "reworded": []}
        for before, after in bystanders(edits, changes):
            if before.text not in remaining and (item := self._shelves[store].item_of(before)):
                if not after and (item.pinned or lossless):
                    why = "which is pinned" if item.pinned else "which depends on it"
                    raise Refused(f"not done: it would also remove {item.id}, {why}")
                others["reworded" if after else "removed"].append(item)
        self.remarks += [f"also {how} {naming(items)}, to match" for how, items in others.items() if items]

    def follow(self, store: str, changes: Iterable[Change], nothing_added: bool = False) -> None:
        """With `nothing_added`, an entry that appears is what is left of others, such as a bare entity."""
        changes = list(changes)
        items = [self._shelves[store].item_of(before) if before else None for before, _ in changes]
        all_reviewed = all(item.state == "reviewed" for item in items if item)
        for item, (before, after) in zip(items, changes, strict=True):
            if not (item and before):
                if after and (after.scaffold or nothing_added) and all_reviewed:
                    self.approve_new(store, after, is_result=False)
            elif not after:
                self.forget(item)
            elif item.entry.fingerprint == before.fingerprint:
                if item.state == "reviewed":
                    self.approve(item, after)
                elif item.pinned and item.state == "new":
                    self.pin(item, after)
                if after.text == before.text:
                    self.keep_dismissals(item, item._replace(entry=after))

    def keep_dismissals(self, old: Item, new: Item) -> None:
        """A false alarm stays one when the person pins, retypes or moves the same text."""
        self.dismiss(new, self._shelves[old.store].dismissed.get(old.entry.fingerprint, "").split())

    def _rekeyed(self, item: Item, entry: Entry) -> Item:
        """The item that `entry` is filed under, where an edit has changed the store's own id."""
        if not self._shelves[item.store].abilities.own_ids or entry.key in (item.key, item.entry.key):
            return item
        self.forget(item)
        return item._replace(key=entry.key, id=entry.id)

    def approve(self, item: Item, entry: Entry | None = None) -> None:
        """Approve `entry` as the content of `item`; by default, the content that was on screen."""
        entry = entry or item.entry
        item = self._rekeyed(item, entry)
        self.set(item, Kind.APPROVED, content_mark(entry, item.position))
        if item.pinned and (entry.pinned or not item.entry.pinned):
            self.pin(item, entry)
        if self._shelves[item.store].store.follows_branches:
            self.plan.marks[Address(item.store, Kind.ONCE_APPROVED, entry.fingerprint)] = Mark()

    def approve_new(self, store: str, entry: Entry, is_result: bool = True) -> Item:
        item = self.arrival(store, entry, is_result)
        self.approve(item)
        return item

    def arrival(self, store: str, entry: Entry, is_result: bool = True) -> Item:
        """The item that an entry just added will be."""
        shelf, key = self._shelves[store], entry.key
        if not shelf.abilities.own_ids:
            taken = self._taken.setdefault(store, set(shelf.by_key))
            taken.add(key := unused(entry.id, taken))
        if is_result:
            self.results.append((store, key))
            self.arrivals[store, key] = entry
        return Item(
            store, key, entry.id if shelf.abilities.own_ids else key, entry, "new", False, len(shelf.items)
        )

    def wrote(self, item: Item, entry: Entry) -> None:
        """What the person writes is approved by that act."""
        self.approve(item, entry)
        self.results.append((item.store, self._rekeyed(item, entry).key))

    def pin(self, item: Item, entry: Entry) -> None:
        self.set(self._rekeyed(item, entry), Kind.PINNED, content_mark(entry, item.position))

    def forget(self, item: Item) -> None:
        self.set(item, Kind.APPROVED, None)
        self.set(item, Kind.PINNED, None)
        self._leave_queries(item)

    def _leave_queries(self, item: Item) -> None:
        """So that an answer which is still asked for, and is missing, was taken by someone else."""
        for address, saved in self._queries.items():
            mark = self.plan.marks.get(address) or saved
            others = [answer for answer in mark.detail["answers"] if answer != [item.store, item.key]]
            if others != mark.detail["answers"]:
                self.plan.marks[address] = mark._replace(detail={**mark.detail, "answers": others})

    def retire(self, item: Item, how: str) -> None:
        self.plan.marks[Address(item.store, Kind.RETIRED, item.entry.fingerprint)] = retirement(item, how)

    def dismiss(self, item: Item, kinds: Iterable[str]) -> None:
        if kinds := set(kinds):
            kinds.update(self._shelves[item.store].dismissed.get(item.entry.fingerprint, "").split())
            self.plan.marks[Address(item.store, Kind.DISMISSED, item.entry.fingerprint)] = Mark(
                " ".join(sorted(kinds))
            )

    def set(self, item: Item, kind: Kind, mark: Mark | None) -> None:
        self.plan.marks[Address(item.store, kind, item.key)] = mark

    def restore(self, store: str, edits: Sequence[Restore]) -> list[Entry | None]:
        """For each edit, the entry that it brought back."""
        changes = self.edit(store, edits)
        replaced = {before: after for before, after in changes if before}
        arrived: dict[str, list[Entry | None]] = {}
        for before, after in reversed(changes):
            if after and not before:
                arrived.setdefault(after.fingerprint, []).append(after)
        return [
            replaced.get(edit.over, edit.over)
            if edit.over
            else (arrived.get(edit.old.fingerprint) or [None]).pop()
            for edit in edits
        ]


def by_store(items: Iterable[Item]) -> dict[str, list[Item]]:
    """Each entry once, in order."""
    grouped: dict[str, dict[str, Item]] = {}
    for item in items:
        grouped.setdefault(item.store, {}).setdefault(item.key, item)
    return {store: list(found.values()) for store, found in grouped.items()}


def check_writable(shelf: Shelf) -> None:
    if shelf.error:
        raise shelf.error
    if shelf.snapshot.read_only:
        raise Refused(f"{shelf.store.path} is read-only: {shelf.snapshot.read_only}")
    if shelf.hazard:
        raise NeedsConsent(shelf)


def carry_out(
    desk: Desk,
    verb: str,
    stores: Iterable[str],
    build: Callable[[Operation], str],
    kind: ActionKind = "person",
    reverses: Action | None = None,
    damaged: bool = False,
) -> Outcome:
    """Run `build` under the locks of the `stores` that it writes. It returns what to call the action."""
    with desk.mutex:
        desk.refresh()
        shelves = [desk.shelf(store) for store in dict.fromkeys(stores)]
        for shelf in shelves:
            if not damaged:
                check_writable(shelf)
            elif shelf.hazard:
                raise NeedsConsent(shelf)
        attempts: list[Operation] = []

        def plan_it(plan: Plan) -> None:
            attempts.append(Operation(desk, plan))
            plan.summary = build(attempts[-1])

        readers = [desk.reader(shelf.store) for shelf in shelves]
        try:
            written = desk.writer.perform(verb, readers, plan_it, kind, reverses, damaged)
        except BaseException:
            desk.refresh()
            raise
        marked = [address.store for address in written.record.marks]
        worked_on = {*marked, *written.plan.drafts}
        remember(desk.ledger, (shelf.store for shelf in desk.shelves if shelf.identity in worked_on))
        desk.refresh([shelf.identity for shelf in desk.shelves] if written.plan.erasure else marked)
        operation = attempts[-1]
        results = (_result(desk.shelf(at[0]), at[1], operation.arrivals.get(at)) for at in operation.results)
        outcome = Outcome(verb, written.plan.summary, [item for item in results if item], operation.remarks)
        outcome.count, outcome.number = operation.count, written.number
    for part in written.record.stores:
        for before, after, _ in part.changes:
            outcome.tokens_freed += _served_tokens(desk, before) - _served_tokens(desk, after)
        caveats = (part.store.caveat(after or before) for before, after, _ in part.changes[:20])
        outcome.remarks += [caveat for caveat in dict.fromkeys(caveats) if caveat]
    notes = (note for item in outcome.items[:20] for note in item.entry.notes)
    outcome.remarks += dict.fromkeys(note.why for note in notes if note.kind in ("cut", "withheld"))
    changes = [change for part in written.record.stores for change in part.changes]
    if kind == "person" and verb != "move" and any(map(_drops_a_secret, changes[:20])):
        outcome.remarks.append("memtui's history still holds the secret; `memtui redact ID` erases it")
    outcome.remarks += [f"Not reached: {copy}" for copy in written.out_of_reach]
    return outcome


def _result(shelf: Shelf, key: str, arrival: Entry | None) -> Item | None:
    """An arrival that resembles a removed entry is filed under that one's key."""
    return (arrival and shelf.item_of(arrival)) or shelf.by_key.get(key)


def _drops_a_secret(change: EntryChange) -> bool:
    before, after = (
        bool(entry and masked(entry.text) != entry.text) for entry in (change.before, change.after)
    )
    return before and not after


def _served_tokens(desk: Desk, entry: Entry | None) -> int:
    return desk.meaning.count(entry.text) if entry and not entry.superseded_by else 0
