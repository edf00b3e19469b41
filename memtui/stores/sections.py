"""A Markdown text as a tree: headings, labels and lead-ins hold the blocks that they govern."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field

from memtui.disk.files import splice
from memtui.errors import Refused
from memtui.stores.markdown import MarkdownBlock, split
from memtui.stores.markdown.outline import LABEL, LEAD_IN, paragraph_governor
from memtui.text.links import with_links

LEAF = LEAD_IN + 1
"""The rank of a block that governs nothing. The root has rank 0, and a heading its level."""
STEP_NUMBER = re.compile(r" {0,3}(\d{1,9})([.)])")
_MOST_LISTED = 30
_ITEMS_QUOTED = 3


@dataclass(eq=False)
class SectionPart:
    """One block, with those that it governs. A numbered list is one part, of the kind "steps"."""

    kind: str
    rank: int
    start: int
    own_end: int
    source: str
    """The block's own lines, without the last line end."""
    heading: str = ""
    children: list[SectionPart] = field(default_factory=list)
    gap: str = ""
    """The blank lines before it."""

    @property
    def end(self) -> int:
        return self.children[-1].end if self.children else self.own_end

    def walk(self) -> Iterator[SectionPart]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list[SectionPart]:
        return [part for part in self.walk() if part.rank and not part.children]


def outline(text: str, path: str = "the text") -> SectionPart:
    """Return the root of the text's tree. Raises `Unreadable` past the parser's limits."""
    root = SectionPart("root", 0, 0, 0, "")
    parts = _parts(text, split(path, text))
    stack = [root]
    end = 0
    for part, following in zip(parts, [*parts[1:], None], strict=False):
        part.gap, end = text[end : part.start], part.own_end
        if part.kind == "paragraph":
            part.rank = _paragraph_rank(part.source, following)
        lead = stack[-1]
        if lead.rank == LEAD_IN and lead.children and lead.children[-1].kind != part.kind:
            stack.pop()
        while stack[-1].rank >= (LABEL if part.kind == "rule" else part.rank):
            stack.pop()
        stack[-1].children.append(part)
        if part.rank < LEAF:
            stack.append(part)
    return root


def _paragraph_rank(source: str, following: SectionPart | None) -> int:
    governor = paragraph_governor(source)
    leads_nothing = not following or following.kind in ("paragraph", "heading", "rule")
    return LEAF if not governor or (governor.rank == LEAD_IN and leads_nothing) else governor.rank


def _parts(text: str, blocks: Sequence[MarkdownBlock]) -> list[SectionPart]:
    """Make a part of each block. A numbered list takes in what stands between steps whose numbers rise."""
    parts: list[SectionPart] = []
    steps_at, last_number = None, 0
    for block in blocks:
        kind, start = block.kind, block.start
        step = STEP_NUMBER.match(text, start) if kind == "item" else None
        if step:
            number = int(step[1])
            repeats = number == last_number and steps_at == len(parts) - 1
            if steps_at is not None and (number > last_number or repeats):
                start = parts[steps_at].start
                del parts[steps_at:]
            kind, steps_at, last_number = "steps", len(parts), number
        elif block.level:
            steps_at = None
        heading = block.heading if block.level else ""
        parts.append(
            SectionPart(kind, block.level or LEAF, start, block.end, text[start : block.tail], heading)
        )
    return parts


def title_of(root: SectionPart) -> SectionPart | None:
    """Return the heading that opens the text and holds all of it."""
    parts = [part for part in root.children if part.kind not in ("front matter", "comment")]
    return parts[0] if len(parts) == 1 and parts[0].kind == "heading" else None


def sections(root: SectionPart, above: tuple[SectionPart, ...] = ()) -> Iterator[tuple[SectionPart, ...]]:
    """Yield each heading's part after those of its parents, outermost first."""
    for part in root.children:
        if part.kind == "heading":
            yield (*above, part)
            yield from sections(part, (*above, part))


def section_names(root: SectionPart) -> dict[str, tuple[SectionPart, ...]]:
    """Return the sections by heading. One that repeats is named `Parent > Heading`, or gets a number."""
    title = title_of(root)
    chains = list(sections(title if title and title.rank == 1 else root))
    headings = Counter(_folded(chain[-1].heading) for chain in chains)
    told_apart = (chain if headings[_folded(chain[-1].heading)] > 1 else chain[-1:] for chain in chains)
    names = [" > ".join(part.heading for part in chain) for chain in told_apart]
    uses, seen = Counter(map(_folded, names)), Counter[str]()
    named: dict[str, tuple[SectionPart, ...]] = {}
    for name, chain in zip(names, chains, strict=True):
        seen[key := _folded(name)] += 1
        is_plain = uses[key] == 1 and headings[key] <= 1
        named[name if is_plain else f"{name} ({seen[key]})"] = chain
    return named


def find_section(root: SectionPart, wanted: str, file: str) -> tuple[SectionPart, ...]:
    """Return the one section with this name, ignoring case and emphasis, or refuse and list the names."""
    named, key = section_names(root), _folded(wanted)
    alike = [name for name, chain in named.items() if key in (_folded(name), _folded(chain[-1].heading))]
    if wanted in named or len(alike) == 1:
        return named[wanted if wanted in named else alike[0]]
    if not named:
        raise Refused(f"{file} has no sections to split off")
    names = alike or list(named)
    listed = ", ".join(f"“{name}”" for name in names[:_MOST_LISTED]) + ", …" * (len(names) > _MOST_LISTED)
    if alike:
        raise Refused(f"{file} has {len(alike)} headings “{wanted}”; name one of: {listed}")
    raise Refused(f"{file} has no heading “{wanted}”; it has: {listed}")


def _folded(heading: str) -> str:
    return plain_words(heading.lstrip("# ")).casefold()


def plain_words(source: str) -> str:
    """Return Markdown as one line without links, bold or code marks."""
    return " ".join(re.sub(r"\*\*|`", "", with_links(source, lambda link: link.label)).split())


def only(text: str, parent: SectionPart, leaves: Container[SectionPart]) -> str:
    """Return what stands under `parent`, with only these leaves and the parts that govern them."""
    pieces: list[str] = []
    gap = ""
    for part in parent.walk():
        if part is not parent:
            gap = max(gap, part.gap, key=len)
            if any(leaf in leaves for leaf in part.leaves()):
                pieces += (gap * bool(pieces), text[part.start : part.own_end])
                gap = ""
    return "".join(pieces)


def with_top_level(text: str, level: int) -> str:
    """Shift the headings of a text with LF line ends so that the highest has this level."""
    headings = [part for part in outline(text).walk() if part.kind == "heading"]
    shift = level - min((part.rank for part in headings), default=level)
    return splice(text, [(part.start, part.own_end, _heading(part, part.rank + shift)) for part in headings])


def _heading(part: SectionPart, level: int) -> str:
    words = part.source.strip().lstrip("#") if part.source.lstrip().startswith("#") else f" {part.heading}"
    return f"{'#' * level}{words}\n" if level < LABEL else f"**{words.strip()}**\n\n"


def opening_words(part: SectionPart, may_quote: Callable[[str], bool]) -> str:
    """Return the first words under a heading, with their lead-in, to describe the section."""
    for child in part.children:
        if child.kind in ("paragraph", "item", "steps", "quote"):
            run = [each for each in part.children if each.kind == "item"] if child.kind == "item" else [child]
            lines = (
                re.sub(r"(?m)^\s*(?:[-*+>]|\d+[.)])\s+", "", each.source) for each in run[:_ITEMS_QUOTED]
            )
            words = "; ".join(plain_words(line).removesuffix(".") for line in lines)
            if child.children:
                words = f"{words.rstrip(':：')}: {opening_words(child, may_quote)}".rstrip(": ")
            return words if may_quote(words) else ""
        if child.kind == "heading":
            return ", ".join(plain_words(each.heading) for each in part.children if each.heading)
    return ""
