"""Reviews the place of Markdown entries, so that each change to the structure of a file is listed once.

An entry that has the approved words in another context has been moved, unless the headings above it were
renamed, put in or taken out: then those are the change. Any other heading, label or lead-in is decided with
the entries under it, and is listed only if none of them waits.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from itertools import zip_longest

from memtui.ledger.order import ApprovedOrder, Blocks
from memtui.ledger.tracked import StoreReview, TrackedEntry
from memtui.model import Entry
from memtui.stores.markdown import steps
from memtui.stores.markdown.old_entries import has_same_words, is_old_heading, old_heading


class PlaceReview:
    """Decides what is listed, and what is decided along with it."""

    def __init__(
        self, living: list[TrackedEntry], removed: list[TrackedEntry], vouched: Container[str]
    ) -> None:
        """`vouched` has the words of the headings that 0.1.0 approved, which have no marks of their own."""
        self.living = {tracked.entry: tracked for tracked in living}
        self.removed = {tracked.entry: tracked for tracked in removed}
        self.governors = [tracked.entry for tracked in living if tracked.entry.governs]
        self.words = {entry.governs for entry in self.governors}
        self.unmarked: set[Entry] = set()
        """Governors that count as approved, and get a mark when an entry under them is decided on."""
        self.followers: dict[Entry, list[Entry]] = {}
        """By listed entry, the entries whose change it stands for."""
        self.renamed: dict[str, Entry] = {}
        """By their old words."""
        self.gone: dict[str, list[Entry]] = {}
        """Removed governors, by their words."""
        for entry in self.removed:
            if entry.governs:
                self.gone.setdefault(entry.governs, []).append(entry)
        for entry in self.governors:
            before = self.living[entry].before
            if before and before.governs not in ("", entry.governs):
                self.renamed[before.governs] = entry
        self._vouch(entry for entry in self.governors if entry.governs in vouched)

    def judge_contexts(self, placed: Container[str], approved: Container[str]) -> None:
        """`approved` has the keys with an approval, and `placed` those where it covers the whole context."""
        moved = [
            tracked
            for tracked in self.living.values()
            if tracked.before and tracked.key in approved and has_same_words(tracked.before, tracked.entry)
        ]
        for tracked in self.living.values():  # A pin on an unreviewed entry does not watch its place.
            if (
                tracked.before
                and tracked.key not in approved
                and has_same_words(tracked.before, tracked.entry)
            ):
                self.living[tracked.entry] = tracked._replace(state="new", before=None)
        out_of_order = self._out_of_order(moved)
        in_order = [tracked for tracked in moved if tracked.entry not in out_of_order]
        for tracked in in_order:  # This pairs renamed governors, which changes what counts as removed.
            self._causes(tracked)
        for tracked in in_order:
            self._judge_place(tracked)
        self._fold_steps(out_of_order)
        if any(self.living[entry].state == "new" for entry in self.governors):
            settled = (each for each in self.living.values() if each.state == "reviewed" and not each.before)
            marked = {
                entry.placed_fingerprint
                for entry in self.governors
                if self.living[entry].key in approved and entry not in self.unmarked
            }
            self._vouch(
                governor
                for tracked in settled
                if tracked.key in placed
                for governor in tracked.entry.governors
                if governor not in self.followers and governor.placed_fingerprint not in marked
            )

    def settled(self) -> Blocks:
        return {tracked.key: entry for entry, tracked in self.living.items() if tracked.state == "reviewed"}

    def list_as_moved(self, approved: Blocks) -> None:
        for entry, tracked in self.living.items():
            if tracked.key in approved:
                self.living[entry] = tracked._replace(state="changed", before=approved[tracked.key])

    def set_bounds(self, order: ApprovedOrder) -> None:
        changed = [tracked for tracked in self.living.values() if tracked.before]
        olds = {each.key: each.before or each.entry for each in (*changed, *self.removed.values())}
        reworded = {
            tracked.key: tracked.entry
            for tracked in changed
            if olds[tracked.key].context == tracked.entry.context
            and not has_same_words(olds[tracked.key], tracked.entry)
        }
        if olds:
            order.set_bounds(self.settled(), reworded, olds)

    def _vouch(self, governors: Iterable[Entry]) -> None:
        for entry in dict.fromkeys(governors):
            if entry.scaffold and self.living[entry].state == "new":
                self.living[entry] = self.living[entry]._replace(state="reviewed")
                self.unmarked.add(entry)

    def _judge_place(self, tracked: TrackedEntry) -> None:
        entry, before = tracked.entry, tracked.before
        assert before
        if before.context == entry.context:
            self.living[entry] = self.living[entry]._replace(state="reviewed", before=None)
        elif causes := self._causes(tracked):
            self.living[entry] = self.living[entry]._replace(state="reviewed")
            for cause in causes:
                self.followers.setdefault(cause, []).append(entry)

    def _causes(self, tracked: TrackedEntry) -> list[Entry]:
        """Return the changed governors that wholly account for an entry's new context, if they do."""
        entry, before = tracked.entry, tracked.before
        assert before
        fresh = [
            governor
            for governor in entry.governors
            if governor.governs not in before.context and self._is_fresh(governor)
        ]
        lost = [words for words in before.context if words not in entry.context and words not in self.words]
        arrived = {governor.governs for governor in fresh}
        kept = [words for words in before.context if words not in lost]
        if kept != [words for words in entry.context if words not in arrived]:
            return []
        if any(words not in self.gone for words in lost[len(fresh) :]):
            return []
        causes = []
        for words, governor in zip_longest(lost, fresh):
            if words and governor:
                self._pair(words, governor)
            causes.append(governor or self.gone[words][0])
        return causes

    def _is_fresh(self, governor: Entry) -> bool:
        tracked = self.living[governor]
        return tracked.state == "new" or bool(tracked.before and tracked.before.governs != governor.governs)

    def _pair(self, words: str, governor: Entry) -> None:
        """Make one changed entry of a governor that is new and the one that it replaces."""
        tracked = self.living[governor]
        if tracked.state != "new":
            return
        if words in self.gone:
            old = self.removed.pop(self.gone[words].pop(0))
            if not self.gone[words]:
                del self.gone[words]
            tracked = tracked._replace(key=old.key, id=old.id, pinned=old.pinned, before=old.entry)
        elif words not in self.renamed and (heading := old_heading(words, governor)):
            tracked = tracked._replace(before=heading)
        else:
            return
        self.living[governor] = tracked._replace(state="changed")
        self.renamed[words] = governor

    def _out_of_order(self, moved: list[TrackedEntry]) -> dict[Entry, set[str]]:
        """Return the numbered steps that have changed places, each with the steps that it passed."""
        numbered = [(tracked.before.step, tracked.entry) for tracked in moved if tracked.before]
        found: dict[Entry, set[str]] = {}
        for old, entry in numbered:
            if old and not entry.step and (old.earlier or old.later):
                found[entry] = set()
            elif old and entry.step and (others := steps.passed(old, entry.step)):
                found[entry] = others
        return found

    def _fold_steps(self, out_of_order: dict[Entry, set[str]]) -> None:
        """List the step that passed the most, and not those that it passed."""
        waiting = {steps.step_hash(entry): entry for entry in out_of_order}
        for entry in sorted(out_of_order, key=lambda entry: -len(out_of_order[entry])):
            if waiting.pop(steps.step_hash(entry), None):
                for other in (waiting.pop(name) for name in out_of_order[entry] if name in waiting):
                    tracked = self.living[other]
                    if tracked.before and tracked.before.context == other.context:
                        self.living[other] = tracked._replace(state="reviewed")
                        self.followers.setdefault(entry, []).append(other)

    def listed(self) -> StoreReview:
        everything = self.living | self.removed
        carried: set[Entry] = set()
        along: dict[Entry, list[Entry]] = {}
        unmarked_by_words = {entry.governs: entry for entry in self.unmarked}
        for entry, tracked in everything.items():
            if tracked.state == "reviewed":
                if self.unmarked:
                    along[entry] = [each for each in entry.governors if each in self.unmarked]
                continue
            old = entry if tracked.state == "removed" else tracked.before
            old_words = (
                [words for words in old.context if words not in entry.context or old is entry] if old else []
            )
            own = [
                each
                for each in (
                    *entry.governors,
                    *(gone for words in old_words for gone in self._gone(words, old)),
                )
                if each.scaffold and each not in self.followers and everything[each].state != "reviewed"
            ]
            carried.update(own)
            marks = [
                unmarked_by_words[words]
                for words in (*entry.context, *old_words)
                if words in unmarked_by_words
            ]
            along[entry] = [*own, *marks, *self.followers.get(entry, ())]
        listed, unlisted = [], []
        for entry, tracked in everything.items():
            if others := along.get(entry):
                tracked = tracked._replace(along=tuple(everything[each] for each in others))
            is_quiet = tracked.state == "reviewed" or entry in carried
            if not entry.scaffold or tracked.pinned or not (is_quiet or self._was_never_listed(tracked)):
                listed.append(tracked)
            elif tracked.state != "removed":
                unlisted.append(tracked)
        return StoreReview(listed, unlisted)

    def _gone(self, words: str, old: Entry | None) -> list[Entry]:
        """Return the removed governor with these words that stood nearest above an entry."""
        found = self.gone.get(words, [])
        if len(found) > 1 and old:
            above = [each for each in found if each.file == old.file and each.line <= old.line]
            return [max(above, key=lambda each: each.line)] if above else found
        return found

    def _was_never_listed(self, tracked: TrackedEntry) -> bool:
        """0.1.0 left the mark of a bare heading behind when the heading went."""
        entry = tracked.entry
        return tracked.state == "removed" and is_old_heading(entry) and entry not in self.followers
