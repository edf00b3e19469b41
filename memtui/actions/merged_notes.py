"""Merges Markdown notes block by block, each under the heading and lead-in that it had."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from memtui.disk.files import splice
from memtui.stores.markdown import MarkdownBlock, split
from memtui.stores.markdown.introductions import closing_lead_in
from memtui.stores.markdown.outline import LEAD_IN
from memtui.stores.sections import LEAF, STEP_NUMBER, SectionPart, outline, title_of
from memtui.text.passages import passages

_MARKER = re.compile(r"\A {0,3}(?:[-*+]|\d{1,9}[.)])(?: +|$)")
_OWN_WORDS = 6
"""A sentence of so many words is taken to mean the same under either note's title."""


def merged_notes(texts: Sequence[str]) -> str:
    """Add to the first text what only the others have. Raises `Unreadable` past the parser's limits."""
    first, *others = map(_tree, texts)
    for other in others:
        _merge_notes(first, other)
    return _written(first.children)


def _tree(text: str) -> SectionPart:
    """Return the outline with each run of bullets as one part, of the kind "bullets"."""
    # Without a blank line before it, a lead-in would be read as the end of the bullet above.
    ends = (
        text.rfind("\n", 0, block.tail)
        for block in split("the text", text)
        if block.kind == "item" and closing_lead_in(text[block.body : block.tail])
    )
    root = outline(splice(text, [(at, at, "\n") for at in ends]))
    for part in list(root.walk()):
        grouped: list[SectionPart] = []
        for child in part.children:
            if child.kind != "item":
                grouped.append(child)
            elif grouped and grouped[-1].kind == "bullets":
                grouped[-1].children.append(child)
            else:
                grouped.append(SectionPart("bullets", LEAF, child.start, child.start, "", children=[child]))
        part.children = grouped
    return root


def _written(parts: Sequence[SectionPart]) -> str:
    blocks = [each for part in parts for each in part.walk() if each.source]
    return "".join((f"\n{each.gap}" if number else "") + each.source for number, each in enumerate(blocks))


def _merge_notes(into: SectionPart, other: SectionPart) -> None:
    """Merge by section. What only the other note has stays under its title, if that is another."""
    own, title = (each if (each := title_of(root)) and each.rank == 1 else None for root in (into, other))
    own = own or next((part for part in into.children if part.rank == 1), None)
    if not title or (own and _key(own.heading) == _key(title.heading)):
        _merge_children(own if own and (title or title_of(into)) else into, (title or other).children)
        _merge_children(into, [part for part in other.children if title and part is not title])
        return
    body = own or into
    said = {key for part in body.children if not part.heading for key in _keys(part)}
    for part in list(title.children):
        if part.rank < LEAF and (same := _counterpart(body.children, part)):
            _merge_children(same, part.children)
            title.children.remove(part)
        elif part.rank == LEAF:
            for leaf in part.leaves():
                if len(leaf.source.split()) >= _OWN_WORDS and _keys(leaf) <= said:
                    (title if leaf is part else part).children.remove(leaf)
    if not _written(title.children):
        other.children.remove(title)
    _merge_children(into, other.children)


def _merge_children(into: SectionPart, others: Sequence[SectionPart]) -> None:
    """Add each new part before the next one that both have, or else at the end."""
    own, new = list(into.children), list[SectionPart]()
    for part in others:
        same = _counterpart(own, part)
        if not same and part.kind == "bullets" and not new:
            same = next((each for each in own if each.kind == "bullets"), None)
        if same and _absorb(same, part):
            at = into.children.index(same)
            into.children[at:at], new = new, []
        else:
            new.append(part)
    into.children += new
    if into.children != own:
        _settle(into, own)


def _settle(parent: SectionPart, own: Sequence[SectionPart]) -> None:
    """Order and space the parts so that none comes under a heading, label or lead-in that it did not have."""
    parts = parent.children
    parts.sort(key=lambda part: -min(part.rank, LEAD_IN))
    for at in range(1, len(parts)):
        while at and _would_govern(parts[at - 1], parts[at]):
            parts[at - 1], parts[at] = parts[at], parts[at - 1]
            at -= 1
    had = dict(zip(own, [None, *own], strict=False))
    first_gap = _first(own[0]).gap if own else "\n"
    for before, part in zip([None, *parts], parts, strict=False):
        if part in had and had[part] is before:
            continue
        if parent.kind == "bullets":
            part.gap = (own[-1].gap if len(own) > 1 else "") if before else first_gap
        else:
            _first(part).gap = "\n"
        if before and before.kind == part.kind == "steps":  # Another mark after the number starts a new list.
            mark = "." if _marks(before).endswith(")") else ")"
            part.source = re.sub(r"(?m)^(\d+)[.)](?= )", rf"\1{mark}", part.source)


def _would_govern(before: SectionPart, part: SectionPart) -> bool:
    if before.rank == LEAD_IN:
        return before.children[-1].kind == part.kind
    return before.source.endswith(":") and part.kind in ("bullets", "steps")


def _marks(steps: SectionPart) -> str:
    return steps.source.split(maxsplit=1)[0]


def _first(part: SectionPart) -> SectionPart:
    return next(each for each in part.walk() if each.source)


def _key(source: str) -> str:
    """What two blocks must share to be the same. In code, case counts."""
    words = " ".join(_MARKER.sub("", source).split()).rstrip(".:：。")
    return words if "`" in words else words.replace("**", "").rstrip(".:：。").casefold()


def _keys(part: SectionPart) -> set[str]:
    """Return what a part has that another can share: its sentences, items, steps or header row."""
    if part.kind == "paragraph" and part.rank == LEAF:
        return {_key(each.text) for each in passages(part.source)} or {part.source}
    if part.kind == "bullets":
        return {_key(each.source.partition("\n")[0]) for each in part.children} | {
            _key(each.source) for each in part.children
        }
    if part.kind == "steps":
        return set(map(_key, _steps(part)))
    return {_key(part.heading or part.source) if part.rank < LEAF or part.kind == "item" else part.source}


def _counterpart(own: Sequence[SectionPart], part: SectionPart) -> SectionPart | None:
    """Return the part that is the same, or else the one that shares most with it."""
    alike = [each for each in own if each.kind == part.kind and (each.rank < LEAF) == (part.rank < LEAF)]
    keys = _keys(part)
    best = max(alike, key=lambda each: len(_keys(each) & keys), default=None)
    if best and _keys(best) & keys:
        return best
    opening = _key(part.source.partition("\n")[0])
    same_opening = (each for each in alike if _key(each.source.partition("\n")[0]) == opening)
    return next(same_opening, None) if part.kind in ("item", "table") else None


def _absorb(into: SectionPart, part: SectionPart) -> bool:
    """Add to a part what its counterpart has besides. False if they must stay apart."""
    if LEAD_IN in (into.rank, part.rank) and {each.kind for each in into.children} != {
        each.kind for each in part.children
    }:
        return False  # A lead-in governs only one run of blocks.
    if part.kind == "bullets":
        bullet = into.children[0].source.lstrip()[0]
        for item in part.children:
            item.source = re.sub(r"[-*+]", bullet, item.source, count=1)
    if part.children:
        _merge_children(into, part.children)
        return True
    if part.rank < LEAF or _keys(part) <= _keys(into):
        return part.kind != "steps" or _absorb_steps(into, part)
    return _ABSORBERS[part.kind](into, part)


def _absorb_sentences(into: SectionPart, part: SectionPart) -> bool:
    known = _keys(into)
    found = passages(part.source)
    if any(each.kind != "prose" for each in found):
        return False
    new = [each.text for each in found if _key(each.text) not in known]
    joint = " " if into.source.rstrip("*_)`").endswith((".", "!", "?", "。")) else "\n"
    into.source += joint + " ".join(new)
    return True


def _absorb_rows(into: SectionPart, part: SectionPart) -> bool:
    known = {"".join(row.split()) for row in into.source.split("\n")}
    rows = [row for row in part.source.split("\n")[2:] if "".join(row.split()) not in known]
    into.source = "\n".join((into.source, *rows))
    return True


def _absorb_nested(into: SectionPart, part: SectionPart) -> bool:
    """Merge the lists nested under two items that open with the same line."""
    (head, _, own), (_, _, other) = into.source.partition("\n"), part.source.partition("\n")
    if not all(_MARKER.match(each.strip()) for each in (own, other) if each):
        return False
    nested = _tree(textwrap.dedent(own))
    _merge_children(nested, _tree(textwrap.dedent(other)).children)
    indent = re.match(r"[ \t]*", (own or other).lstrip("\n"))
    into.source = (
        f"{head}\n{textwrap.indent(_written(nested.children), indent[0] if indent else '')}".rstrip()
    )
    return True


def _steps(part: SectionPart) -> list[str]:
    """Cut a numbered list into its steps, each with what follows it up to the next."""
    starts = [block.start for block in split("the text", part.source) if _is_step(part.source, block)]
    return [part.source[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _is_step(text: str, block: MarkdownBlock) -> bool:
    return block.kind == "item" and bool(STEP_NUMBER.match(text, block.start))


def _absorb_steps(into: SectionPart, part: SectionPart) -> bool:
    """Make one list of two that have their shared steps in the same order, and number it anew."""
    own, other = _steps(into), _steps(part)
    own_keys, other_keys = [_key(step) for step in own], [_key(step) for step in other]
    steps: list[str] = []
    for tag, start, end, first, last in SequenceMatcher(None, own_keys, other_keys, False).get_opcodes():
        steps += own[start:end]
        if tag != "equal":
            if set(other_keys[first:last]) & set(own_keys):
                return False
            steps += other[first:last]
    if steps != own and (opening := STEP_NUMBER.match(into.source)):
        numbered = (
            _numbered(step, f"{number}{opening[2]} ") for number, step in enumerate(steps, int(opening[1]))
        )
        into.source = "".join(numbered).rstrip("\n")
    return True


def _numbered(step: str, marker: str) -> str:
    """Give a step another number, and its nested lines the indent that a wider one needs."""
    old = _MARKER.match(step)
    width = old.end() if old else 0
    text = marker + re.sub(r"\n(?= )", "\n" + " " * (len(marker) - width), step[width:])
    return text if text.endswith("\n") else f"{text}\n"


_ABSORBERS: dict[str, Callable[[SectionPart, SectionPart], bool]] = {
    "paragraph": _absorb_sentences,
    "table": _absorb_rows,
    "item": _absorb_nested,
    "steps": _absorb_steps,
}
