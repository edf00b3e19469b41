"""Carrying a moved project's memory and review state to its new folder."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from memtui.actions.action import Action, Outcome
from memtui.actions.context import ActionContext
from memtui.actions.move import MoveEntries
from memtui.actions.plan import ActionPlan
from memtui.disk.write import mode_of
from memtui.errors import Refused
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.refile import NO_STORE, Refiling, marks_under
from memtui.ledger.states import TrackedEntry
from memtui.model import Delete
from memtui.stores.places import repository_root
from memtui.text.plural import counted
from memtui.workspace.project_marks import main_checkout_of
from memtui.workspace.stranded import is_kept_for

_OF_AN_ENTRY = (MarkKind.APPROVED, MarkKind.PINNED)


class Carry(NamedTuple):
    """One store, and the store that the agent reads in the new folder, by their identities."""

    source: str
    target: str


@dataclass(frozen=True)
class Relink(Action):
    """Move what agents keep under the home for `old` to where they look for it in `new`."""

    old: Path
    new: Path
    carries: Sequence[Carry] = ()
    left: Sequence[str] = ()
    """For each store that stays behind, why."""
    _file_times: dict[str, int] = field(default_factory=dict)

    verb = "relink"
    done = "relinked"
    keeps_text = True

    def resolve(self, context: ActionContext) -> Action:
        workspace, old, new = context.workspace, self.old, self.new
        if not os.path.isdir(new):
            raise Refused(f"{new} is not a folder")
        if old == new:
            raise Refused(f"{old} is the same folder as before")
        if os.path.isdir(old) and os.listdir(old) and not workspace.scope.force:
            raise Refused(f"{old} is still there, and would lose its memory; --force relinks it anyway")
        workspace.open_project(new)
        checkout = main_checkout_of(repository_root(new) or new)
        carries, left = [], []
        for store in (store for store in workspace.kept_under_home() if is_kept_for(store, old)):
            target = store.for_project(checkout)
            if os.path.islink(store.path):
                left.append(f"{store.path} is a link, and stays; make the same link for the new folder")
            elif not target:
                left.append(f"{store.path} stays: start its agent once in the new folder, then relink again")
            elif target.identity != store.identity:
                source = workspace.open_store(store)
                if source.error or source.snapshot.image:
                    carries.append(Carry(source.identity, workspace.open_store(target).identity))
        return Relink(old, new, carries, left)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [identity for carry in self.carries for identity in carry]

    def plan(self, plan: ActionPlan) -> str:
        moved = sum(
            not entry.scaffold for each in self.carries for entry in plan.drafts[each.source].snapshot.entries
        )
        for carry in self.carries:
            if any(data.strip() for data in plan.drafts[carry.target].image.values()):
                _merge(plan, carry)
            else:
                self._move_files(plan, carry)
        self._copy_marks_of_project_files(plan)
        if not (self.carries or plan.marks):
            raise Refused(
                self.left[0] if self.left else f"no memory or review state is left under {self.old}"
            )
        plan.count = moved
        plan.remarks += self.left
        return f"relinked {self.old} to {self.new}, with {counted(moved, 'memory', 'memories')}"

    def _move_files(self, plan: ActionPlan, carry: Carry) -> None:
        """Move a store byte for byte into an empty one, with all of its marks."""
        source, target = plan.drafts[carry.source], plan.drafts[carry.target]
        to_target = Refiling(str(source.store.path), str(target.store.path))
        for part in source.image:
            target.modes[to_target(part)] = mode_of(part)
            with suppress(OSError):
                self._file_times[to_target(part)] = os.stat(part).st_mtime_ns
        others = [
            path for path in source.store.path.rglob("*") if path.is_file() and str(path) not in source.image
        ]
        if others:
            plan.remarks.append(
                f"{source.store.path} keeps {counted(len(others), 'file')} of no memory format"
            )
        target.replace(target.image | {to_target(part): data for part, data in source.image.items()})
        source.replace({})
        refiling = Refiling(carry.source, carry.target)
        for address, mark in plan.context.workspace.ledger.marks_of(carry.source).items():
            plan.marks[address] = None
            plan.marks[refiling.address(address)] = refiling.mark(address, mark)

    def _copy_marks_of_project_files(self, plan: ActionPlan) -> None:
        """Bring the state of the stores inside the project, where it did not follow by itself."""
        ledger, refiling = plan.context.workspace.ledger, Refiling(str(self.old), str(self.new))
        marks = {at: mark for at, mark in marks_under(ledger, refiling).items() if at.store != NO_STORE}
        stores = {address.store for address in marks}
        fresh = {
            store
            for store in stores
            if not any(ledger.values(refiling(store), kind) for kind in _OF_AN_ENTRY)
        }
        for address, mark in marks.items():
            if address.store in fresh and address.kind not in (MarkKind.WRITES_ALLOWED, MarkKind.FIRST_SEEN):
                plan.marks[refiling.address(address)] = refiling.mark(address, mark)

    def finish(self, context: ActionContext, outcome: Outcome) -> None:
        """Give the files their dates back: Claude Code tells its agent how old a note is."""
        for path, time in self._file_times.items():
            with suppress(OSError):
                os.utime(path, ns=(time, time))


def _merge(plan: ActionPlan, carry: Carry) -> None:
    """Move the entries into a store that has its own. One that is already there is kept once."""
    source, target = plan.open_stores[carry.source], plan.open_stores[carry.target]
    there = {tracked.entry.fingerprint: tracked for tracked in target.entries if tracked.state != "removed"}
    living = [
        tracked for tracked in source.entries if tracked.state != "removed" and not tracked.entry.scaffold
    ]
    arriving = [tracked for tracked in living if tracked.entry.fingerprint not in there]
    taken = {tracked.id for tracked in there.values()}
    if clashes := [tracked.id for tracked in arriving if tracked.id in taken]:
        raise Refused(
            f"nothing was moved: {source.store.path} and {target.store.path} each have their own "
            f"{', '.join(clashes[:5])}. Merge or delete one of each (with --all-projects), and try again"
        )
    if arriving:
        try:
            MoveEntries(arriving, target).resolve(plan.context).plan(plan)
        except Refused as why:
            raise Refused(
                f"nothing was moved: {source.store.path} cannot be merged into {target.store.path} ({why})\n"
                "--store PATH opens either of them, for `memtui fit` or any other command"
            ) from why
    keys = {entry.text: ref.key for ref, entry in plan.added.items() if ref.store == carry.target}
    ledger = plan.context.workspace.ledger
    marks = ledger.marks_of(carry.source)
    for tracked in source.entries:
        twin = there.get(tracked.entry.fingerprint)
        if twin and tracked.state != "removed":
            _keep_once(plan, tracked, twin)
        elif tracked.state in ("changed", "removed") and not twin:  # It still waits, with what was approved.
            key = keys.get(tracked.entry.text, tracked.key)
            for kind in _OF_AN_ENTRY if key not in target.by_key else ():
                plan.marks[Address(carry.target, kind, key)] = marks.get(
                    Address(carry.source, kind, tracked.key)
                )
                plan.marks[Address(carry.source, kind, tracked.key)] = None
    others = {
        at._replace(store=carry.target): mark for at, mark in marks.items() if at.kind not in _OF_AN_ENTRY
    }
    refiling, present = Refiling(carry.source, carry.target), ledger.marks_at(others)
    plan.marks |= {at: refiling.mark(at, mark) for at, mark in others.items() if at not in present}


def _keep_once(plan: ActionPlan, tracked: TrackedEntry, twin: TrackedEntry) -> None:
    if tracked.state == "reviewed":
        plan.approve(twin)
    if tracked.pinned:
        plan.pin(twin, twin.entry)
    entries = plan.drafts[tracked.store].snapshot.entries  # Moving the others may have reworded its links.
    if entry := next((each for each in entries if each.key == tracked.entry.key), None):
        plan.edit(tracked.store, [Delete(entry)])
        plan.forget(tracked)
