"""The proposals that wait for a decision, each with what accepting it would do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memtui.detectors.flags import entry_flags
from memtui.ledger.proposals import Proposal, SeenEntry
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry, Finding, Pattern, digest
from memtui.review.file_diff import FileDiff, FileStatus, entry_diff, hunks_between
from memtui.stores.entry_files import lines_of, path_of
from memtui.stores.suggestion import Suggestion
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

_FIRST_OWNER_NUMBER = 100_000


class OpenProposal:
    def __init__(
        self, proposal: Proposal, open_stores: Mapping[str, OpenStore], patterns: Sequence[Pattern]
    ) -> None:
        self.proposal = proposal
        self._open_stores, self._patterns = open_stores, patterns
        found = [self._unchanged(seen) for seen in proposal.entries]
        self.entries = [tracked for tracked in found if tracked]
        self.by = self._unchanged(proposal.by) if proposal.by else None
        self.outdated = None in found or bool(proposal.by and not self.by)
        """An entry that it names has changed or gone, so it can only be rejected."""

    def _unchanged(self, seen: SeenEntry) -> TrackedEntry | None:
        open_store = self._open_stores.get(seen.store)
        tracked = open_store.by_key.get(seen.key) if open_store else None
        if not tracked or tracked.state == "removed":
            return None
        # A proposal that was filed before 0.2.0 has the plain one.
        return (
            tracked
            if seen.fingerprint in (tracked.entry.placed_fingerprint, tracked.entry.fingerprint)
            else None
        )

    @property
    def store(self) -> str:
        return self.proposal.entries[0].store

    @property
    def project(self) -> Path | None:
        return self._open_stores[self.store].store.project

    @property
    def title(self) -> str:
        """What it would do, and to what. Untrusted text, not masked."""
        proposal = self.proposal
        if len(proposal.entries) > 1:
            what = counted(len(proposal.entries), "entry", "entries")
        elif self.entries:
            what = self.entries[0].entry.description or self.entries[0].entry.full_text.partition("\n")[0]
        else:
            what = proposal.entries[0].id
        to = f" to {Path(proposal.to).name}" if proposal.to else ""
        return f"{proposal.verb.capitalize()}{to}: {what}"

    @cached_property
    def written(self) -> Entry:
        """All the words that the agent put in it."""
        proposal = self.proposal
        fields = (*proposal.fields.items(), ("why", proposal.why))
        return Entry(proposal.text or "", type=proposal.type or "", title=proposal.title, fields=fields)

    @cached_property
    def flags(self) -> Sequence[Finding]:
        return entry_flags(self.written, self._patterns)

    @cached_property
    def files(self) -> list[FileDiff]:
        """A diff for each entry: the first gets the new text, if there is one, and the others go."""
        proposal = self.proposal
        diffs = []
        for tracked in self.entries:
            after = tracked._replace(state="removed", before=None)
            is_first = tracked.key == proposal.entries[0].key and tracked.store == self.store
            if is_first and (proposal.verb == "edit" or proposal.text is not None):
                after = tracked._replace(
                    state="changed", before=tracked.entry, entry=self._reworded(tracked.entry)
                )
            diffs.append(entry_diff(path_of(self._open_stores[tracked.store].store, tracked.entry), after))
        return diffs

    def _reworded(self, entry: Entry) -> Entry:
        proposal = self.proposal
        return replace(
            entry,
            text=entry.text if proposal.text is None else proposal.text,
            title=entry.title if proposal.title is None else proposal.title,
            type=entry.type if proposal.type is None else proposal.type,
            fields=tuple({**dict(entry.fields), **proposal.fields}.items()),
        )


class OwnerProposal(OpenProposal):
    """A proposal from an owner's own inbox, such as a patch of Gemini CLI's. It changes whole files."""

    def __init__(self, open_store: OpenStore, suggestion: Suggestion, patterns: Sequence[Pattern]) -> None:
        self.suggestion, self.data = suggestion, open_store.snapshot.image[suggestion.part]
        store, name = open_store.store, Path(suggestion.part).relative_to(open_store.store.path).as_posix()
        fingerprint = digest(f"{suggestion.part}{self.data!r}")
        # No mark holds its number, so that comes from its content.
        number = _FIRST_OWNER_NUMBER + int(fingerprint, 16) % (9 * _FIRST_OWNER_NUMBER)
        text = "\n".join(
            line[1:]
            for line in lines_of(suggestion.part, self.data)
            if line[:1] == "+" and line[:4] != "+++ "
        )
        seen = SeenEntry(open_store.identity, name, name, fingerprint)
        proposal = Proposal(
            number,
            "edit",
            f"{store.owner} proposed it after reading your chats",
            (seen,),
            text,
            agent=store.owner,
        )
        super().__init__(proposal, {open_store.identity: open_store}, patterns)
        self.outdated = not suggestion.writes

    @property
    def title(self) -> str:
        names = ", ".join(Path(write.path).name for write in self.suggestion.writes)
        return f"Edit: {names or self.proposal.entries[0].id}"

    @cached_property
    def files(self) -> list[FileDiff]:
        diffs = []
        for write in self.suggestion.writes:
            before, after = lines_of(write.path, write.before), lines_of(write.path, write.after)
            status: FileStatus = "new" if write.before is None else "changed"
            diffs.append(
                FileDiff(self.store, write.path, status, before, after, hunks_between(before, after))
            )
        return diffs
