"""One action as it is being planned."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from memtui.actions.context import ActionContext
from memtui.actions.secret_forms import keep_secret_out_of_id
from memtui.errors import Refused
from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.marks import Address, Mark, MarkKind, content_mark
from memtui.ledger.plan import MovedOn, Plan
from memtui.ledger.states import TrackedEntry, unused
from memtui.ledger.tracked import with_all_along
from memtui.model import Add, Advice, Delete, Edit, Entry, Finding, Restore
from memtui.review.dismissals import dismissal_of, passage_keys
from memtui.stores.draft import Change, bystanders, target_of
from memtui.stores.match import pair_up
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore
from memtui.workspace.retired import retirement


class ActionPlan:
    """Gathers one action's edits, in memory, with the ledger marks that follow from them."""

    def __init__(self, context: ActionContext, open_stores: Iterable[OpenStore], plan: Plan) -> None:
        self.context = context
        self.ledger_plan, self.drafts, self.marks = plan, plan.drafts, plan.marks
        self.remarks: list[str] = []
        self.count = 0
        self.proposal: int | None = None
        """The number of the proposal that it files."""
        self.results: list[EntryRef] = []
        """Each entry written."""
        self.added: dict[EntryRef, Entry] = {}
        self.open_stores = {open_store.identity: open_store for open_store in open_stores}
        self._queries = {
            Address(open_store.identity, MarkKind.QUERY, query): mark
            for open_store in self.open_stores.values()
            for query, mark in open_store.queries.items()
        }
        self._taken: dict[str, set[str]] = {}
        self._removed: dict[str, set[str]] = {}
        self._gone: set[EntryRef] = set()

    def find(self, tracked: TrackedEntry) -> Entry:
        """Return the entry as the store has it under the lock. Refuses if it is not what the person saw."""
        if tracked.state == "removed":
            raise Refused(f"{tracked.id} is no longer in the store; revert brings it back")
        draft = self.drafts[tracked.store]
        found = draft.find(tracked.entry, tracked.id)
        if found.context != tracked.entry.context and draft.image is draft.original:
            raise MovedOn(tracked.id, tracked.entry, found)
        return found

    def edit(self, store: str, edits: Sequence[Edit], lossless: bool = False) -> list[Change]:
        """Make the edits. An entry that goes loses its marks; one that changes with them keeps its state.

        With `lossless`, no entry may go that the edits do not name.
        """
        draft = self.drafts[store]
        changes = draft.edit(
            [keep_secret_out_of_id(edit, draft) if isinstance(edit, Add) else edit for edit in edits]
        )
        if not any(isinstance(edit, Restore) for edit in edits):
            self._account_for_others(store, edits, changes, lossless)
        self.follow(store, changes, nothing_added=all(map(target_of, edits)))
        if self.open_stores[store].never_reviewed:
            self._approve_emptied_headings(store, changes)
        return changes

    def _approve_emptied_headings(self, store: str, changes: Sequence[Change]) -> None:
        """Keep a heading from taking the place in the inbox of the last entry under it, on a first review."""
        above = {each for before, after in changes if before and not after for each in before.governors}
        in_use = {words for entry in self.drafts[store].snapshot.entries if above for words in entry.context}
        for entry in above:
            tracked = self.open_stores[store].tracked_of(entry)
            if tracked and entry.scaffold and entry.governs not in in_use and tracked.ref not in self._gone:
                self.approve(tracked._replace(along=()))

    def _account_for_others(
        self, store: str, edits: Sequence[Edit], changes: Sequence[Change], lossless: bool
    ) -> None:
        """Tell of other entries that the edits reword or remove, and refuse to remove a pinned one."""
        remaining = {after.text for _, after in changes if after}
        others: dict[str, list[TrackedEntry]] = {"removed": [], "reworded": []}
        for before, after in bystanders(edits, changes):
            if before.text not in remaining and (tracked := self.open_stores[store].tracked_of(before)):
                if not after and (tracked.pinned or lossless):
                    why = "which is pinned" if tracked.pinned else "which depends on it"
                    raise Refused(f"not done: it would also remove {tracked.id}, {why}")
                others["reworded" if after else "removed"].append(tracked)
        self.remarks += [
            f"also {how} {name_of(entries)}, to match" for how, entries in others.items() if entries
        ]

    def follow(self, store: str, changes: Iterable[Change], nothing_added: bool = False) -> None:
        """Carry the marks of these entries over to what they became.

        With `nothing_added`, an entry that appears is what is left of others, such as a bare entity.
        """
        changes = list(changes)
        entries = [self.open_stores[store].tracked_of(before) if before else None for before, _ in changes]
        all_reviewed = all(tracked.state == "reviewed" for tracked in entries if tracked)
        for tracked, (before, after) in zip(entries, changes, strict=True):
            if not (tracked and before):
                if after and after.scaffold and after.text in self._removed_texts(store):
                    continue  # It has a mark already.
                if after and (after.scaffold or nothing_added) and all_reviewed:
                    self.approve_new(store, after, is_result=False)
            elif not after:
                self.forget(tracked)
            elif tracked.entry.fingerprint == before.fingerprint:
                if tracked.state == "reviewed":
                    self.approve(tracked._replace(along=()), after)
                elif tracked.pinned and tracked.state == "new":
                    self.pin(tracked, after)
                if after.text == before.text:
                    self.keep_dismissals(tracked, tracked._replace(entry=after))

    def _removed_texts(self, store: str) -> set[str]:
        if store not in self._removed:
            known = with_all_along(self.open_stores[store].entries)
            self._removed[store] = {tracked.entry.text for tracked in known if tracked.state == "removed"}
        return self._removed[store]

    def keep_dismissals(self, old: TrackedEntry, new: TrackedEntry) -> None:
        """Keep findings dismissed when the person pins, retypes or moves the same text."""
        if dismissed := self.open_stores[old.store].dismissed:
            self._add_dismissal(new.store, new.entry.fingerprint, dismissed.get(old.entry.fingerprint, ""))
            for key in passage_keys(new.entry) if new.store != old.store else ():
                self._add_dismissal(new.store, key, dismissed.get(key, ""))

    def _rekeyed(self, tracked: TrackedEntry, entry: Entry) -> TrackedEntry:
        """Return `tracked` under its new key, where an edit has changed the store's own id."""
        if not self.open_stores[tracked.store].abilities.own_ids or entry.key in (
            tracked.key,
            tracked.entry.key,
        ):
            return tracked
        self.forget(tracked)
        return tracked._replace(key=entry.key, id=entry.id)

    def approve(self, tracked: TrackedEntry, entry: Entry | None = None) -> None:
        """Approve `entry` as the content of `tracked`; by default, the content that was on screen."""
        self._decide_along(tracked.along)
        entry = entry or tracked.entry
        tracked = self._rekeyed(tracked, entry)
        self.set(tracked, MarkKind.APPROVED, content_mark(entry, tracked.position))
        if tracked.pinned and (entry.pinned or not tracked.entry.pinned):
            self.pin(tracked, entry)
        if self.open_stores[tracked.store].store.follows_branches:
            self.marks[Address(tracked.store, MarkKind.ONCE_APPROVED, entry.placed_fingerprint)] = Mark()
            self.marks[Address(tracked.store, MarkKind.ONCE_REMOVED, entry.fingerprint)] = None

    def _decide_along(self, others: Iterable[TrackedEntry]) -> None:
        """Approve what was shown with an entry, unless this action has already dealt with it."""
        for other in others:
            if Address(other.store, MarkKind.APPROVED, other.key) in self.marks:
                continue
            if other.state == "removed":
                self.forget(other)
            else:
                self.approve(other)

    def approve_new(self, store: str, entry: Entry, is_result: bool = True) -> TrackedEntry:
        tracked = self.track_new_entry(store, entry, is_result)
        self.approve(tracked)
        return tracked

    def track_new_entry(self, store: str, entry: Entry, is_result: bool = True) -> TrackedEntry:
        """Give a newly added entry its ledger key."""
        open_store, key = self.open_stores[store], entry.key
        if not open_store.abilities.own_ids:
            taken = self._taken.setdefault(store, set(open_store.by_key))
            taken.add(key := unused(entry.id, taken))
        if is_result:
            self.results.append(EntryRef(store, key))
            self.added[EntryRef(store, key)] = entry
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
        """Approve what the person wrote, and list it among the results."""
        self.approve(tracked, entry)
        self.results.append(self._rekeyed(tracked, entry).ref)

    def pin(self, tracked: TrackedEntry, entry: Entry) -> None:
        self.set(self._rekeyed(tracked, entry), MarkKind.PINNED, content_mark(entry, tracked.position))

    def forget(self, tracked: TrackedEntry) -> None:
        """Drop the marks of an entry that is gone. Only accepting a removal approves others with it."""
        self._gone.add(tracked.ref)
        self._decide_along(
            other
            for other in tracked.along
            if "removed" in (tracked.state, other.state) or not other.edit_to_revert()
        )
        self.set(tracked, MarkKind.APPROVED, None)
        self.set(tracked, MarkKind.PINNED, None)
        if self.open_stores[tracked.store].store.follows_branches:
            self.marks[Address(tracked.store, MarkKind.ONCE_REMOVED, tracked.entry.fingerprint)] = Mark()
        self._leave_queries(tracked)

    def _leave_queries(self, tracked: TrackedEntry) -> None:
        """Take the entry out of saved queries, so that an alert means that someone else removed it."""
        for address, saved in self._queries.items():
            mark = self.marks.get(address) or saved
            others = [answer for answer in mark.detail["answers"] if answer != [tracked.store, tracked.key]]
            if others != mark.detail["answers"]:
                self.marks[address] = mark._replace(detail={**mark.detail, "answers": others})

    def retire(self, tracked: TrackedEntry, how: str) -> None:
        self.marks[Address(tracked.store, MarkKind.RETIRED, tracked.entry.fingerprint)] = retirement(
            tracked, how
        )

    def dismiss(self, tracked: TrackedEntry, findings: Iterable[Finding | Advice]) -> None:
        for finding in findings:
            for key, word in dismissal_of(finding, tracked.entry).items():
                self._add_dismissal(tracked.store, key, word)

    def _add_dismissal(self, store: str, key: str, words: str) -> None:
        if words:
            address = Address(store, MarkKind.DISMISSED, key)
            mark = self.marks.get(address) or Mark(self.open_stores[store].dismissed.get(key, ""))
            self.marks[address] = Mark(" ".join(sorted({*mark.value.split(), *words.split()})))

    def set(self, tracked: TrackedEntry, kind: MarkKind, mark: Mark | None) -> None:
        self.marks[Address(tracked.store, kind, tracked.key)] = mark

    def restore(
        self, store: str, edits: Sequence[Restore], deletes: Sequence[Delete] = ()
    ) -> list[Entry | None]:
        """Make the edits in one batch, and return for each `Restore` the entry that it brought back."""
        changes = self.edit(store, [*edits, *deletes])
        replaced = {before: after for before, after in changes if before}
        arrived = [after for before, after in changes if after and not before]
        olds = [edit.old for edit in edits if not edit.over]
        back = {olds[old]: arrived[new] for old, new in pair_up(olds, arrived, exactly=True)}
        return [replaced.get(edit.over, edit.over) if edit.over else back.get(edit.old) for edit in edits]


def by_store(entries: Iterable[TrackedEntry]) -> dict[str, list[TrackedEntry]]:
    """Group entries by store, each once and in order."""
    grouped: dict[str, dict[str, TrackedEntry]] = {}
    for tracked in entries:
        grouped.setdefault(tracked.store, {}).setdefault(tracked.key, tracked)
    return {store: list(found.values()) for store, found in grouped.items()}


def added_by(changes: Sequence[Change]) -> Change:
    """Return the entry that an `Add` made, or that the owner's rules had it replace."""
    made = [change for change in changes if change.after and not change.after.scaffold]
    if not made:
        raise Refused("not saved: the store already says that")
    return next((change for change in made if not change.before), made[0])


def after_edit(changes: Sequence[Change], entry: Entry) -> Entry:
    """Return what `entry` became."""
    return next((after for before, after in changes if before is entry and after), entry)
