"""The one way to carry out an action, and to try one without writing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from memtui.actions.action import Action, Outcome
from memtui.actions.approve_order import approve_order
from memtui.actions.context import ActionContext
from memtui.actions.corrections import leave_corrections
from memtui.actions.generated_blocks import files_with_blocks, update_blocks
from memtui.actions.lost_rules import LostRules
from memtui.actions.plan import ActionPlan
from memtui.actions.trial import try_out
from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.ledger.entry_ref import EntryRef
from memtui.ledger.journal import EntryChange
from memtui.ledger.plan import Plan
from memtui.ledger.states import TrackedEntry
from memtui.ledger.unsaved import discard_all_unsaved
from memtui.ledger.writer import Writer, Written
from memtui.model import Entry
from memtui.review.queues import Queues
from memtui.workspace.open_store import OpenStore
from memtui.workspace.retired import note_present

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_CHANGES_TOLD = 20
"""Remarks are gathered from so many entries of a bulk action."""


class NeedsConsent(Refused):
    """The store is read-only until the person has read the hazard and allowed writes."""

    def __init__(self, open_store: OpenStore):
        super().__init__(
            f"{open_store.store.path} is read-only: {open_store.hazard}\n--force writes to it anyway."
        )
        self.open_store = open_store


class Runner:
    def __init__(self, context: ActionContext) -> None:
        self._context, self._workspace = context, context.workspace
        self._writer = Writer(context.workspace.ledger, self._forget_texts, context.workspace.scope.force)

    def recover(self) -> list[str]:
        """Finish or take back what a dead process left open, and say which."""
        return self._writer.recover()

    def run(self, action: Action) -> Outcome:
        """Carry the action out, or raise a `MemtuiError` having written nothing."""
        context, workspace = self._context, self._workspace
        if action.kind == "undo":
            self.recover()  # The last action may be one that another window died in.
        action = action.resolve(context)
        if leaving := {tracked.ref for tracked in action.thrown_out()}:
            note_present(workspace.ledger, workspace.open_stores, leaving)
        with workspace.mutex:
            plan, written = self._write(action)
            results = [(ref, _result(workspace.open_store(ref.store), ref, plan)) for ref in plan.results]
        entries = [tracked for _, tracked in results if tracked]
        outcome = Outcome(
            action, written.plan.summary, entries, plan.remarks, plan.count, number=written.number
        )
        outcome.added = [tracked for ref, tracked in results if tracked and ref in plan.added]
        outcome.proposal = plan.proposal
        self._describe(outcome, written)
        action.finish(context, outcome)
        outcome.remarks = list(dict.fromkeys(outcome.remarks))
        return outcome

    def try_out(self, action: Action, queues: Queues) -> Plan:
        return try_out(self._context, action, queues)

    def _write(self, action: Action) -> tuple[ActionPlan, Written]:
        workspace = self._workspace
        workspace.refresh()
        open_stores = [workspace.open_store(store) for store in dict.fromkeys(action.stores(self._context))]
        for open_store in open_stores:
            _check_writable(open_store, action.on_damaged_store)
        with_blocks = [] if action.reverses else files_with_blocks(open_stores, workspace.open_stores)
        attempts: list[ActionPlan] = []

        def build(plan: Plan) -> None:
            attempts.append(ActionPlan(self._context, workspace.open_stores, plan))
            plan.summary = action.plan(attempts[-1])
            leave_corrections(attempts[-1], action)
            update_blocks(attempts[-1], with_blocks)
            for open_store in (each for each in open_stores if each.hazard):
                parts = plan.drafts[open_store.identity].parts
                _check_hazard(open_store, {part: new for part, (_, new) in parts.items()})
            for draft in plan.drafts.values():
                image, remarks = draft.store.with_vectors(
                    draft.original, draft.image, self._embed, plan.erasure is not None
                )
                if image is not draft.image:
                    draft.replace(image)
                attempts[-1].remarks += remarks
            if action.kind in ("person", "final") and not action.on_damaged_store:
                approve_order(attempts[-1], attempts[-1].open_stores)

        readers = [workspace.reader(open_store.store) for open_store in (*open_stores, *with_blocks)]
        lost_rules = LostRules(workspace.places, open_stores, action.verb in ("move", "promote"))
        try:
            written = self._writer.perform(
                action.verb, readers, build, action.kind, action.reverses, action.on_damaged_store
            )
        except BaseException:
            workspace.refresh()
            raise
        workspace.record_action(written.record, written.plan.drafts)
        attempts[-1].remarks += lost_rules.remarks(list(written.plan.drafts.values()))
        return attempts[-1], written

    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        vectors = self._context.text_tools.vectors
        vectors.load()
        return vectors.embed(texts)

    def _describe(self, outcome: Outcome, written: Written) -> None:
        """Add the tokens saved, and what the person should know of the write."""
        for part in written.record.stores:
            for change in part.changes:
                outcome.tokens_freed += self._served_tokens(change.before) - self._served_tokens(change.after)
            for before, after, _ in part.changes[:_CHANGES_TOLD]:
                caveats = [part.store.caveat(after or before)]
                is_alone = len(part.changes) == 1 and outcome.action.verb == "edit"
                if is_alone and before and after and before.text != after.text:
                    caveats.append(part.store.rewrite_caveat(before, after))
                outcome.remarks += filter(None, caveats)
        advice = (each for tracked in outcome.entries[:_CHANGES_TOLD] for each in tracked.entry.advice)
        outcome.remarks += dict.fromkeys(each.why for each in advice if each.kind in ("cut", "withheld"))
        changes = [change for part in written.record.stores for change in part.changes][:_CHANGES_TOLD]
        if (
            outcome.action.kind == "person"
            and not outcome.action.keeps_text
            and any(map(_drops_a_secret, changes))
        ):
            outcome.remarks.append("memtui's history still holds the secret; `memtui redact ID` erases it")
        outcome.remarks += [f"Not reached: {copy}" for copy in written.out_of_reach]

    def _served_tokens(self, entry: Entry | None) -> int:
        return self._context.text_tools.count(entry.text) if entry and not entry.superseded_by else 0

    def _forget_texts(self, texts: Sequence[str]) -> None:
        self._context.scanner.forget_texts(texts)
        discard_all_unsaved(texts)


def _check_writable(open_store: OpenStore, may_be_damaged: bool) -> None:
    if open_store.error and not may_be_damaged:
        raise open_store.error
    if open_store.snapshot.read_only and not may_be_damaged:
        raise Refused(f"{open_store.store.path} is read-only: {open_store.snapshot.read_only}")
    _check_hazard(open_store, {})


def _check_hazard(open_store: OpenStore, written: Mapping[str, bytes | None]) -> None:
    if open_store.hazard and open_store.store.hazard_applies(written):
        raise NeedsConsent(open_store)


def _result(open_store: OpenStore, ref: EntryRef, plan: ActionPlan) -> TrackedEntry | None:
    """Find a written entry. An added one that resembles a removed entry is filed under that one's key."""
    added = plan.added.get(ref)
    return (added and open_store.tracked_of(added)) or open_store.by_key.get(ref.key)


def _drops_a_secret(change: EntryChange) -> bool:
    before, after = (
        bool(entry and masked(entry.text) != entry.text) for entry in (change.before, change.after)
    )
    return before and not after
