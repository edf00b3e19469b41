"""Sends each edit to the page, note or row that it is about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from memtui.errors import Refused
from memtui.formats.timmy import notes, rows
from memtui.formats.timmy.checkout import HANDOFF, HOT, HOT_TITLE, PAGES, PROFILE, ROW_TYPES
from memtui.formats.timmy.pages import REWRITTEN, is_filler, read_page
from memtui.formats.timmy.parse import ParsedCheckout
from memtui.model import Add, Delete, Edit, Entry, Pin, Restore, Supersede, Update
from memtui.stores.base import Image, Snapshot
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.edit import apply_edits

_ROW, _NOTE = "row", "note"
_HOMES = {
    **{kind: name for name, kind in PAGES.items()},
    **dict.fromkeys(ROW_TYPES, _ROW),
    **dict.fromkeys(notes.FOLDERS, _NOTE),
}
_SECTIONS = {HOT: "Key Decisions", PROFILE: "Important Facts", HANDOFF: "Open Items"}
"""The heading under which a new entry goes, in each page."""


def apply(root: Path, snapshot: Snapshot[ParsedCheckout], edits: Sequence[Edit], now: float) -> Image:
    image = dict(snapshot.image)
    by_page: dict[str, list[Edit]] = {}
    for home, edit in _routed(snapshot, edits):
        if home in PAGES:
            by_page.setdefault(home, []).append(_for_page(home, edit))
        else:
            (rows if home == _ROW else notes).carry_out(root, image, edit, now)
    for name, batch in by_page.items():
        page: MarkdownFile = snapshot.parsed.pages[name]
        if name == HOT and not page.text and all(isinstance(edit, Add) for edit in batch):
            page = read_page(root, HOT, f"# {HOT_TITLE}\n".encode())
        image[str(root / name)] = apply_edits(page, batch)
    return image


def _home(entry: Entry) -> str:
    return next((home for home in (_ROW, _NOTE) if home in entry.raw), None) or str(entry.raw["file"])


def _routed(snapshot: Snapshot[ParsedCheckout], edits: Sequence[Edit]) -> Iterator[tuple[str, Edit]]:
    for edit in edits:
        if isinstance(edit, Supersede):
            raise Refused("Timmy has no mark for a superseded memory; delete the old one instead")
        if isinstance(edit, Add):
            yield _placed(snapshot, edit)
        elif isinstance(edit, Restore):
            if edit.over and _home(edit.over) != _home(edit.old):
                yield _home(edit.over), Delete(edit.over)
                yield _home(edit.old), Restore(edit.old)
            else:
                yield _home(edit.old), edit
        elif not isinstance(edit, Pin) or (edit.on and _home(edit.entry) in (HOT, _ROW)):
            yield _home(edit.entry), edit


def _placed(snapshot: Snapshot[ParsedCheckout], edit: Add) -> tuple[str, Add]:
    if edit.beside and edit.type in (None, edit.beside.type):
        return _home(edit.beside), edit
    kind = edit.type or ("fact" if edit.owner_rules and snapshot.parsed.rows else "hot")
    if kind not in _HOMES:
        raise Refused(f"Timmy has no type {kind!r}; use one of {', '.join(snapshot.abilities.types)}")
    home = _HOMES[kind]
    title = edit.title or _SECTIONS.get(home)
    beside = _above_footer(snapshot.parsed.pages[home], title) if home in PAGES else None
    return home, replace(edit, type=kind, title=title, beside=beside)


def _above_footer(page: MarkdownFile, title: str | None) -> Entry | None:
    """Return the place above the page's footer, if the new entry goes in the last section."""
    last = page.blocks[-3:]
    if [block.kind for block in last[1:]] == ["rule", "ignored"] and last[0].heading == title:
        return Entry("", title=title, place=last[0])
    return None


def _for_page(name: str, edit: Edit) -> Edit:
    if not isinstance(edit, Add | Update):
        return edit
    if edit.text and is_filler(edit.text.strip()):
        raise Refused("that is one of Timmy's placeholders, not a memory; delete the entry instead")
    old = edit.entry if isinstance(edit, Update) else edit.beside
    if isinstance(edit, Update) and edit.type not in (None, edit.entry.type):
        raise Refused(f"the type of an entry in {name} is its file; add a new entry of that type instead")
    before = f"## {old.title}\n{old.text}" if old else ""
    for heading, why in REWRITTEN.items() if name == HOT else ():
        if heading in f"## {edit.title}\n{edit.text}" and heading not in before:
            raise Refused(f"it would be lost under {heading!r}: {why}. Use other words")
    return edit
