"""One Markdown file as entries."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.files import decode
from memtui.model import Entry, digest
from memtui.stores.markdown import entry_text
from memtui.stores.markdown.blocks import TITLE_CHARS, MarkdownBlock
from memtui.stores.markdown.lines import with_lf
from memtui.stores.markdown.split import split

Adjust = Callable[[str, list[MarkdownBlock]], Iterable[MarkdownBlock]]
Describe = Callable[["MarkdownFile", MarkdownBlock, Entry], Entry | None]
Chain = tuple[tuple[int, str], ...]
"""The level and words of a heading, after those of the parents whose first subsection it opens."""

STRUCTURE = ("heading", "rule", "ignored")
_GAP_CHARS = 40


class MarkdownSection(NamedTuple):
    """A heading and the blocks up to the next one. The first section has no heading."""

    chain: Chain
    first: int
    end: int
    """Indexes into the document's blocks."""


class MarkdownFile:
    """See the package's description. Raises only `Unreadable`."""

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
        self.sections = _sections(self.blocks)
        self.hashes = [hash_of(self.text[block.body : block.tail]) for block in self.blocks]
        self.entries = list(self._entries())
        if describe:
            described = (describe(self, entry.place, entry) for entry in self.entries)
            self.entries = [entry for entry in described if entry]

    def gap_before(self, index: int) -> str:
        """The blank lines before a block, or after the last one."""
        start = self.blocks[index - 1].end if index else 0
        return self.text[start : self.blocks[index].start if index < len(self.blocks) else None]

    def _entries(self) -> Iterable[Entry]:
        seen: Counter[Chain] = Counter()
        for number, (chain, first, end) in enumerate(self.sections):
            home: dict[str, Any] = {"file": self.name}
            if chain:
                earlier = self.sections[number - len(chain)].chain
                home |= {"headings": [list(heading) for heading in chain], "nth": seen[chain]}
                home["follows"] = hash_of(earlier[-1][1]) if earlier else ""
                seen[chain] += 1
            if self.newline != "\n":
                home["newline"] = self.newline
            above = (("above", " > ".join(words for _, words in chain[:-1])),) if len(chain) > 1 else ()
            title = chain[-1][1] or None if chain else None
            own = (index for index in range(first, end) if self.blocks[index].kind not in STRUCTURE)
            entries = [entry for index in own if (entry := self._entry(index, title, above, home)).text]
            is_long = len(title or "") >= TITLE_CHARS
            if is_long or (chain and not entries and not self._is_parent(number)):
                heading = self._entry(first, None, above, home)
                heading.scaffold = not is_long
                yield heading
            yield from entries

    def _is_parent(self, number: int) -> bool:
        return number + 1 < len(self.sections) and len(self.sections[number + 1].chain) > 1

    def _entry(
        self, index: int, title: str | None, fields: tuple[tuple[str, str], ...], home: dict[str, Any]
    ) -> Entry:
        block = self.blocks[index]
        source = self.text[block.body : block.tail]
        marker = entry_text.marker_of(block.kind, source)
        text = entry_text.text_of(source, marker)
        raw = {
            **home,
            "kind": block.kind,
            "marker": marker,
            "at": index,
            "previous": self.hashes[index - 1] if index else "",
            "next": self.hashes[index + 1] if index + 1 < len(self.blocks) else "",
            "gaps": [self._short(self.gap_before(index)), self._short(self.gap_before(index + 1))],
        }
        if source != marker + text and source != entry_text.written(text, marker, self.newline):
            raw["source"] = source
        head, tail = self.text[block.start : block.body], self.text[block.tail : block.end]
        if head or tail != self.newline:
            raw["around"] = [head, tail]
            if comments := entry_text.trimmed(f"{head.strip()}\n{tail.strip()}"):
                fields += (("comments", comments),)
        return Entry(
            text, title=title, fields=fields, where=f"{self.name}:{block.line}", raw=raw, place=block
        )

    def _short(self, gap: str) -> str:
        return gap if len(gap) <= _GAP_CHARS else self.newline


def _sections(blocks: list[MarkdownBlock]) -> list[MarkdownSection]:
    firsts = [index for index, block in enumerate(blocks) if block.kind == "heading"]
    sections = [MarkdownSection((), 0, firsts[0] if firsts else len(blocks))]
    for first, end in zip(firsts, [*firsts[1:], len(blocks)], strict=False):
        block, before = blocks[first], sections[-1]
        is_child = before.chain and before.chain[-1][0] < block.level
        under_title = len(sections) == 2 and before.chain[0][0] == 1
        under_title = under_title and all(other.kind in STRUCTURE for other in blocks[before.first : first])
        parents = before.chain if is_child or under_title else ()
        sections.append(MarkdownSection((*parents, (block.level, block.heading)), first, end))
    return sections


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
