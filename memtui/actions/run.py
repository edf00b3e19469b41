"""One action in the making: its edits, and the ledger marks that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from memtui.actions.secret_forms import keep_secret_out_of_id
from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.ledger.journal import ActionKind, EntryChange, PastAction
from memtui.ledger.marks import Address, Mark, MarkKind, content_mark
from memtui.ledger.plan import Plan
from memtui.ledger.states import TrackedEntry, unused
from memtui.model import Add, Edit, Entry, Restore
from memtui.scan.came_back import retirement
from memtui.stores.draft import Change, bystanders, target_of
from memtui.text.plural import counted
from memtui.workspace.known_stores import remember
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.core import Core


class NeedsConsent(Refused):
    """The store is read-only until the person has read the hazard and allowed writes."""

    def __init__(self, open_store: OpenStore):
        super().__init__(
            f"{open_store.store.path} is read-only: {open_store.hazard}\n--force writes to it anyway."
        )
        self.open_store = open_store


@dataclass
class Outcome:
    verb: str
    summary: str
    entries: list[TrackedEntry] = field(default_factory=list)
    """The entries written, as they now stand."""
    remarks: list[str] = field(default_factory=list)
    count: int = 0
    tokens_freed: int = 0
    number: int | None = None
    """Its place in the history. None if it changed nothing."""


def name_of(entries: Sequence[TrackedEntry]) -> str:
    from memtui.model import short_id

    return short_id(entries[0].id) if len(entries) == 1 else counted(len(entries), "entry", "entries")


class Operation:
    def __init__(self, core: Core, plan: Plan) -> None:
        self.plan = plan
        self.remarks: list[str] = []
        self.count = 0
        self.results: list[tuple[str, str]] = []
        """Store and key of each entry written."""
        self.arrivals: dict[tuple[str, str], Entry] = {}
        self._open_stores = {open_store.identity: open_store for open_store in core.open_stores}
        self._queries = {
            Address(open_store.identity, MarkKind.QUERY, query): mark
            for open_store in core.open_stores
            for query, mark in open_store.queries.items()
        }
        self._taken: dict[str, set[str]] = {}

    def find(self, tracked: TrackedEntry) -> Entry:
        """The entry as the store has it under the lock. Refuses if it is not what the person saw."""
        if tracked.state == "removed":
            raise Refused(f"{tracked.id} is no longer in the store; revert brings it back")
        return self.plan.drafts[tracked.store].find(tracked.entry, tracked.id)

    def edit(self, store: str, edits: Sequence[Edit], lossless: bool = False) -> list[Change]:
        """Make the edits. An entry that goes loses its marks; one that follows along keeps its standing.

        With `lossless`, no entry may go that the edits do not name.
        """
        draft = self.plan.drafts[store]
        changes = draft.edit(
            [keep_secret_out_of_id(edit, draft) if isinstance(edit, Add) else edit for edit in edits]
        )
        if not any(isinstance(edit, Restore) for edit in edits):
            self._account_for_others(store, edits, changes, lossless)
        self.follow(store, changes, nothing_added=all(map(target_of, edits)))
        return changes

    def _account_for_others(
        self, store: str, edits: Sequence[Edit], changes: Sequence[Change], lossless: bool
    ) -> None:
        """Relations and links follow the entry that they name. The person hears of it, and no pin goes."""
        remaining = {after.text for _, after in changes if after}
        others: dict[str, list[TrackedEntry]] = {"removed": [], "reworded": []}
        for before, after in bystanders(edits, changes):
            if before.text not in remaining and (tracked := self._open_stores[store].tracked_of(before)):
                if not after and (tracked.pinned or lossless):
                    why = "which is pinned" if tracked.pinned else "which depends on it"
                    raise Refused(f"not done: it would also remove {tracked.id}, {why}")
                others["reworded" if after else "removed"].append(tracked)
        self.remarks += [
            f"also {how} {name_of(entries)}, to match" for how, entries in others.items() if entries
        ]

    def follow(self, store: str, changes: Iterable[Change], nothing_added: bool = False) -> None:
        """With `nothing_added`, an entry that appears is what is left of others, such as a bare entity."""
        changes = list(changes)
        entries = [self._open_stores[store].tracked_of(before) if before else None for before, _ in changes]
        all_reviewed = all(tracked.state == "reviewed" for tracked in entries if tracked)
        for tracked, (before, after) in zip(entries, changes, strict=True):
            if not (tracked and before):
                if after and (after.scaffold or nothing_added) and all_reviewed:
                    self.approve_new(store, after, is_result=False)
            elif not after:
                self.forget(tracked)
            elif tracked.entry.fingerprint == before.fingerprint:
                if tracked.state == "reviewed":
                    self.approve(tracked, after)
                elif tracked.pinned and tracked.state == "new":
                    self.pin(tracked, after)
                if after.text == before.text:
                    self.keep_dismissals(tracked, tracked._replace(entry=after))

    def keep_dismissals(self, old: TrackedEntry, new: TrackedEntry) -> None:
        """A false alarm stays one when the person pins, retypes or moves the same text."""
        self.dismiss(new, self._open_stores[old.store].dismissed.get(old.entry.fingerprint, "").split())

    def _rekeyed(self, tracked: TrackedEntry, entry: Entry) -> TrackedEntry:
        """The item that `entry` is filed under, where an edit has changed the store's own id."""
        if not self._open_stores[tracked.store].abilities.own_ids or entry.key in (
            tracked.key,
            tracked.entry.key,
        ):
            return tracked
        self.forget(tracked)
        return tracked._replace(key=entry.key, id=entry.id)

    def approve(self, tracked: TrackedEntry, entry: Entry | None = None) -> None:
        """Approve `entry` as the content of `item`; by default, the content that was on screen."""
        entry = entry or tracked.entry
        tracked = self._rekeyed(tracked, entry)
        self.set(tracked, MarkKind.APPROVED, content_mark(entry, tracked.position))
        if tracked.pinned and (entry.pinned or not tracked.entry.pinned):
            self.pin(tracked, entry)
        if self._open_stores[tracked.store].store.follows_branches:
            self.plan.marks[Address(tracked.store, MarkKind.ONCE_APPROVED, entry.fingerprint)] = Mark()

    def approve_new(self, store: str, entry: Entry, is_result: bool = True) -> TrackedEntry:
        tracked = self.track_new_entry(store, entry, is_result)
        self.approve(tracked)
        return tracked

    def track_new_entry(self, store: str, entry: Entry, is_result: bool = True) -> TrackedEntry:
        """The item that an entry just added will be."""
        open_store, key = self._open_stores[store], entry.key
        if not open_store.abilities.own_ids:
            taken = self._taken.setdefault(store, set(open_store.by_key))
            taken.add(key := unused(entry.id, taken))
        if is_result:
            self.results.append((store, key))
            self.arrivals[store, key] = entry
        return TrackedEntry(
            store,
            key,
            entry.id if open_store.abilities.own_ids else key,
            entry,
            "new",
            False,
            len(open_store.entries),
        )

    def wrote(self, tracked: TrackedEntry, entry: Entry) -> None:
        """What the person writes is approved by that act."""
        self.approve(tracked, entry)
        self.results.append((tracked.store, self._rekeyed(tracked, entry).key))

    def pin(self, tracked: TrackedEntry, entry: Entry) -> None:
        self.set(self._rekeyed(tracked, entry), MarkKind.PINNED, content_mark(entry, tracked.position))

    def forget(self, tracked: TrackedEntry) -> None:
        self.set(tracked, MarkKind.APPROVED, None)
        self.set(tracked, MarkKind.PINNED, None)
        self._leave_queries(tracked)

    def _leave_queries(self, tracked: TrackedEntry) -> None:
        """So that an answer which is still asked for, and is missing, was taken by someone else."""
        for address, saved in self._queries.items():
            mark = self.plan.marks.get(address) or saved
            others = [answer for answer in mark.detail["answers"] if answer != [tracked.store, tracked.key]]
            if others != mark.detail["answers"]:
                self.plan.marks[address] = mark._replace(detail={**mark.detail, "answers": others})

    def retire(self, tracked: TrackedEntry, how: str) -> None:
        self.plan.marks[Address(tracked.store, MarkKind.RETIRED, tracked.entry.fingerprint)] = retirement(
            tracked, how
        )

    def dismiss(self, tracked: TrackedEntry, kinds: Iterable[str]) -> None:
        if kinds := set(kinds):
            kinds.update(
                self._open_stores[tracked.store].dismissed.get(tracked.entry.fingerprint, "").split()
            )
            self.plan.marks[Address(tracked.store, MarkKind.DISMISSED, tracked.entry.fingerprint)] = Mark(
                " ".join(sorted(kinds))
            )

    def set(self, tracked: TrackedEntry, kind: MarkKind, mark: Mark | None) -> None:
        self.plan.marks[Address(tracked.store, kind, tracked.key)] = mark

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


def by_store(entries: Iterable[TrackedEntry]) -> dict[str, list[TrackedEntry]]:
    """Each entry once, in order."""
    grouped: dict[str, dict[str, TrackedEntry]] = {}
    for tracked in entries:
        grouped.setdefault(tracked.store, {}).setdefault(tracked.key, tracked)
    return {store: list(found.values()) for store, found in grouped.items()}


def check_writable(open_store: OpenStore) -> None:
    if open_store.error:
        raise open_store.error
    if open_store.snapshot.read_only:
        raise Refused(f"{open_store.store.path} is read-only: {open_store.snapshot.read_only}")
    if open_store.hazard:
        raise NeedsConsent(open_store)


def carry_out(
    core: Core,
    verb: str,
    stores: Iterable[str],
    build: Callable[[Operation], str],
    kind: ActionKind = "person",
    reverses: PastAction | None = None,
    damaged: bool = False,
) -> Outcome:
    """Run `build` under the locks of the `stores` that it writes. It returns what to call the action."""
    with core.mutex:
        core.refresh()
        open_stores = [core.open_store(store) for store in dict.fromkeys(stores)]
        for open_store in open_stores:
            if not damaged:
                check_writable(open_store)
            elif open_store.hazard:
                raise NeedsConsent(open_store)
        attempts: list[Operation] = []

        def plan_it(plan: Plan) -> None:
            attempts.append(Operation(core, plan))
            plan.summary = build(attempts[-1])

        readers = [core.reader(open_store.store) for open_store in open_stores]
        try:
            written = core.writer.perform(verb, readers, plan_it, kind, reverses, damaged)
        except BaseException:
            core.refresh()
            raise
        marked = [address.store for address in written.record.marks]
        worked_on = {*marked, *written.plan.drafts}
        remember(
            core.ledger,
            (open_store.store for open_store in core.open_stores if open_store.identity in worked_on),
        )
        core.refresh(
            [open_store.identity for open_store in core.open_stores] if written.plan.erasure else marked
        )
        operation = attempts[-1]
        results = (
            _result(core.open_store(at[0]), at[1], operation.arrivals.get(at)) for at in operation.results
        )
        outcome = Outcome(
            verb, written.plan.summary, [tracked for tracked in results if tracked], operation.remarks
        )
        outcome.count, outcome.number = operation.count, written.number
    for part in written.record.stores:
        for before, after, _ in part.changes:
            outcome.tokens_freed += _served_tokens(core, before) - _served_tokens(core, after)
        caveats = (part.store.caveat(after or before) for before, after, _ in part.changes[:20])
        outcome.remarks += [caveat for caveat in dict.fromkeys(caveats) if caveat]
    notes = (note for tracked in outcome.entries[:20] for note in tracked.entry.advice)
    outcome.remarks += dict.fromkeys(note.why for note in notes if note.kind in ("cut", "withheld"))
    changes = [change for part in written.record.stores for change in part.changes]
    if kind == "person" and verb != "move" and any(map(_drops_a_secret, changes[:20])):
        outcome.remarks.append("memtui's history still holds the secret; `memtui redact ID` erases it")
    outcome.remarks += [f"Not reached: {copy}" for copy in written.out_of_reach]
    return outcome


def _result(open_store: OpenStore, key: str, track_new_entry: Entry | None) -> TrackedEntry | None:
    """An arrival that resembles a removed entry is filed under that one's key."""
    return (track_new_entry and open_store.tracked_of(track_new_entry)) or open_store.by_key.get(key)


def _drops_a_secret(change: EntryChange) -> bool:
    before, after = (
        bool(entry and masked(entry.text) != entry.text) for entry in (change.before, change.after)
    )
    return before and not after


def _served_tokens(core: Core, entry: Entry | None) -> int:
    return core.text_tools.count(entry.text) if entry and not entry.superseded_by else 0
