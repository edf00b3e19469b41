"""Taking back all that one run wrote and that still waits for review."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.hunks import refuse_if_changed, replace_lines
from memtui.actions.plan import ActionPlan
from memtui.actions.revert import Revert
from memtui.errors import Refused
from memtui.ledger.states import TrackedEntry
from memtui.model import short_id
from memtui.provenance.history import FileHistory
from memtui.provenance.traces import Traces
from memtui.review.changes import InboxChange
from memtui.review.file_diff import FileDiff
from memtui.review.run_edits import HunkEdit, RunInFile
from memtui.text.plural import counted


class FileEdit(NamedTuple):
    file: FileDiff
    edit: HunkEdit


@dataclass(frozen=True)
class RevertRun(Action):
    """Lines that other runs or the person wrote stay, and so does all that was approved."""

    run: str
    """The run's id, or its start."""
    whole: Sequence[TrackedEntry] = ()
    """The entries in whose change nobody else had a hand. `resolve` finds them, and what follows."""
    edits: Sequence[FileEdit] = ()
    changes: int = 0
    approved: int = 0

    verb = "revert"
    done = "reverted"

    def resolve(self, context: ActionContext) -> Action:
        context.scanner.origins.run()
        queues = context.queues()
        traces = queues.findings.traces
        run = _run_named(traces, self.run)
        whole: list[TrackedEntry] = []
        edits: list[FileEdit] = []
        changes = 0
        for change in queues.changes:
            found = _edits_of(change, traces, run)
            if effective := [each for each in found if each.edit.changes_text]:
                changes += 1
                if all(each.edit.is_whole for each in found):
                    whole += change.entries
                else:
                    edits += [each for each in effective if each.file.whole_file]
        approved = sum(
            any(part.origin and part.origin.write.run.id == run for part in traces.of(tracked).parts)
            for tracked in queues.living
            if tracked.state == "reviewed"
        )
        if not (whole or edits):
            raise Refused(f"nothing that run {short_id(run)} wrote is waiting for review")
        return RevertRun(run, whole, edits, changes, approved)

    def stores(self, context: ActionContext) -> Iterable[str]:
        return dict.fromkeys(
            [*(each.store for each in self.whole), *(each.file.store for each in self.edits)]
        )

    def thrown_out(self) -> Sequence[TrackedEntry]:
        return Revert(self.whole).thrown_out()

    def plan(self, plan: ActionPlan) -> str:
        for file, _ in self.edits:
            refuse_if_changed(plan.drafts[file.store], file)
        # From the bottom up, so that the places of the other hunks hold.
        for file, edit in sorted(self.edits, key=_place, reverse=True):
            replace_lines(plan.drafts[file.store], file.path, (_span(edit), edit.lines))
        if self.whole:
            Revert(self.whole).plan(plan)
        plan.count = self.changes
        if unknown := sum(each.edit.unknown for each in self.edits):
            lines = counted(unknown, "unreviewed line")
            plan.remarks.append(
                f"{lines} that it replaced could not be put back; `memtui log` may have the text"
            )
        if self.approved:
            plan.remarks.append(
                f"it also wrote in {counted(self.approved, 'approved entry', 'approved entries')}"
            )
        return f"reverted {counted(self.changes, 'change')} by run {short_id(self.run)}"


def _span(edit: HunkEdit) -> range:
    return range(edit.hunk.new_start, edit.hunk.new_start + len(edit.hunk.added))


def _place(each: FileEdit) -> tuple[int, int]:
    return each.edit.hunk.new_start, len(each.edit.hunk.added)


def _run_named(traces: Traces, name: str) -> str:
    runs = {write.run.id for history in traces.files.values() for write in history.writes}
    found = [name] if name in runs else sorted(run for run in runs if name and run.startswith(name))
    if not found:
        raise Refused(f"no run {name} wrote to these stores; `memtui blame ID` names the runs of an entry")
    if len(found) > 1:
        raise Refused(f"{name} is the start of {counted(len(found), 'run')}; give more of the id")
    return found[0]


def _edits_of(change: InboxChange, traces: Traces, run: str) -> list[FileEdit]:
    # The index line of a note that came or went follows the note, whoever wrote that line.
    follows = change.status in ("new", "removed")
    return [
        FileEdit(file, edit)
        for file in (change.files if change.status != "flagged" else ())
        if not follows or file.path == change.path
        for edit in RunInFile(run, file, traces.files.get(file.path, FileHistory())).edits()
    ]
