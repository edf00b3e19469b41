"""Mending a conflict at the sentence: the wrong one goes or is replaced, and the rest of its note stays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, after_edit
from memtui.actions.text_checks import check_writing
from memtui.detectors.pairs import Span
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import Update
from memtui.text.passages import passages, without_passage
from memtui.workspace.lookup import name_of


@dataclass(frozen=True)
class MendConflict(Action):
    entry: TrackedEntry
    sentence: Span
    """Where the wrong sentence stands in the entry's text."""
    text: str = ""
    """What takes its place. With nothing, it is taken out."""

    verb = "edit"
    done = "mended"

    def resolve(self, context: ActionContext) -> Action:
        if not self.text and self._governs_others():
            raise Refused("that line governs what stands under it: edit the entry instead")
        check_writing(context.workspace, [self.entry], self.mended_text())
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.entry.store]

    def _governs_others(self) -> bool:
        """Whether the sentence is a heading, a lead-in or a table's header row."""
        text = self.entry.entry.text
        sentence = text[slice(*self.sentence)]
        return any(sentence in (each.lead_in, *each.headings) for each in passages(text))

    def mended_text(self) -> str:
        text, (start, end) = self.entry.entry.text, self.sentence
        return text[:start] + self.text + text[end:] if self.text else without_passage(text, start, end)

    def plan(self, plan: ActionPlan) -> str:
        tracked, entry = self.entry, plan.find(self.entry)
        # The edit carries the entry's state over: the person has seen one sentence, not approved the note.
        mended = after_edit(
            plan.edit(tracked.store, [Update(entry, self.mended_text())], lossless=True), entry
        )
        plan.keep_dismissals(tracked, tracked._replace(entry=mended))
        plan.results.append(tracked.ref)
        plan.count = 1
        return f"{'replaced' if self.text else 'removed'} one sentence of {name_of([tracked])}"
