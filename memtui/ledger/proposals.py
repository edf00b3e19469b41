"""Proposals as the ledger keeps them: one mark each, under the store of the first entry."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.model import digest

ProposalVerb = Literal["edit", "merge", "supersede", "move", "delete"]

_COUNTER = Address("", MarkKind.PROPOSAL_COUNT)


class SeenEntry(NamedTuple):
    """An entry as it was when a proposal named it."""

    store: str
    key: str
    id: str
    fingerprint: str
    """The placed one, as for an approval."""

    @property
    def content(self) -> str:
        return self.fingerprint.partition("@")[0]


@dataclass(frozen=True)
class Proposal:
    """An action that an agent asks for. Every text in it is untrusted."""

    number: int
    verb: ProposalVerb
    why: str
    entries: tuple[SeenEntry, ...]
    text: str | None = None
    title: str | None = None
    type: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    by: SeenEntry | None = None
    """The entry that is to supersede the others."""
    to: str | None = None
    """The path of the store to move to."""
    agent: str = ""
    filed: float = 0.0

    @property
    def address(self) -> Address:
        return Address(self.entries[0].store, MarkKind.PROPOSAL, str(self.number))

    @property
    def signature(self) -> str:
        """The same for two proposals that would do the same, whatever their reasons or spacing."""
        named = sorted(seen.content for seen in self.entries)
        words = (self.text or "").casefold().split()
        others = self.title, self.type, sorted(self.fields.items()), self.by and self.by.content, self.to
        return digest(ascii((self.verb, named, words, others)))

    def rejections(self) -> list[Address]:
        """Return where a rejection is kept: with each store, since a merge can name them in any order."""
        return [Address(seen.store, MarkKind.REJECTED, self.signature) for seen in self.entries]

    def mark(self) -> Mark:
        home = self.entries[0].store

        def stored(seen: SeenEntry) -> list[str]:
            # Its own store is left out, so that the proposal follows a project that moves.
            return ["" if seen.store == home else seen.store, seen.key, seen.id, seen.fingerprint]

        return Mark(
            self.verb,
            {
                "why": self.why,
                "entries": [stored(seen) for seen in self.entries],
                "text": self.text,
                "title": self.title,
                "type": self.type,
                "fields": dict(self.fields),
                "by": self.by and stored(self.by),
                "to": self.to,
                "agent": self.agent,
                "filed": self.filed,
            },
        )


def proposal_at(address: Address, mark: Mark) -> Proposal:
    def seen(stored: list[str]) -> SeenEntry:
        store, key, name, fingerprint = stored
        return SeenEntry(store or address.store, key, name, fingerprint)

    verb: Any = mark.value
    detail = mark.detail
    return Proposal(
        int(address.key),
        verb,
        detail["why"],
        tuple(map(seen, detail["entries"])),
        detail["text"],
        detail["title"],
        detail["type"],
        detail["fields"],
        detail["by"] and seen(detail["by"]),
        detail["to"],
        detail["agent"],
        detail["filed"],
    )


def proposals_on(ledger: Ledger, stores: Iterable[str]) -> list[Proposal]:
    """Return the proposals that wait on these stores, oldest first."""
    found = (
        proposal_at(Address(store, MarkKind.PROPOSAL, key), mark)
        for store in stores
        for key, mark in ledger.marks(store, MarkKind.PROPOSAL).items()
    )
    return sorted(found, key=lambda proposal: proposal.number)


def take_number(ledger: Ledger, marks: dict[Address, Mark | None]) -> int:
    """Return a number that no proposal has had, and add the mark that uses it up."""
    number = int(ledger.marks_at([_COUNTER]).get(_COUNTER, Mark("0")).value) + 1
    marks[_COUNTER] = Mark(str(number))
    return number
