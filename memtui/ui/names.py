"""Names entries and stores for a person: by their words, where they have any, and never by a hash."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, short_id
from memtui.stores.base import Store
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.ui.lines import excerpt
from memtui.ui.state import State

_QUOTED = 44
_LARGEST_RECORD = 300_000
_HASH = re.compile(r"(?<!\S)[0-9a-f]{8,}(?![^\s,;:])")


def store_name(state: State, store: Store) -> str:
    """Return its label. Among several projects, `CLAUDE.md (project)` becomes `CLAUDE.md (shop)`."""
    label, project = store.label, store.project
    others = (each.store.project for each in state.queues.open_stores.values())
    if project and any(other not in (None, project) for other in others):
        label = re.sub(r"(?<=\()project(?=[,)])", lambda _: project.name, label)
    return one_line(label)


def words_of_entry(entry: Entry, length: int = 240, reveal: bool = False) -> str:
    return excerpt(entry.description or entry.full_text or short_id(entry.id), reveal, length)


def quoted(entries: Sequence[TrackedEntry]) -> str:
    """Return the first words of one entry, or the count of several."""
    if len(entries) != 1:
        return counted(len(entries), "entry", "entries")
    return f"“{words_of_entry(entries[0].entry, _QUOTED)}”"


def refusal_in_words(state: State, refusal: str) -> str:
    """Return a refusal with the hashes of the entries acted on replaced by their words."""
    if not _HASH.search(refusal):
        return refusal
    named = {short_id(tracked.id): tracked for tracked in (*state.whole_targets, *state.targets)}
    return _HASH.sub(lambda match: quoted([named[match[0]]]) if match[0] in named else match[0], refusal)


def summary_in_words(state: State, action: PastAction, summary: str | None = None) -> str:
    """Return an action's summary with each id replaced by its entry's words. The journal holds only ids."""
    journal, summary = state.core.workspace.journal, summary or action.summary
    if action.kind == "final":  # What it erased has no words left.
        summary = _HASH.sub("an entry", summary)
    if journal.size(action) > _LARGEST_RECORD:
        return summary
    record = journal.record(action)
    written = (entry for part in record.stores for change in part.changes for entry in change.versions)
    stores = {address.store for address in record.marks} | {part.store.identity for part in record.stores}
    present = (
        tracked.entry
        for store in stores & state.queues.open_stores.keys()
        for tracked in state.queues.open_stores[store].entries
    )
    named = {
        name: entry
        for entry in (*present, *record.marked_entries(), *written)
        if (name := short_id(entry.id)) and name in summary and not name.isalpha()
    }
    if not named:
        return summary
    names = "|".join(map(re.escape, sorted(named, key=len, reverse=True)))
    return re.sub(
        rf"(?<!\S)(?<!line )({names})(?![^\s,;:])(?! (entr|sentence|note))",
        lambda match: f"“{words_of_entry(named[match[1]], _QUOTED)}”",
        summary,
    )
