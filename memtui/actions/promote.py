"""Promoting a note to a section of an instruction file, which the agent always loads."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan, by_store
from memtui.actions.promoted_text import NoteAsSection, section_level
from memtui.actions.rearrange import notes_of, write_rearranged
from memtui.disk import limits
from memtui.disk.files import decode, read_file
from memtui.errors import Refused
from memtui.formats.instruction_files import InstructionFile
from memtui.ledger.states import TrackedEntry
from memtui.model import Delete, Entry
from memtui.stores.notes import Rearranged
from memtui.stores.sections import outline
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore

_NAMES = ("CLAUDE.md", "AGENTS.md")


@dataclass(frozen=True)
class PromoteNotes(Action):
    """Each note becomes a section at the end of the file, and keeps its state and its pin."""

    entries: Sequence[TrackedEntry]
    to: OpenStore

    verb = "promote"
    done = "promoted"
    keeps_text = True

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [*by_store(self.entries), self.to.identity]

    def plan(self, plan: ActionPlan) -> str:
        for tracked in self.entries:
            if not is_promotion(plan.open_stores[tracked.store], tracked, self.to):
                raise Refused(
                    f"only a note can be promoted, and only to a Markdown file; `memtui move {tracked.id}` "
                    "takes any entry to any store"
                )
        promote(plan, self.entries, self.to)
        plan.count = len(self.entries)
        return f"promoted {name_of(self.entries)} to {self.to.store.label}"


def _is_note(source: OpenStore, tracked: TrackedEntry) -> bool:
    notes = notes_of(source.store, source.snapshot)
    return bool(notes and notes.is_note(tracked.entry))


def is_promotion(source: OpenStore, tracked: TrackedEntry, to: OpenStore) -> bool:
    return isinstance(to.store, InstructionFile) and _is_note(source, tracked)


def promotion_targets(open_stores: Iterable[OpenStore], tracked: TrackedEntry) -> list[Path]:
    """Return the files to offer for a note: its project's, those that exist first, then the user's."""
    stores = list(open_stores)
    source = next(each for each in stores if each.identity == tracked.store)
    if not _is_note(source, tracked):
        return []
    project = None if source.project_is_gone else source.store.project
    own = [project / name for name in _NAMES] if project else []
    files = [each.store for each in stores if each.store.path.name in _NAMES and not each.read_only]
    own += [store.path for store in files if project and store.project == project]
    users = [store.path for store in files if store.scope == "user"]
    return list(dict.fromkeys([*sorted(own, key=lambda path: not os.path.exists(path)), *users]))


def promote(plan: ActionPlan, entries: Sequence[TrackedEntry], to: OpenStore) -> None:
    """Write each note as a section of `to`, delete it, and turn the links to it into words."""
    if entries and (warning := _hidden_by_sibling(to.store.path)):
        plan.remarks.append(warning)
    for tracked in entries:
        plan.find(tracked)  # Promoting one may reword its links in the next.
    for tracked in entries:
        draft = plan.drafts[tracked.store]
        notes, note = notes_of(draft.store, draft.snapshot), draft.snapshot.by_key[tracked.entry.key]
        assert notes
        section = NoteAsSection(notes, note, to.store.path, to.store.project)
        for entry in _append(plan, to, section):
            moved = plan.track_new_entry(to.identity, entry, is_result=not entry.scaffold)
            plan.keep_dismissals(tracked, moved)
            if tracked.state == "reviewed":
                plan.approve(moved)
            if tracked.pinned and not entry.scaffold:
                plan.pin(moved, entry)
        unlinked = notes.unlinked(note, f" (now in {to.store.path.name})")
        # Prose in the index that linked to the note was part of its entry, and is now an entry of its own.
        for line in write_rearranged(plan, tracked.store, Rearranged(unlinked)):
            if tracked.state == "reviewed":
                plan.approve_new(tracked.store, line, is_result=False)
        plan.edit(tracked.store, [Delete(draft.snapshot.by_key[note.key])], lossless=True)
        plan.forget(tracked)


def _hidden_by_sibling(path: Path) -> str | None:
    """Warn where a CLAUDE.md keeps Claude Code from the AGENTS.md beside it, by default."""
    claude, agents = (path.with_name(name) for name in _NAMES)
    if path == claude and not os.path.exists(claude) and os.path.exists(agents):
        return (
            "with a CLAUDE.md here, Claude Code stops loading AGENTS.md; add the line @AGENTS.md to keep it"
        )
    is_other_file = path == agents and os.path.realpath(claude) != os.path.realpath(agents)
    if is_other_file and (data := read_file(claude, limits.TEXT_BYTES)) and b"AGENTS.md" not in data:
        return "Claude Code loads CLAUDE.md here and not AGENTS.md; add the line @AGENTS.md to CLAUDE.md"
    return None


def _append(plan: ActionPlan, to: OpenStore, section: NoteAsSection) -> list[Entry]:
    """Add the section at the end of the file, and return its entries. Refuses to pass a load limit."""
    draft, path = plan.drafts[to.identity], str(to.store.path)
    old = draft.snapshot
    decoded = decode(to.store.path, old.image.get(path, b""))
    text, newline = decoded.text, decoded.newline
    ends = text[len(text.rstrip("\r\n")) :].count(newline)
    text += newline * max(2 - ends, 0) if text.strip() else ""
    added = section.text(section_level(outline(text, path))).replace("\n", newline) + newline
    if not any(part.heading and part.start == len(text) for part in outline(text + added, path).walk()):
        raise Refused(f"{path}: not saved, as it ends in a fence or comment that is never closed")
    draft.replace(to.store.within_bounds({**old.image, path: decoded.encode(text + added)}, old))
    for gauge in draft.snapshot.gauges:
        if gauge.used > gauge.limit:
            raise Refused(
                f"{path}: not saved, as it would pass {gauge.limit:,} {gauge.unit} and then {gauge.when_full}"
            )
    entries = [entry for entry in draft.snapshot.by_key.values() if entry.place.start >= len(text)]
    plan.remarks += [
        why
        for why in dict.fromkeys(
            each.why for entry in entries for each in entry.advice if each.kind == "info"
        )
        if why not in plan.remarks
    ]
    return entries
