"""Chooses what leaves an index that is over Claude Code's limits, the least missed first."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

from memtui.disk.files import utf16_length
from memtui.errors import Refused
from memtui.formats.claude_code import summaries
from memtui.formats.claude_code.index import MOST_LINES, MOST_UNITS, NOT_LOADED, Pointer
from memtui.formats.claude_code.new_notes import FolderDraft
from memtui.formats.claude_code.parse import ParsedFolder
from memtui.model import Entry
from memtui.stores.markdown.lines import with_lf
from memtui.stores.notes import MayQuote, MovedText, Rearranged
from memtui.stores.sections import SectionPart, outline, title_of
from memtui.text.plural import counted

_FULL = 0.9
"""The share of each limit to fill, so that the agent's next few lines are loaded too."""
_LONG_HOOK = 200
_SHORT_RULE = 240
_NEW_LINE_UNITS = 200
_RULE = re.compile(
    r"\b(?:never|always|must|do not|don't|avoid|prefer(?:s|ences)?|rules?|conventions?|"
    r"forbidden|jamais|toujours)\b"
    r"|必须|禁止|不要|必ず",
    re.IGNORECASE,
)


class Need(IntEnum):
    """How much a part of the index is needed at the start of a session."""

    DETAIL = 0
    NOTE_LINE = 1
    """The index line of a note on the project."""
    GUIDANCE_LINE = 2
    """The index line of a note on the user or their feedback."""
    RULE = 3
    WAITING = 4
    """Not reviewed. Moving it would bury the change in a new note."""
    PINNED = 5


class Size(NamedTuple):
    lines: int
    units: int


def is_index_line(pointer: Pointer) -> bool:
    """Whether the line is there to list its note, and is not prose that happens to link to it."""
    return not re.search(r"[^\W\d]", pointer.opening)


class IndexFitter:
    def __init__(
        self,
        memory: ParsedFolder,
        pinned: Collection[Entry],
        waiting: Collection[Entry],
        now: float,
        may_quote: MayQuote,
    ) -> None:
        self.memory, self.now, self.may_quote = memory, now, may_quote
        self.pinned, self.waiting = pinned, waiting
        self.reading = FolderDraft(memory, now, may_quote)
        self.text = memory.index.document.text
        root = outline(self.text, memory.index_name)
        title = title_of(root)
        self.top = title if title and title.rank == 1 else root
        self.needs = dict(self._needs(self.top, ""))

    def _needs(self, parent: SectionPart, above: str) -> Iterator[tuple[SectionPart, Need]]:
        for part in parent.children:
            if part.children:
                yield from self._needs(part, f"{above} {part.source}")
            elif part.kind != "front matter":
                yield part, self._need(part, above)

    def _need(self, leaf: SectionPart, above: str) -> Need:
        entries, pointers = self.reading.entries_in([leaf]), self.reading.pointers_in(leaf)
        if any(entry in self.pinned for entry in entries):
            return Need.PINNED
        if any(entry in self.waiting for entry in entries):
            return Need.WAITING
        is_guidance = any(entry.type in ("feedback", "user") for entry in entries)
        is_rule = leaf.kind in ("item", "paragraph", "quote") and _RULE.search(f"{above} {leaf.source}")
        if pointers and is_index_line(pointers[0]):
            return Need.GUIDANCE_LINE if is_guidance or is_rule else Need.NOTE_LINE
        return Need.RULE if is_rule and len(leaf.source) <= _SHORT_RULE else Need.DETAIL

    def fit(self) -> Rearranged:
        """Move text out section by section. If the headings alone are too many, move them too."""
        by_section = {section: section.leaves() for section in self.top.children if section.heading}
        by_section[self.top] = [
            leaf for part in self.top.children if not part.heading for leaf in part.leaves()
        ]
        for most in (Need.GUIDANCE_LINE, Need.WAITING):
            for groups in (by_section, {self.top: self.top.leaves()}):
                if draft := self._attempt(groups, most):
                    return draft.result()
        raise Refused(f"the pinned lines of {self.memory.index_name} alone pass its limit; unpin some first")

    def _attempt(self, groups: dict[SectionPart, list[SectionPart]], most: Need) -> FolderDraft | None:
        """Choose by estimate, write, and measure. Where the estimate fell short, ask for more."""
        loaded = self.memory.index.loaded
        wanted = Size(loaded.lines - int(MOST_LINES * _FULL), loaded.units - int(MOST_UNITS * _FULL))
        while True:
            choice = _Choice(self, groups, wanted, most)
            draft = self._written(choice)
            now = draft.index(draft.index_text).loaded
            if not now.limit:
                return draft
            if not choice.is_enough:
                return None
            wanted = Size(
                wanted.lines + max(now.lines - int(MOST_LINES * _FULL), 0),
                wanted.units + max(now.units - int(MOST_UNITS * _FULL), 0),
            )

    def long_hook(self, leaf: SectionPart) -> Pointer | None:
        """Return the pointer of an index line whose hook is long enough to go into its note."""
        pointers = self.reading.pointers_in(leaf)
        if len(pointers) != 1 or len(self.reading.lines_in(leaf)) != 1 or leaf.kind != "item":
            return None
        note = self.memory.notes[pointers[0].link.key]
        is_long = len(pointers[0].hook) > _LONG_HOOK and is_index_line(pointers[0])
        return pointers[0] if is_long and not note.fault and not note.folder else None

    def _written(self, choice: _Choice) -> FolderDraft:
        draft = FolderDraft(self.memory, self.now, self.may_quote)
        short = {leaf: self._shorten(draft, leaf) for leaf in self.needs if leaf in choice.shortened}
        cuts = []
        for section, leaves in choice.moved.items():
            if leaves:
                cuts.append(draft.move_from_index([self._holding(section, choice.groups)], leaves))
                if rules := sum(self.needs[leaf] == Need.RULE for leaf in leaves):
                    move = draft.moves.pop()
                    draft.moves.append(
                        move._replace(what=f"{move.what}, with {counted(rules, 'short rule')}")
                    )
        draft.cut_index(cuts)
        for leaf, line in short.items():
            draft.index_text = draft.index_text.replace(leaf.source, line, 1)
        return draft

    def _holding(self, section: SectionPart, groups: dict[SectionPart, list[SectionPart]]) -> SectionPart:
        """Return the section. That of the lines above the first heading ends at the heading."""
        if section is not self.top or len(groups) == 1:
            return section
        own = [part for part in section.children if not part.heading]
        return SectionPart(section.kind, section.rank, section.start, section.own_end, "", "", own)

    def _shorten(self, draft: FolderDraft, leaf: SectionPart) -> str:
        """Put a line's whole hook at the top of its note, and return the line with a short one."""
        pointer = self.long_hook(leaf)
        assert pointer
        note = draft.note(pointer.link.key)
        if pointer.hook not in note.body and pointer.hook != note.description:
            title = title_of(outline(note.body, note.file))
            at = title.own_end if title else 0
            parts = (note.body[:at].strip("\n"), with_lf(pointer.hook), note.body[at:].strip("\n"))
            draft.files[note.file] = note.rewritten("\n\n".join(filter(None, parts)), {}, None)
        what = f"the end of the index line of “{pointer.label}”"
        draft.moves.append(MovedText([self.memory.by_file[note.file]], note.file, what))
        marker = leaf.source[: len(leaf.source) - len(leaf.source.lstrip(" \t")) + 2]
        hook = summaries.hook_for(pointer.hook)
        return f"{marker}{pointer.line.text[: pointer.hook_start]}{hook}"


class _Choice:
    """Picks parts to move, and hooks to shorten, until they free about `wanted`."""

    def __init__(
        self, fitter: IndexFitter, groups: dict[SectionPart, list[SectionPart]], wanted: Size, most: Need
    ) -> None:
        self.groups, self.needs = groups, fitter.needs
        self.lines, self.units = wanted
        self.moved: dict[SectionPart, set[SectionPart]] = {section: set() for section in groups}
        self.shortened: dict[SectionPart, int] = {}
        """The characters that each frees."""
        self._move(Need.DETAIL, whole=True)
        hooks = {leaf: fitter.long_hook(leaf) for leaf, need in self.needs.items() if need <= most}
        for leaf in sorted(hooks, key=lambda leaf: -len(leaf.source)):
            if self.units > 0 and (pointer := hooks[leaf]):
                self.shortened[leaf] = len(pointer.hook) - len(summaries.hook_for(pointer.hook))
                self.units -= self.shortened[leaf]
        for need in Need:
            if Need.DETAIL < need <= most:
                self._move(need, whole=False)

    @property
    def is_enough(self) -> bool:
        return self.lines <= 0 and self.units <= 0

    def _move(self, need: Need, whole: bool) -> None:
        """Take the parts of one need, from the section that has most. Without `whole`, only the first few."""
        offers = {
            section: [leaf for leaf in leaves if self.needs.get(leaf) == need]
            for section, leaves in self.groups.items()
        }
        while offers and not self.is_enough:
            sizes = {section: self._freed(section, leaves) for section, leaves in offers.items()}
            measure = {each: size.lines if self.lines > 0 else size.units for each, size in sizes.items()}
            enough = [
                each for each, size in sizes.items() if size.lines >= self.lines and size.units >= self.units
            ]
            section = min(enough, key=measure.__getitem__) if enough else max(offers, key=measure.__getitem__)
            leaves = offers.pop(section)
            if measure[section] <= 0:
                continue
            # A section's detail stays together, unless that would take far more than is needed.
            keeps_together = whole and sizes[section].lines <= MOST_LINES // 4 + max(self.lines, 0)
            for leaf in leaves:
                if self.is_enough and not keeps_together:
                    break
                freed = self._freed(section, [leaf])
                self.lines -= freed.lines
                self.units -= freed.units - self.shortened.pop(leaf, 0)
                self.moved[section].add(leaf)

    def _freed(self, section: SectionPart, leaves: list[SectionPart]) -> Size:
        new_lines = 0 if self.moved[section] else 1
        loaded = [leaf for leaf in leaves if leaf.kind not in NOT_LOADED]
        return Size(
            sum(leaf.source.count("\n") + (1 if leaf.kind == "item" else 2) for leaf in loaded) - new_lines,
            sum(utf16_length(leaf.source) + 1 for leaf in loaded) - new_lines * _NEW_LINE_UNITS,
        )
