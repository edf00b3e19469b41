"""The text that Timmy puts in its prompt, and where each entry stands in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from memtui.formats.timmy.checkout import HANDOFF, HOT, PROFILE
from memtui.formats.timmy.pages import section_span
from memtui.model import Advice, Entry
from memtui.stores.base import Gauge
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.lines import with_lf
from memtui.stores.served import Hit, LeftOut, Served, Tools

LIMIT = 8_000
SMALL_LIMIT = 2_000
_JOINT = "\n\n---\n\n"
_NOT_GIVEN = "of the profile, only the name and three interests are given"


class _Placed(NamedTuple):
    entry: Entry
    text: str
    end: int
    """Where `text` ends in the context."""

    def within(self, limit: int) -> str:
        return self.text[: max(len(self.text) - (self.end - limit), 0)]


@dataclass
class TimmyPrompt:
    text: str = ""
    placed: list[_Placed] = field(default_factory=list)
    unused: list[Entry] = field(default_factory=list)
    doubt: str | None = None

    @property
    def gauges(self) -> list[Gauge]:
        return [
            Gauge(len(self.text), LIMIT, "characters", "the rest is cut from the prompt"),
            Gauge(len(self.text), SMALL_LIMIT, "characters", "a model without tools gets no more"),
        ]


def build(pages: Mapping[str, MarkdownFile]) -> TimmyPrompt:
    """Build Timmy's prompt text, and add advice to the entries that it cuts or leaves out."""
    context = TimmyPrompt(text="## Hot Memory\n")
    _add_page(context, pages[HOT])
    if pages[HANDOFF].text:
        context.text += f"{_JOINT}## Previous Session\n"
        _add_page(context, pages[HANDOFF])
    _add_profile(context, pages[PROFILE])
    if not pages[HOT].text:
        context.doubt = "MEMORY.md is missing or empty, and Timmy makes a missing one from its template"
    elif any(page.decoded.encoding != "utf-8" for page in pages.values()):
        context.doubt = "a file is not UTF-8, and Timmy reads it in the encoding of its locale"
    for placed in context.placed:
        if placed.end > SMALL_LIMIT:
            placed.entry.advice += (_cut_advice(placed),)
    for entry in context.unused:
        entry.advice += (Advice("info", _NOT_GIVEN),)
    return context


def _cut_advice(placed: _Placed) -> Advice:
    if placed.end <= LIMIT:
        return Advice("info", f"past the {SMALL_LIMIT:,} characters that a model without tools gets")
    kept = len(placed.within(LIMIT))
    why = f"{'its end is ' if kept else ''}past the {LIMIT:,} characters that Timmy loads"
    return Advice("cut", why, *((kept, len(placed.text)) if placed.text == placed.entry.text else (0, 0)))


def _add_page(context: TimmyPrompt, page: MarkdownFile) -> None:
    """Append a page. As in Timmy, a line end counts as one character and so does a BOM."""
    context.text += "\ufeff" * bool(page.decoded.bom)
    end, done = len(context.text), 0
    for entry in page.entries:
        end += entry.place.tail - done - page.text.count("\r\n", done, entry.place.tail)
        done = entry.place.tail
        context.placed.append(_Placed(entry, entry.text, end))
    context.text += with_lf(page.text)


def _add_profile(context: TimmyPrompt, page: MarkdownFile) -> None:
    starts = [entry.place.start for entry in page.entries]
    given: dict[Entry, _Placed] = {}
    for number, (lead, value, position) in enumerate(_summary(page.text)):
        context.text += lead + value if number else f"{_JOINT}## User Context{lead}{value}"
        index = bisect_right(starts, position) - 1
        if index >= 0 and position < (entry := page.entries[index]).place.end:
            given.setdefault(entry, _Placed(entry, value, len(context.text)))
    context.placed += given.values()
    context.unused = [entry for entry in page.entries if entry not in given]


def _summary(profile: str) -> Iterator[tuple[str, str, int]]:
    """Yield the name and each interest as (text before it in the prompt, value, position in the file)."""
    name = re.search(r"\*\*Name:\*\* ([^\r\n]+)", profile)
    if name and "unknown" not in name[1].lower():
        yield "\nName: ", name[1].strip(), name.start()
    bullets = re.compile(r"(?<=[\r\n])- ([^\r\n]+)").finditer(profile, *section_span(profile, "## Interests"))
    for number, bullet in enumerate(islice((found for found in bullets if "to be" not in found[1]), 3)):
        yield ", " if number else "\nInterests: ", bullet[1].strip(), bullet.start()


def serve(context: TimmyPrompt, tools: Tools) -> Served:
    hits, left_out = [], []
    for placed in context.placed:
        if text := placed.within(LIMIT):
            hits.append(Hit(placed.entry, text, tools.count(text)))
        else:
            left_out.append(LeftOut(placed.entry, f"past the {LIMIT:,}-character limit"))
    left_out += (LeftOut(entry, "not the name or a first interest") for entry in context.unused)
    text = context.text if len(context.text) <= LIMIT else context.text[:LIMIT] + "\n... [truncated]"
    remark = f"for a model with tools; others get the first {SMALL_LIMIT:,} characters"
    return Served(hits, left_out, text, tools.count(text), inexact=context.doubt, remark=remark)
