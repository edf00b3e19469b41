"""A mark is one fact that the ledger keeps about a store or one of its entries."""

from __future__ import annotations

from enum import StrEnum
from typing import Any, NamedTuple

from memtui.model import Entry, Step


class MarkKind(StrEnum):
    APPROVED = "approved"
    """By entry key: the placed fingerprint (from 0.1.0, the plain one), and the content."""
    PINNED = "pinned"
    """As for an approval."""
    ONCE_APPROVED = "once-approved"
    """In files that follow git branches: by placed fingerprint (from 0.1.0, the plain) or `order_digest`."""
    ONCE_REMOVED = "once-removed"
    """In those files, by fingerprint: the person took it out, or accepted that it went."""
    ORDER = "order"
    """The order of a store's entries, as `ApprovedOrder` reads it."""
    DISMISSED = "dismissed"
    """By fingerprint: the kinds of finding that are false alarms."""
    UNRELATED = "unrelated"
    """By a digest of fingerprints: a cluster or conflict that is a false alarm."""
    RETIRED = "retired"
    """By fingerprint: when the person deleted or superseded it, and the content."""
    SEEN = "seen"
    """By a digest of the text: a time at which it was already there, so it did not come back after that."""
    STORE = "store"
    """Under no store, by identity: how to open one whose files have gone."""
    WRITES_ALLOWED = "writes-allowed"
    COST = "cost"
    """By tokenizer: the tokens that the store put into each run when its inbox was last empty."""
    QUERY = "query"
    """By query text: how it is asked, and the keys of the entries that must answer it."""
    PROPOSAL = "proposal"
    """By number: the verb, and all else of a proposal that waits."""
    PROPOSAL_COUNT = "proposal-count"
    """Under no store: the last number that a proposal was given."""
    REJECTED = "rejected"
    """By a proposal's signature."""
    VERSION = "version"
    """By time: an entry as an agent left it."""
    LAST_VERSION = "last-version"
    """By entry key: the fingerprint that was last recorded, and the key of that version."""
    SETUP = "setup"
    """Under `EVERYWHERE`, by agent: a value that each `memtui setup` changes."""
    RECORDED_AT = "recorded-at"
    """When the store's versions were last recorded."""
    PROJECT = "project"
    """Under no store, by path: which folder a project is, and the paths that it had before."""
    FIRST_SEEN = "first-seen"
    """By a digest of the entry key: when memtui first saw it, and the date of its file then."""


class Address(NamedTuple):
    store: str
    kind: str
    key: str = ""


class Mark(NamedTuple):
    value: str = ""
    detail: Any = None


_KEPT_WHEN_EMPTY = ("text", "raw", "title")


def pack(entry: Entry) -> dict[str, Any]:
    """Return an entry as JSON values, without its empty parts. The keys are part of the ledger's format."""
    packed = {
        "text": entry.text,
        "id": entry.id,
        "type": entry.type,
        "title": entry.title,
        "agent": entry.agent,
        "fields": entry.fields,
        "pinned": entry.pinned,
        "superseded_by": entry.superseded_by,
        "born": entry.born,
        "created": entry.created,
        "updated": entry.updated,
        "half_life": entry.half_life,
        "subject": entry.subject,
        "where": entry.where,
        "file": entry.file,
        "line": entry.line,
        "context": entry.context,
        "lead_in": entry.lead_in,
        "governs": entry.governs,
        "step": entry.step and [entry.step.earlier, entry.step.later],
        "description": entry.description,
        "scaffold": entry.scaffold,
        "raw": entry.raw,
    }
    return {
        name: value
        for name, value in packed.items()
        if value or (value is not None and name in _KEPT_WHEN_EMPTY)
    }


def unpack(packed: dict[str, Any]) -> Entry:
    return Entry(
        text=packed["text"],
        id=packed.get("id", ""),
        type=packed.get("type", ""),
        title=packed.get("title"),
        agent=packed.get("agent", ""),
        fields=tuple((name, value) for name, value in packed.get("fields", ())),
        pinned=packed.get("pinned", False),
        superseded_by=packed.get("superseded_by"),
        born=packed.get("born", ""),
        created=packed.get("created"),
        updated=packed.get("updated"),
        half_life=packed.get("half_life"),
        subject=packed.get("subject", ""),
        where=packed.get("where", ""),
        file=packed.get("file", ""),
        line=packed.get("line", 0),
        context=tuple(packed.get("context", ())),
        lead_in=packed.get("lead_in", ""),
        governs=packed.get("governs", ""),
        step=Step(*map(tuple, packed["step"])) if "step" in packed else None,
        description=packed.get("description", ""),
        scaffold=packed.get("scaffold", False),
        raw=packed.get("raw"),
    )


def content_mark(entry: Entry, position: int) -> Mark:
    """Return the mark that approves or pins an entry. `position` keeps the order, for a rebuild."""
    return Mark(entry.placed_fingerprint, {"entry": pack(entry), "position": position})
