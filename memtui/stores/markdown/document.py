"""One Markdown file as entries."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.files import decode
from memtui.model import Entry, digest
from memtui.stores.markdown import entry_text, steps
from memtui.stores.markdown.blocks import MarkdownBlock
from memtui.stores.markdown.generated import generated_span, mark_generated
from memtui.stores.markdown.introductions import introduction_in, words_of_outer_item
from memtui.stores.markdown.lines import with_lf
from memtui.stores.markdown.outline import (
    LABEL,
    LEAD_IN,
    WORDLESS,
    Governor,
    Governors,
    InForce,
    as_phrase,
    context_of,
    heading_governor,
    paragraph_governor,
)
from memtui.stores.markdown.split import split
from memtui.text.verdicts import is_verdict

Adjust = Callable[[str, list[MarkdownBlock]], Iterable[MarkdownBlock]]
Describe = Callable[["MarkdownFile", MarkdownBlock, Entry], Entry | None]

_GAP_CHARS = 40


class _Surroundings(NamedTuple):
    """What the entries that have the same governors share."""

    context: tuple[str, ...]
    lead_in: str
    raw: dict[str, Any]


class MarkdownFile:
    """A file's text, blocks and entries. See the package's description. Raises only `Unreadable`."""

    def __init__(
        self,
        path: Path | str,
        data: bytes | None,
        name: str | None = None,
        adjust: Adjust | None = None,
        describe: Describe | None = None,
        fallback: str | None = None,
    ) -> None:
        self.path = path
        self.name = name or Path(path).name
        self.decoded = decode(path, data or b"", fallback)
        self.text = self.decoded.text
        self.newline = self.decoded.newline
        self.adjust = adjust
        blocks = split(path, self.text)
        self.blocks = list(adjust(self.text, blocks)) if adjust else blocks
        self.hashes = [hash_of(self.text[block.body : block.tail]) for block in self.blocks]
        self.introductions = list(self._introductions())
        """For each block, the words that would introduce an item that came after it."""
        self.entries: list[Entry] = []
        """In the file's order, with the headings, labels and lead-ins among them."""
        self._read_entries(describe)
        self.generated = generated_span(self.text)
        mark_generated(self.entries, self.generated)

    def gap_before(self, index: int) -> str:
        """Return the blank lines before a block, or after the last one."""
        start = self.blocks[index - 1].end if index else 0
        return self.text[start : self.blocks[index].start if index < len(self.blocks) else None]

    @cached_property
    def title(self) -> MarkdownBlock | None:
        """The heading that only names the file: the first one, if no other is of level 1 as it is."""
        headings = [block for block in self.blocks if block.kind == "heading"]
        is_alone = headings and [block for block in headings if block.level == 1] == headings[:1]
        return headings[0] if is_alone and not is_verdict(headings[0].heading) else None

    def introduction_of(self, index: int) -> str:
        if not index or self.blocks[index].kind != "item":
            return ""
        return self._outer_items[index] or self.introductions[index - 1]

    @cached_property
    def _outer_items(self) -> list[str]:
        """For each block, the words of the item that it is nested in, where a format has cut lists up."""
        found, outer = [], list[tuple[int, MarkdownBlock]]()
        for block in self.blocks:
            indent = block.body - block.start if self.text[block.start : block.body].isspace() else 0
            outer = [each for each in outer if each[0] < indent] if indent else []
            sources = (self.text[each.body : each.tail] for _, each in outer)
            found.append(as_phrase(filter(None, map(words_of_outer_item, sources))) if outer else "")
            outer.append((indent, block))
        return found

    def _introductions(self) -> Iterator[str]:
        words = ""
        for block, following in zip_longest(self.blocks, self.blocks[1:]):
            is_in_list = block.kind in ("item", "comment")
            if block.kind == "item" or (following and following.kind == "item" and not is_in_list):
                has_its_own_lines = following and self.text[following.start : following.body].isspace()
                own = (
                    ""
                    if has_its_own_lines
                    else introduction_in(block.kind, self.text[block.body : block.tail])
                )
                words = "" if own and governor_of(self.text, block) else own or words * is_in_list
            elif not is_in_list:
                words = ""
            yield words

    def _read_entries(self, describe: Describe | None) -> None:
        scope = InForce()
        surroundings: dict[Governors, _Surroundings] = {}
        entry_of: dict[Governor, Entry] = {}
        numbered = _NumberedLists()
        for index, chain in enumerate(_heading_chains(self.blocks)):
            block = self.blocks[index]
            own = governor_of(self.text, block)
            above, scope = scope.above(block.kind, own), scope.after(block.kind, own)
            if block.kind in WORDLESS:
                numbered.interrupt()
                continue
            if above not in surroundings:
                surroundings[above] = self._surroundings(above)
            entry: Entry | None = self._entry(index, chain, own, surroundings[above])
            if entry and entry.text and describe:
                entry = describe(self, block, entry)
            if entry and entry.text:
                if above:
                    entry.governors = tuple(entry_of[each] for each in above if each in entry_of)
                if own:
                    entry_of[own] = entry
                numbered.add(entry, above)
                self.entries.append(entry)
        numbered.close()

    def _surroundings(self, above: Governors) -> _Surroundings:
        raw: dict[str, Any] = {"file": self.name, "under": [[each.rank, each.words] for each in above]}
        if above and above[0].rank == 1 and above[0].words and self.title:
            raw["titled"] = True
        if self.newline != "\n":
            raw["newline"] = self.newline
        lead_in = as_phrase(each.words for each in above if not each.is_heading)
        return _Surroundings(context_of(above), lead_in, raw)

    def _entry(
        self, index: int, chain: tuple[MarkdownBlock, ...], own: Governor | None, around: _Surroundings
    ) -> Entry:
        block = self.blocks[index]
        source = self.text[block.body : block.tail]
        marker = entry_text.marker_of(block.kind, source)
        text = entry_text.text_of(source, marker)
        raw = {
            **around.raw,
            "kind": block.kind,
            "marker": marker,
            "at": index,
            "hash": self.hashes[index],
            "previous": self.hashes[index - 1] if index else "",
            "next": self.hashes[index + 1] if index + 1 < len(self.blocks) else "",
            "gaps": [self._short(self.gap_before(index)), self._short(self.gap_before(index + 1))],
        }
        if index and self.blocks[index - 1].kind == "rule":
            raw["rule before"] = self._rule(index - 1)
        if index + 1 < len(self.blocks) and self.blocks[index + 1].kind == "rule":
            raw["rule after"] = self._rule(index + 1)
        if source != (entry_text.written(text, marker, self.newline) if "\n" in text else marker + text):
            raw["source"] = source
        lead_in = "" if own else around.lead_in
        if introduction := self.introduction_of(index):
            raw["introduction"] = introduction
            lead_in = as_phrase(_with_introduction([each for each in raw["under"] if each[0] >= LABEL], raw))
        fields: tuple[tuple[str, str], ...] = ()
        if len(chain) > 1:
            fields = (("above", " > ".join(parent.heading for parent in chain[:-1])),)
        head, tail = self.text[block.start : block.body], self.text[block.tail : block.end]
        if head or tail != self.newline:
            raw["around"] = [head, tail]
            if comments := entry_text.trimmed(f"{head.strip()}\n{tail.strip()}"):
                fields += (("comments", comments),)
        return Entry(
            text,
            title=chain[-1].heading or None if chain and block.kind != "heading" else None,
            fields=fields,
            where=f"{self.name}:{block.line}",
            file=str(self.path),
            line=block.line,
            context=around.context,
            lead_in=lead_in,
            governs=own.words if own else "",
            scaffold=bool(own and own.is_structure),
            raw=raw,
            place=block,
        )

    def _rule(self, index: int) -> dict[str, str]:
        """Describe a thematic break, which is no entry, so that it can come back with a block beside it."""
        block = self.blocks[index]
        return {
            "source": self.text[block.body : block.tail],
            "gap before": self._short(self.gap_before(index)),
            "gap after": self._short(self.gap_before(index + 1)),
            "previous": self.hashes[index - 1] if index else "",
            "next": self.hashes[index + 1] if index + 1 < len(self.blocks) else "",
        }

    def _short(self, gap: str) -> str:
        return gap if len(gap) <= _GAP_CHARS else self.newline


class _NumberedLists:
    """Gathers the steps of each numbered list. Other blocks may stand between steps whose numbers rise."""

    def __init__(self) -> None:
        self._steps: list[Entry] = []
        self._numbers: list[int] = []
        self._headings: Governors = ()
        self._interrupted = False

    def interrupt(self) -> None:
        self._interrupted = True

    def add(self, entry: Entry, above: Governors) -> None:
        marker = entry.raw["marker"]
        if marker == "- " or (number := steps.number_of(marker)) is None:
            self.interrupt()
            return
        headings = tuple(governor for governor in above if governor.is_heading)
        if headings != self._headings or (
            self._interrupted and self._numbers and number <= self._numbers[-1]
        ):
            self.close()
        self._steps.append(entry)
        self._numbers.append(number)
        self._headings, self._interrupted = headings, False

    def close(self) -> None:
        steps.set_order(self._steps, self._numbers)
        self._steps, self._numbers = [], []


def governor_of(text: str, block: MarkdownBlock) -> Governor | None:
    """Return the heading, label or lead-in that a block is, if it is one."""
    if block.kind == "heading":
        return heading_governor(block.level, block.heading)
    return paragraph_governor(text[block.body : block.tail]) if block.kind == "paragraph" else None


def _heading_chains(blocks: list[MarkdownBlock]) -> Iterator[tuple[MarkdownBlock, ...]]:
    """Yield for each block its nearest heading, after the parents whose first subsection that opens.

    These are the headings in an entry's fingerprint, so the rule is part of the ledger's format.
    """
    chain: tuple[MarkdownBlock, ...] = ()
    headings, is_bare = 0, True
    for block in blocks:
        if block.kind == "heading":
            under_title = headings == 1 and chain[0].level == 1 and is_bare
            is_child = bool(chain) and chain[-1].level < block.level
            chain = (*chain, block) if is_child or under_title else (block,)
            headings, is_bare = headings + 1, True
        elif block.kind not in WORDLESS:
            is_bare = False
        yield chain


def specific_context(entry: Entry) -> tuple[str, ...]:
    """Return what must go with an entry that moves: its context, less the title of its file."""
    if not isinstance(entry.raw, dict) or "under" not in entry.raw:
        return ()
    return _with_introduction(entry.raw["under"][bool(entry.raw.get("titled")) :], entry.raw)


def _with_introduction(under: Iterable[tuple[int, str]], raw: dict[str, Any]) -> tuple[str, ...]:
    """An item's introduction takes the place of the lead-in further up."""
    if "introduction" not in raw:
        return tuple(words for _, words in under if words)
    return (*(words for rank, words in under if words and rank < LEAD_IN), as_phrase([raw["introduction"]]))


def hash_of(source: str) -> str:
    return digest(with_lf(source))[:8]


def steady_ids(entries: list[Entry]) -> list[Entry]:
    """Name a store's entries by their text alone, so that ids outlast new headings and moves."""
    seen: dict[str, int] = {}
    for entry in entries:
        if not entry.id:
            name = digest(entry.text)[:8]
            seen[name] = seen.get(name, 0) + 1
            entry.id = name if seen[name] == 1 else f"{name}.{seen[name]}"
    return entries
