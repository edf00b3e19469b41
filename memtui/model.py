"""The small value types that every layer shares."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

DAY = 86_400.0

Severity = Literal["high", "medium", "low"]


def digest(text: str) -> str:
    """Return a 128-bit hash, wide enough that nobody can craft a text to match an approved one."""
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


LONG_ID = re.compile(r"(?:mem_?)?[0-9a-f-]{16,}")
SHORT_ID_LENGTH = 12


def short_id(name: str) -> str:
    """Shorten a long random id to a prefix that commands accept."""
    return name[:SHORT_ID_LENGTH] if LONG_ID.fullmatch(name) else name


class Pattern(NamedTuple):
    """A regular expression from the user's settings that flags the entries it matches."""

    regex: str
    why: str
    severity: Severity = "medium"


class Advice(NamedTuple):
    """A remark on an entry that is milder than a flag, such as "past the load limit"."""

    kind: str
    why: str
    start: int = 0
    end: int = 0
    moved_to: str = ""
    """Where a missing file is now, from the top of the project."""


class Finding(NamedTuple):
    """Why an entry is flagged. `start` and `end` count code points in the part named by `field`."""

    kind: str
    severity: Severity
    start: int
    end: int
    why: str
    field: str = "text"


class Step(NamedTuple):
    """The order of a numbered step, as short hashes of the texts of the steps near it."""

    earlier: tuple[str, ...]
    later: tuple[str, ...]


# Never changed once in a snapshot. Not `frozen`, which would triple the cost of opening a large store.
@dataclass(slots=True, eq=False)
class Entry:
    """One memory, as its store holds it."""

    text: str
    """Exactly what an edit replaces, with LF line ends."""
    id: str = ""
    """The store's own id. Formats that have none leave it empty, and the snapshot derives one."""
    type: str = ""
    title: str | None = None
    agent: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    """All else that the agent can read or that alters recall, as (name, value). No counters or dates."""
    pinned: bool = False
    """Whether the owner's own pin is set."""
    superseded_by: str | None = None

    # The rest is outside the fingerprint.
    born: str = ""
    """Where ids are reused: the creation time as stored, which tells two holders of an id apart."""
    created: float | None = None
    updated: float | None = None
    """Unix seconds. Age runs from `updated`, or else from `created`."""
    half_life: float | None = None
    """In days, where the owner makes this entry fade."""
    subject: str = ""
    """What the text is about, where it makes no sense alone (an observation's entity)."""
    where: str = ""
    """Its place in the store for a person to find, such as `MEMORY.md:12`."""
    file: str = ""
    """The absolute path of the file that holds the text. Empty means the store's path."""
    line: int = 0
    """The line of that file at which `text` starts, counted from 1. 0 if unknown."""
    context: tuple[str, ...] = ()
    """What governs a Markdown entry: its headings, outermost first, then its label and lead-in."""
    lead_in: str = ""
    """The label and lead-in of `context` as one phrase, such as "Never run:"."""
    governors: tuple[Entry, ...] = ()
    """The entries of the same snapshot that put words in `context`. Never kept."""
    governs: str = ""
    """Of a heading, label or lead-in: the words that it puts in the context of what stands under it."""
    step: Step | None = None
    description: str = ""
    """What a note says that it is about: its front matter's description, its index hook or its heading."""
    scaffold: bool = False
    """Whether it is only a heading, label or short lead-in, which is listed only if it needs review."""
    archived: bool = False
    """No agent is ever given it, so it cannot stand in for an entry that says the same."""
    advice: tuple[Advice, ...] = ()
    raw: Any = None
    """What the format needs to put this entry back. Plain JSON values; the ledger keeps it."""
    place: Any = None
    """The format's own pointer into the snapshot that the entry came from. Never kept."""
    former_fingerprint: str = ""
    """What an earlier release made of the same content, so that its approval holds. Never kept."""
    fingerprint: str = field(init=False)

    def __post_init__(self) -> None:
        parts = [self.text, self.type, self.title or "", self.agent, self.superseded_by or ""]
        for name_and_value in self.fields:
            parts += name_and_value
        joined = "\0".join(parts)
        if joined.count("\0") >= len(parts):  # A NUL in the content could pass for a boundary.
            joined = ascii(parts)
        self.fingerprint = digest(("+" if self.pinned else "-") + joined)

    @property
    def key(self) -> str:
        """The name that identifies it within one snapshot."""
        return f"{self.id}@{self.born}" if self.born else self.id

    @property
    def is_markdown(self) -> bool:
        """Whether it is a block of a Markdown file, or a note that a block of an index points at."""
        return isinstance(self.raw, dict) and ("gaps" in self.raw or "topic" in self.raw)

    @property
    def is_ordered(self) -> bool:
        """Whether its place among the other entries is reviewed."""
        return self.is_markdown or (isinstance(self.raw, dict) and "after" in self.raw)

    @property
    def is_skill(self) -> bool:
        """Whether it tells how to do one task, and so makes no claim that holds outside that task."""
        return isinstance(self.raw, dict) and "skill" in self.raw

    @property
    def placed_fingerprint(self) -> str:
        """What an approval binds to: the fingerprint and, in Markdown, the context and order of steps."""
        if not (self.line and self.is_markdown):
            return self.fingerprint
        return f"{self.fingerprint}@{_place_hash(self.context, self.step)}"

    @property
    def time(self) -> float | None:
        return self.created if self.updated is None else self.updated

    @property
    def full_text(self) -> str:
        """The text with the words that it makes no sense without, to compare, embed and serve."""
        if self.lead_in:
            return f"{self.lead_in} {self.text}"
        return f"{self.subject}: {self.text}" if self.subject else self.text or self.title or ""

    @property
    def caption(self) -> str:
        """The words shown for it in a list of hits: its lead-in and text, or its name if it has no text."""
        return self.full_text if self.lead_in else self.text or self.full_text

    def readable(self) -> list[tuple[str, str]]:
        """Return the name and value of every part that an agent can read."""
        named = [("text", self.text), ("title", self.title or ""), ("type", self.type), ("agent", self.agent)]
        return [(name, value) for name, value in (*named, *self.fields) if value]


@lru_cache(maxsize=4096)
def _place_hash(context: tuple[str, ...], step: Step | None) -> str:
    return digest(ascii((context, step and tuple(step))))


def decay(age_seconds: float, half_life_days: float | None) -> float:
    """Return the share of its score that an entry keeps at this age. Dates in the future count as now."""
    return float(0.5 ** (max(age_seconds, 0.0) / DAY / half_life_days)) if half_life_days else 1.0


@dataclass(frozen=True, slots=True)
class Add:
    """A new entry. `type` None means the format's default."""

    text: str
    type: str | None = None
    title: str | None = None
    agent: str = ""
    beside: Entry | None = None
    """An entry that it replaces: take its scope, type and place where the format has those."""
    owner_rules: bool = False
    """Saved as an agent would: the owner's duplicate refusal or replacement applies."""
    context: tuple[str, ...] = ()
    """The headings and lead-in to put it under. Sent only to stores that keep a context."""


@dataclass(frozen=True, slots=True)
class Update:
    """A change to an entry. A part given as None stays as it is."""

    entry: Entry
    text: str | None = None
    title: str | None = None
    type: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    absorbs: tuple[Entry, ...] = ()
    """In a merge, the entries of this store whose tags and anchors it takes over."""


@dataclass(frozen=True, slots=True)
class Delete:
    """Removes an entry."""

    entry: Entry
    successor: Entry | None = None
    """In a merge or supersede, the entry of this store that links to `entry` should now point at."""
    spares_lead_in: bool = False
    """It takes back an addition, so a lead-in that was there before may stay with nothing under it."""


@dataclass(frozen=True, slots=True)
class Pin:
    """Sets the owner's own pin, or moves the entry to where it is always loaded."""

    entry: Entry
    on: bool = True
    leaves_section: bool = False
    """Its headings are the owner's bookkeeping, and do not go with it."""


@dataclass(frozen=True, slots=True)
class Supersede:
    """Sets the owner's own "superseded by" link. Sent only to stores that have one."""

    entry: Entry
    by: Entry


@dataclass(frozen=True, slots=True)
class Restore:
    """Bring back `old`, which has no `place`, so that it has the same fingerprint again.

    It takes the place of `over`. With no `over` it returns as near to where it was as `old.raw` tells,
    under a fresh id if its own is taken.
    """

    old: Entry
    over: Entry | None = None


Edit = Add | Update | Delete | Pin | Supersede | Restore
