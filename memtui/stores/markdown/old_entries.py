"""Works out the place of Markdown entries in a ledger of 0.1.0, which kept only their nearest headings."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from memtui.model import Entry
from memtui.stores.markdown import entry_text, steps
from memtui.stores.markdown.document import hash_of
from memtui.stores.markdown.outline import (
    LABEL,
    Governor,
    Governors,
    InForce,
    as_phrase,
    context_of,
    paragraph_governor,
    source_of,
)

_PLACE_FIELDS = ("above", "section")
"""The fields that only repeat headings."""

Ranked = list[tuple[int, str]]
"""The rank and words of governors, as `Entry.raw` keeps them."""


def block_raw(entry: Entry) -> dict[str, Any]:
    """Return the `raw` of an entry's block, or of a note's index line. Empty if it has neither."""
    raw = entry.raw if isinstance(entry.raw, dict) else {}
    if "topic" in raw and raw.get("lines"):
        raw = raw["lines"][0]["raw"]
    return raw if "gaps" in raw else {}


def has_same_words(old: Entry, new: Entry) -> bool:
    """Whether two versions of a Markdown entry differ only in their place."""
    if old.text != new.text or not block_raw(new):
        return False

    def parts(entry: Entry) -> tuple[object, ...]:
        fields = [(name, value) for name, value in entry.fields if name not in _PLACE_FIELDS]
        return entry.type, entry.agent, fields, "topic" in entry.raw and entry.title

    return bool(block_raw(old)) and parts(old) == parts(new)


def headings_in_fingerprint(entry: Entry) -> Iterator[str]:
    """Yield the words of those headings above an entry that 0.1.0 approved with it."""
    fields = dict(entry.fields)
    named = f" > {fields.get('section') or fields.get('above', '')} > {entry.title} > "
    return (words for words in entry.context if f" > {words} > " in named)


def old_headings(old: Entry) -> list[str]:
    return [words for _, words in block_raw(old).get("headings", ())]


def is_old_heading(entry: Entry) -> bool:
    return not entry.line and entry.scaffold and block_raw(entry).get("kind") == "heading"


def old_heading(words: str, now: Entry) -> Entry | None:
    """Return a renamed heading as it was, for want of a mark."""
    if now.raw["kind"] != "heading":
        return None
    text = now.text.replace(now.governs, words, 1)
    raw = {name: value for name, value in now.raw.items() if name != "source"}
    return replace(now, text=text, governs=words, raw=raw, place=None, governors=())


def with_places(olds: Mapping[str, Entry], present: Container[str]) -> dict[str, Entry]:
    """Give entries that 0.1.0 packed as much of their context as its marks tell together.

    `present` has the texts of the governors that the store has now.
    """
    placed = {key: _with_headings(old) for key, old in olds.items() if not old.line and block_raw(old)}
    blocks = sorted(
        (old for old in placed.values() if "gaps" in old.raw),
        key=lambda old: (old.raw["file"], old.raw["at"]),
    )
    for _, in_file in groupby(blocks, key=lambda old: old.raw["file"]):
        if _were_approved_together(group := list(in_file)):
            _add_lead_ins(group)
            _add_steps(group)
        else:
            _add_lost_lead_ins(group, present)
    return {**olds, **placed}


def completed(old: Entry, now: Entry, marked: Container[str]) -> Entry:
    """Fill what is unknown of an old entry's place from what is above it now, if that was `marked`."""
    raw = block_raw(old)
    if old.line or not raw:
        return old
    under: Ranked = block_raw(now).get("under", [])
    ranks = [rank for rank, _ in raw["under"] if rank < LABEL]
    outermost = min(ranks, default=LABEL if raw["kind"] == "heading" else 0)
    parents = [words for rank, words in under if rank < outermost]
    fresh = {governor.governs for governor in now.governors if governor.text not in marked}
    leads = [
        words for rank, words in under if rank >= LABEL and words not in fresh and "leads known" not in raw
    ]
    return replace(
        old, context=tuple(filter(None, (*parents, *old.context, *leads))), step=old.step or now.step
    )


def _with_headings(old: Entry) -> Entry:
    raw = dict(block_raw(old))
    scope = InForce()
    for rank, words in raw.get("headings", ()):
        scope = scope.after("heading", Governor(rank, words))
    above = scope.governors
    own = paragraph_governor(old.text) if raw["kind"] == "paragraph" and "gaps" in old.raw else None
    if raw["kind"] == "heading" and above:
        above, own = above[:-1], above[-1]
    raw |= {"under": [[each.rank, each.words] for each in above], "partial": True}
    return replace(
        old,
        context=context_of(above),
        governs=own.words if own else "",
        scaffold=old.scaffold or bool(own and not own.is_heading and own.is_structure),
        raw=raw if "gaps" in old.raw else {**old.raw, "lines": _with_first(old.raw["lines"], raw)},
    )


def _with_first(lines: list[dict[str, Any]], raw: dict[str, Any]) -> list[dict[str, Any]]:
    first, *rest = lines
    return [{**first, "raw": raw}, *rest]


def _hashes(old: Entry) -> set[str]:
    """Return what its block may have hashed to. 0.1.0 did not keep how its lines were indented."""
    marker = old.raw["marker"]
    ways = (old.raw.get("source", marker + old.text), entry_text.written(old.text, marker, "\n"))
    return set(map(hash_of, ways))


def _were_approved_together(blocks: list[Entry]) -> bool:
    """Whether the marks show one version of the file. If not, their order proves nothing."""
    for first, second in pairwise(blocks):
        apart = second.raw["at"] - first.raw["at"]
        if not apart or (apart == 1) != (
            first.raw["next"] in _hashes(second) and second.raw["previous"] in _hashes(first)
        ):
            return False
    return True


def _add_lead_ins(blocks: list[Entry]) -> None:
    scope: InForce | None = None
    at = -1
    for old in blocks:
        raw = old.raw
        nearest = [hash_of(source_of(Governor(rank, words))) for rank, words in raw.get("headings", ())[-1:]]
        if raw["previous"] in ("", *nearest):
            scope = InForce()
        elif raw["at"] != at + 1 or raw["kind"] == "heading":
            scope = None
        at = raw["at"]
        if scope is not None:
            own = paragraph_governor(old.text) if raw["kind"] == "paragraph" else None
            leads, scope = scope.above(raw["kind"], own), scope.after(raw["kind"], own)
            _put_under(old, leads)
            raw["leads known"] = True


def _add_lost_lead_ins(blocks: list[Entry], present: Container[str]) -> None:
    """Follow the marks from each lead-in that has gone, so that its lines can come back under it."""
    by_hash = {hashed: old for old in blocks for hashed in _hashes(old)}
    for lost in blocks:
        own = paragraph_governor(lost.text) if lost.governs and lost.text not in present else None
        scope, old = InForce().after("paragraph", own), lost
        while own and (following := by_hash.pop(old.raw["next"], None)):
            old, kind = following, following.raw["kind"]
            inner = paragraph_governor(old.text) if kind == "paragraph" else None
            if kind == "heading" or own not in scope.above(kind, inner):
                break
            scope = scope.after(kind, inner)
            _put_under(old, (own,))


def _put_under(old: Entry, leads: Governors) -> None:
    old.raw["under"] += [[each.rank, each.words] for each in leads]
    old.context += context_of(leads)
    old.lead_in = "" if old.governs else as_phrase(context_of(leads))


def _add_steps(blocks: list[Entry]) -> None:
    numbers = {old: number for old in blocks if (number := steps.number_of(old.raw["marker"])) is not None}
    # Steps that followed each other are as far apart in the file as in this list.
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1].raw["at"] - pair[0]):
        listed = [old for _, old in run]
        steps.set_order(listed, [numbers[old] for old in listed])
