"""The report as text for a terminal, or as a Markdown message."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, starmap

from memtui.cli.report_json import flag_document
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.ledger.states import TrackedEntry
from memtui.model import Finding
from memtui.review.advice import quoted_sentence
from memtui.review.file_diff import FileDiff
from memtui.review.files import file_diffs
from memtui.review.groups import Group
from memtui.review.newly_found import newly_found_line
from memtui.review.queues import Queues
from memtui.review.troubles import store_troubles
from memtui.review.upkeep_row import UpkeepRow
from memtui.stores.entry_files import path_of
from memtui.text.diff import changed_ranges
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.workspace.lookup import qualified_ids

_FLAG_QUOTE = 300
_EXCERPT = 160
_REASONS_SHOWN = 3
_LINES_SHOWN = 6
_SHOWN_IN_MESSAGE = 15


def _code(text: str) -> str:
    """A Markdown code span, inside which no link, image, tag or mention works."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


class ReportText:
    def __init__(self, core: Core, queues: Queues, arguments: Namespace) -> None:
        self._core, self._queues = core, queues
        self._markdown, self._all, self._reveal = arguments.markdown, arguments.all, arguments.reveal
        self._base = core.workspace.scope.base
        self._qualified = qualified_ids(queues.open_stores.values(), core.workspace.places.cwd)

    def lines(self) -> Iterator[str]:
        queues = self._queues
        stores = counted(len(queues.open_stores), "store")
        if self._core.workspace.is_wide:
            projects = {open_store.project for open_store in queues.open_stores.values()} - {None}
            stores += f" of {counted(len(projects), 'project')}" * bool(projects)
        if self._base:
            stores += f", since {self._quote(self._base)}"
        headline = f"memtui: {len(queues.inbox):,} to review, {len(queues.flagged):,} flagged, in {stores}"
        yield "# " * self._markdown + headline
        if not self._base and (said := newly_found_line(queues)):
            yield f"{said} `memtui approve --all --store PATH` starts one from now."
        yield from self._out_of_view()
        if not queues.open_stores:
            yield "No memory found here. `memtui stores --verbose` shows where it looked."
        alerts = self._core.preview.alerts(queues)
        waiting = queues.inbox[len(queues.flagged) :]
        yield from self._section("Stores", [self._store(identity) for identity in queues.open_stores])
        yield from self._section("Changed files", self._changed_files() if self._base else [])
        yield from self._section("Flagged", [self._item(tracked) for tracked in queues.flagged])
        yield from self._section(
            "Saved queries",
            [
                f"{self._quote(alert.query)} does not get {self._id(alert.tracked)}: {alert.why}"
                for alert in alerts
            ],
        )
        yield from self._section("To review", [self._item(tracked) for tracked in waiting])
        yield from self._section(
            "Proposals",
            [
                f"{each.proposal.number}  {self._quote(each.title, _EXCERPT)}"
                + " (out of date)" * each.outdated
                for each in queues.proposals
            ],
        )
        yield from self._section("Duplicates", self._groups([*queues.duplicates, *queues.overlaps]))
        yield from self._section("Conflicts", self._groups(queues.conflicts))
        rows = self._core.upkeep.rows(queues)
        upkeep = [(row, row.tracked) for row in rows if row.tracked and self._concerns(row.tracked)]
        yield from self._section("Fading", starmap(self._upkeep, upkeep), len(upkeep))
        if self._all:
            yield from self._section(
                "Reviewed", [self._item(tracked) for tracked in queues.entries if tracked.state == "reviewed"]
            )

    def _out_of_view(self) -> Iterator[str]:
        """Say what the headline does not count."""
        workspace = self._core.workspace
        if unread := len(workspace.unread) + sum(bool(each.error) for each in workspace.open_stores):
            yield f"Not counted: {unread:,} that cannot be read."
        if elsewhere := workspace.elsewhere():
            yield f"Elsewhere: {elsewhere}. `memtui report --all-projects` lists all."
        yield from (self._quote(str(stranded)) for stranded in workspace.stranded())

    def _id(self, tracked: TrackedEntry) -> str:
        """Return the id as a command in this folder takes it."""
        return self._quote(self._qualified.get(tracked.ref, tracked.id))

    def _section(self, title: str, rows: Iterable[str], ranked: int | None = None) -> Iterator[str]:
        """A message, and a list of `ranked` rows with the best first, are cut short unless all is wanted."""
        count = len(rows := list(rows)) if ranked is None else ranked
        if count:
            is_cut = (self._markdown or ranked) and not self._all
            shown = list(islice(rows, _SHOWN_IN_MESSAGE if is_cut else None))
            yield f"\n{'## ' * self._markdown}{title} ({count:,})" + "\n" * self._markdown
            yield from (("- " if self._markdown else "  ") + row for row in shown)
            if len(shown) < count:
                more = f"and {count - len(shown):,} more"
                yield f"- {more}" if self._markdown else f"  {more}; --all lists them"

    def _quote(self, text: str, limit: int | None = None) -> str:
        line = one_line(text if self._reveal else masked(text))
        line = line[: limit - 1] + "…" if limit and len(line) > limit else line
        return _code(line) if self._markdown else line

    def _below(self, text: str) -> str:
        return f"\n  - {text}" if self._markdown else f"\n      {text}"

    def _store(self, identity: str) -> str:
        open_store = self._queues.open_stores[identity]
        size = (
            "cannot be read"
            if open_store.error
            else counted(len(open_store.snapshot.entries), "entry", "entries")
        )
        line = f"{self._path(str(open_store.store.path))}  {open_store.store.format}, {size}"
        notes = [f"! {self._quote(each.why)}" for each in store_troubles(open_store)]
        if open_store.repair and not open_store.error:
            notes.append(f"`memtui repair` would {self._quote(open_store.repair)}")
        return line + "".join(map(self._below, notes))

    def _item(self, tracked: TrackedEntry) -> str:
        line = f"{tracked.state:<8} {self._id(tracked)}  {self._quote(tracked.entry.full_text, _EXCERPT)}"
        if self._base:
            line = self._change(tracked)
        reasons = dict.fromkeys(self._flag(flag, tracked) for flag in self._queues.flags(tracked))
        return line + "".join(map(self._below, reasons))

    def _flag(self, flag: Finding, tracked: TrackedEntry) -> str:
        """Return the reason, and the sentence unless the line above already shows it."""
        document = flag_document(flag, tracked.entry, self._reveal)
        reason, quote = f"! {flag.kind}: {self._quote(document['why'])}", document["quote"]
        is_shown = not self._base and len(tracked.entry.full_text) <= _EXCERPT and flag.field == "text"
        return reason if is_shown or not quote else f"{reason}: {self._quote(quote, _FLAG_QUOTE)}"

    def _path(self, path: str) -> str:
        """With `--base` the reader has another checkout, so paths are counted from the repository."""
        return self._quote(
            path.removeprefix(f"{self._core.workspace.places.project}/") if self._base else path
        )

    def _changed_files(self) -> list[str]:
        by_path: dict[str, list[FileDiff]] = {}
        for file in file_diffs(self._queues, ()):
            by_path.setdefault(file.path, []).append(file)
        return [
            f"{self._path(path)}  +{sum(each.added for each in parts)} -{sum(each.removed for each in parts)}"
            for path, parts in by_path.items()
        ]

    def _change(self, tracked: TrackedEntry) -> str:
        """Describe an entry for a pull request, where an id is of no use: its file, and the changed lines."""
        entry, before = tracked.entry, tracked.before
        path = path_of(self._queues.open_stores[tracked.store].store, entry)
        is_reworded = before and before.text != entry.text  # Then the lines below say what it is.
        about = entry.description or ("" if is_reworded else entry.full_text)
        line = f"{tracked.state:<8} {self._path(path)}" + (about and f"  {self._quote(about, _EXCERPT)}")
        show = str if self._reveal else masked
        old, new = (show(each.text).splitlines() for each in (before or entry, entry))
        lines = [
            f"{sign} {side[at]}"
            for removed, added in changed_ranges(old, new)
            for sign, side, numbers in (("-", old, removed), ("+", new, added))
            for at in numbers
            if side[at].strip()
        ]
        line += "".join(self._below(self._quote(each, _EXCERPT)) for each in lines[:_LINES_SHOWN])
        more = len(lines) - _LINES_SHOWN
        return line + (self._below(f"and {counted(more, 'more line')}") if more > 0 else "")

    def _concerns(self, tracked: TrackedEntry) -> bool:
        """With `--base`, what the revision already had is no news."""
        return not self._base or tracked.state != "reviewed"

    def _groups(self, groups: Sequence[Group]) -> list[str]:
        return [self._group(group) for group in groups if any(map(self._concerns, group.entries))]

    def _group(self, group: Group) -> str:
        lines = [group.summary]
        for side, tracked in enumerate(group.entries[:4]):
            text = tracked.entry.full_text if self._reveal else masked(tracked.entry.full_text)
            quoted = (
                self._quote(text[slice(*group.sentences[side])], 3 * _EXCERPT)
                if group.why
                else self._quote(text, _EXCERPT)
            )
            lines.append(self._below(f"{self._id(tracked)}  {quoted}"))
        return "".join(lines)

    def _upkeep(self, row: UpkeepRow, tracked: TrackedEntry) -> str:
        text = tracked.entry.text if self._reveal else masked(tracked.entry.text)
        line = f"{self._id(tracked)}  {self._quote(tracked.entry.title or text, _EXCERPT)}"
        for advice in row.advice[:_REASONS_SHOWN]:
            quote = quoted_sentence(advice, text)
            is_shown = not quote or (quote == text and not tracked.entry.title)
            line += self._below(
                self._quote(advice.why) + ("" if is_shown else f": {self._quote(quote, _EXCERPT)}")
            )
        if row.remedy:
            saving = f" (saves tokens: {row.saves.label})" if row.saves.label else ""
            line += self._below(f"`memtui tidy` with its id will {row.remedy.label}{saving}")
        return line
