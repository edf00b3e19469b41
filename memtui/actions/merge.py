"""Merging entries into one."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.mirrors import is_wider, who_would_lose
from memtui.actions.plan import ActionPlan, after_edit, by_store
from memtui.actions.rearrange import notes_of
from memtui.actions.supersede import mark_replaced, supersede_or_delete
from memtui.actions.text_checks import check_writing
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Edit, Entry, Update
from memtui.stores.base import Store
from memtui.stores.draft import try_edits
from memtui.text.verdicts import forbids
from memtui.workspace.lookup import name_of

_STRUCTURE = re.compile(r"\n[ \t]*(?:#+ |\||```|~~~|[-*+] |\d+[.)] )")
"""A heading, table, fence or list, which joining the lines would ruin."""


@dataclass(frozen=True)
class MergeEntries(Action):
    """The first entry gets the merged text, and the others go. With no `text`, memtui proposes one.

    A copy stays where another agent or another project would otherwise lose the rule.
    """

    entries: Sequence[TrackedEntry]
    text: str | None = None

    verb = "merge"
    done = "merged"

    def resolve(self, context: ActionContext) -> Action:
        entries = list(dict.fromkeys(self.entries))
        if len(entries) < 2:
            raise Refused("a merge needs two or more different entries")
        check_writing(context.workspace, entries, self.text)
        return replace(self, entries=entries)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return by_store(self.entries)

    def plan(self, plan: ActionPlan) -> str:
        keeper, *others = self.entries
        if keeper.entry.superseded_by:
            raise Refused(f"{keeper.id} is superseded, so no agent would get the merged text")
        survivor, kept_in = plan.find(keeper), plan.open_stores[keeper.store].store
        losers = {
            each: who_would_lose(plan.open_stores[each.store].store, kept_in, plan.context.workspace.places)
            for each in others
        }
        mirrors = {tracked: who for tracked, who in losers.items() if who}
        absorbed = [tracked for tracked in others if tracked not in mirrors]
        text = self._proposed_text(plan, survivor) if self.text is None else self.text
        if text != survivor.text:
            text = _with_mended_links(plan, keeper, absorbed, text)
        groups = by_store(absorbed)
        for store, edits in _merge_edits(plan, keeper, groups, text).items():
            changes = plan.edit(store, edits)
            if store == keeper.store:
                pinned = any(tracked.pinned for tracked in (keeper, *absorbed))
                plan.wrote(keeper._replace(pinned=pinned), after_edit(changes, survivor))
            mark_replaced(plan, groups.get(store, []), changes, keeper)
        updated = [tracked for tracked in mirrors if _update_mirror(plan, tracked, kept_in, text)]
        if not absorbed and not updated and text == survivor.text:
            mirror, who = next(iter(mirrors.items()))
            raise Refused(
                f"not merged: {who} would lose the rule, which {kept_in.label} does not give them; "
                f"`memtui delete` takes it out of {plan.open_stores[mirror.store].store.label} all the same"
            )
        for tracked, who in mirrors.items():
            label = plan.open_stores[tracked.store].store.label
            plan.remarks.append(
                f"{label} keeps {'the merged text' if tracked in updated else 'its copy'}, for {who}"
            )
        plan.count = len(self.entries)
        return f"merged {name_of(others)} into {name_of([keeper])}"

    def _proposed_text(self, plan: ActionPlan, survivor: Entry) -> str:
        merged = proposed_merge(self.entries)
        draft = plan.drafts[self.entries[0].store]
        notes = notes_of(draft.store, draft.snapshot)
        if not (notes and notes.is_note(survivor)):
            _check_same_sense(self.entries)
        if "\n" in merged and merged != survivor.text:
            try:
                try_edits(draft.store, draft.snapshot, [Update(survivor, merged)], time.time())
            except Refused:
                if _STRUCTURE.search(merged):
                    raise
                return " ".join(merged.split())  # Some formats keep an entry on one line.
        return merged


def proposed_merge(entries: Sequence[TrackedEntry]) -> str:
    # Imported late: it loads the Markdown parser and the pair detectors.
    from memtui.actions.merged_text import merged_text, with_context, with_summaries

    kept, *others = (tracked.entry for tracked in entries)
    texts = [with_summaries(other, kept) for other in others]
    if (merged := merged_text([kept.text, *texts])) in (kept.text, *texts):
        return merged
    return merged_text([kept.text, *(with_context(*each, kept) for each in zip(texts, others, strict=True))])


def _check_same_sense(entries: Sequence[TrackedEntry]) -> None:
    """Refuse to join a line from under "Never" with one that is not: either would say its opposite."""
    from memtui.stores.markdown.document import specific_context

    contexts = {tracked: specific_context(tracked.entry) for tracked in entries}
    forbidding = {tracked: next(filter(forbids, context), "") for tracked, context in contexts.items()}
    if any(forbidding.values()) and not all(
        each or forbids(one.entry.text) for one, each in forbidding.items()
    ):
        tracked = max(forbidding, key=lambda each: bool(forbidding[each]))
        raise Refused(f"not merged: {tracked.id} stands under “{forbidding[tracked]}” and another does not")


def _update_mirror(plan: ActionPlan, tracked: TrackedEntry, kept_in: Store, text: str) -> bool:
    """Give another agent's copy the merged text. A copy that other projects read stays as it is."""
    entry = plan.find(tracked)
    if entry.text == text or is_wider(plan.open_stores[tracked.store].store, kept_in):
        return False
    plan.wrote(tracked, after_edit(plan.edit(tracked.store, [Update(entry, text)]), entry))
    return True


def _with_mended_links(
    plan: ActionPlan, keeper: TrackedEntry, absorbed: Sequence[TrackedEntry], text: str
) -> str:
    """Mend the links in a merged note: those to its own parts become words, and the rest lead on from it."""
    draft = plan.drafts[keeper.store]
    notes = notes_of(draft.store, draft.snapshot)
    parts = [plan.find(tracked) for tracked in absorbed if tracked.store == keeper.store]
    return notes.as_merged(text, plan.find(keeper), parts) if notes else text


def _merge_edits(
    plan: ActionPlan, keeper: TrackedEntry, others: Mapping[str, Sequence[TrackedEntry]], text: str
) -> dict[str, list[Edit]]:
    survivor = plan.find(keeper)
    edits: dict[str, list[Edit]] = {keeper.store: []}
    absorbed: tuple[Entry, ...] = ()
    for store, group in others.items():
        entries = tuple(plan.find(tracked) for tracked in group)
        successor = survivor if store == keeper.store else None
        edits[store] = [supersede_or_delete(plan.open_stores[store], entry, successor) for entry in entries]
        absorbed = entries if successor else absorbed
    if absorbed or text != survivor.text:
        edits[keeper.store].insert(
            0, Update(survivor, None if text == survivor.text else text, absorbs=absorbed)
        )
    return edits
