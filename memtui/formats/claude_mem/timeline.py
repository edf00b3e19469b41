"""The timeline that claude-mem's hook gives Claude Code at the start of a run."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from memtui.disk.database import text_of
from memtui.disk.files import utf16_length
from memtui.formats.claude_mem import texts
from memtui.formats.claude_mem.rows import CLAUDE, epoch_of, is_summary, number_of, row_of
from memtui.formats.claude_mem.settings import ClaudeMemSettings
from memtui.model import Entry
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools

LIMIT = 10_000
"""In UTF-16 units."""
_LATEST = 253_370_000_000_000
"""The year 9998, in milliseconds. Python has no dates much later."""


class _Extent(NamedTuple):
    """How much the timeline holds."""

    observations: int
    summaries: int
    in_full: int
    last_summary: bool

    def reduced(self) -> _Extent | None:
        if self.in_full:
            return self._replace(in_full=0)
        if self.last_summary:
            return self._replace(last_summary=False)
        if self.summaries:
            return self._replace(summaries=self.summaries // 2)
        return self._replace(observations=self.observations // 2) if self.observations > 1 else None


class Timeline:
    """`projects` are the names that the checkout goes by: its main checkout's, then its own as a worktree."""

    def __init__(self, entries: Sequence[Entry], projects: Sequence[str], settings: ClaudeMemSettings):
        self.projects, self.settings = projects, settings
        self.unfit = {entry: why for entry in entries if (why := self._why_unfit(entry))}
        """Why each of these is in no timeline, however new it is."""
        if settings["WELCOME_HINT_ENABLED"].lower() == "true" and all(
            is_summary(entry) or self.why_elsewhere(entry) for entry in entries
        ):
            self.unfit = (
                dict.fromkeys(entries, "there is no timeline before the first observation") | self.unfit
            )
        fit = sorted((entry for entry in entries if entry not in self.unfit), key=epoch_of, reverse=True)
        observations = [entry for entry in fit if not is_summary(entry)]
        self._observations = observations[: settings.observations]
        self._doubts = list(settings.doubts)
        near = observations[: settings.observations + 1]
        if len(settings.types) < len(settings.mode.signs) and len(set(map(epoch_of, near))) < len(near):
            self._doubts.append("with only some types shown, those saved at one moment have no fixed order")
        self._summaries = [entry for entry in fit if is_summary(entry)]
        self.older = {
            **dict.fromkeys(observations[settings.observations :], settings.observations),
            **dict.fromkeys(self._summaries[settings.summaries :], settings.summaries),
        }
        """The entries that newer ones have pushed out, each with how many of its kind are given."""

    def why_elsewhere(self, entry: Entry) -> str | None:
        row, platform = row_of(entry), entry.place.platform
        if row.get("project") not in self.projects and row.get("merged_into_project") not in self.projects:
            return "it belongs to another worktree"
        if platform != CLAUDE:
            return f"it is given only to {platform}" if platform else "its session has gone"
        return None

    def _why_unfit(self, entry: Entry) -> str | None:
        if (why := self.why_elsewhere(entry)) or is_summary(entry):
            return why
        if entry.type not in self.settings.types:
            return "its type is not one that the timeline shows"
        if set(texts.items_of(row_of(entry).get("concepts"))).isdisjoint(self.settings.concepts):
            return "it has no concept that the timeline shows"
        return None

    def serve(self, request: Request, tools: Tools) -> Served:
        settings = self.settings
        extent = _Extent(
            len(self._observations), settings.summaries, settings.in_full, settings.shows("LAST_SUMMARY")
        )
        text, given = self._render(extent, request.now)
        wanted = list(given)
        while utf16_length(text) > LIMIT and (smaller := extent.reduced()):
            extent = smaller
            text, given = self._render(extent, request.now)
        hits = [Hit(entry, words, tools.count(words)) for entry, words in given.items()]
        left_out = [
            LeftOut(entry, f"over the {LIMIT:,} characters") for entry in wanted if entry not in given
        ]
        left_out += (LeftOut(entry, why) for entry, why in self.unfit.items())
        older = (item for item in self.older.items() if item[0] not in given)
        left_out += (LeftOut(entry, f"not among the newest {count}") for entry, count in older)
        remark = "titles only; the agent fetches the rest when it wants to"
        return Served(hits, left_out, text, tools.count(text), None, "; ".join(self._doubts) or None, remark)

    def _render(self, extent: _Extent, now: float) -> tuple[str, dict[Entry, str]]:
        """Return the text, and the words that it has of each entry."""
        observations, given = self._observations[: extent.observations], dict[Entry, str]()
        if not (observations or self._summaries):
            return "", given
        moment, mode = _moment(now * 1000), self.settings.mode
        stats, closing = self._stats(observations)
        time = f"{moment:%Y-%m-%d} {_clock(moment, '').lower()} {moment:%Z}"
        lines = [
            f"# [{self.projects[-1]}] recent context, {time}",
            f"Mode: {mode.name} ({self.settings['MODE']})\n",
            "Legend: 🎯session " + " ".join(sign + name for name, sign in mode.signs.items()),
            "Format: ID TIME TYPE TITLE",
            "Fetch details: get_observations([IDs]) | Search: mem-search skill\n",
            *stats,
            *self._days(observations, extent, given),
        ]
        last = self._summaries[0] if extent.last_summary and self._summaries else None
        if last and not (observations and epoch_of(last) <= epoch_of(observations[0])):
            row, labels = row_of(last), list(texts.SUMMARY_LABELS.items())[:-1]
            fields = [f"**{label}**: {text_of(row[name])}\n" for name, label in labels if row.get(name)]
            lines += fields
            if fields:
                given[last] = "\n".join([given.get(last, ""), *fields]).strip()
        return "\n".join([*lines, *closing]).rstrip(), given

    def _days(self, observations: Sequence[Entry], extent: _Extent, given: dict[Entry, str]) -> Iterator[str]:
        dated = [(epoch_of(entry), entry) for entry in observations]
        for place, entry in enumerate(self._summaries[: extent.summaries]):
            # All but the newest stand at the time of the one before, which is about when their session began.
            earlier = self._summaries[place + 1 : place + 2] if place else []
            dated.append((epoch_of([*earlier, entry][0]), entry))
        day = clock = ""
        for epoch, entry in sorted(dated, key=lambda item: item[0]):
            moment, row = _moment(epoch), row_of(entry)
            if (heading := f"### {moment:%b} {moment.day}, {moment.year}") != day:
                day, clock = heading, ""
                yield heading
            if is_summary(entry):
                request = given[entry] = text_of(row.get("request")) or "Session started"
                yield f"{entry.id} {request} ({moment:%b} {moment.day}, {_clock(moment, ' ')})"
                continue
            time = '"' if _clock(moment, "") == clock else _clock(moment, "").lower()[:-1]
            clock, sign = _clock(moment, ""), self.settings.mode.signs[entry.type]
            title = given[entry] = text_of(row.get("title")) or "Untitled"
            if entry not in observations[: extent.in_full]:
                yield f"{entry.id} {time} {sign} {title}"
                continue
            detail = text_of(row.get("narrative"))
            if self.settings["CONTEXT_FULL_FIELD"] != "narrative":
                detail = "\n".join(texts.items_of(row.get("facts")))
            given[entry] = f"{title}\n{detail}".strip()
            yield f"**{entry.id}** {time} {sign} **{title}**\n" + f"{detail}\n" * bool(detail)

    def _stats(self, observations: Sequence[Entry]) -> tuple[list[str], list[str]]:
        """Return the lines on tokens saved that open and close the timeline."""
        shows = self.settings.shows
        if not any(map(shows, ("READ_TOKENS", "WORK_TOKENS", "SAVINGS_AMOUNT", "SAVINGS_PERCENT"))):
            return [], []
        read = sum(map(_tokens_to_read, observations))
        work = sum(number_of(row_of(entry).get("discovery_tokens")) for entry in observations)
        line = f"Stats: {len(observations)} obs ({read:,}t read) | {work:,}t work"
        if work > 0 and shows("SAVINGS_PERCENT"):
            line += f" | {math.floor((work - read) / work * 100 + 0.5)}% savings"
        elif work > 0 and shows("SAVINGS_AMOUNT"):
            line += f" | {work - read:,}t saved"
        thousands = math.floor(work / 1000 + 0.5)
        closing = (
            f"\nAccess {thousands}k tokens of past work via get_observations([IDs]) or mem-search skill."
        )
        return [f"{line}\n"], [closing] * (work > read)


def _tokens_to_read(entry: Entry) -> int:
    row = row_of(entry)
    facts = json.dumps(text_of(row.get("facts")) or [], ensure_ascii=False)
    words = "".join(text_of(row.get(name)) for name in ("title", "subtitle", "narrative"))
    return math.ceil(utf16_length(words + facts) / 4)


def _moment(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(min(max(milliseconds, 0), _LATEST) / 1000).astimezone()


def _clock(moment: datetime, gap: str) -> str:
    return f"{moment.hour % 12 or 12}:{moment:%M}{gap}{'AM' if moment.hour < 12 else 'PM'}"
