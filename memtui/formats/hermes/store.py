"""One of Hermes' two memory files as a store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Self

from memtui.disk import limits, locks
from memtui.disk.files import decode
from memtui.errors import Refused, Unreadable
from memtui.formats.hermes import locations, prompt_filter, segments
from memtui.formats.hermes.settings import MEMORY, USER, HermesFile, HermesSettings, read_settings
from memtui.model import Add, Advice, Edit, Entry
from memtui.stores.base import Abilities, Duplicate, Gauge, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools
from memtui.text.plural import counted

_RULE = "═" * 46
_REFUSES = "so Hermes refuses to replace or remove any entry"


class ParsedSegments(NamedTuple):
    layout: segments.SegmentedFile
    blocks: list[prompt_filter.FilterMatch | None]


class Hermes(Store[ParsedSegments]):
    ledger_id = "Hermes"
    format = "hermes"
    owner = "Hermes"
    owner_writes_in_place = False
    owner_locks = True

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        users = list(locations.known_files(places))
        own = [path for path in locations.files_in(places, places.project / ".hermes") if path not in users]
        stores = [cls(path, "project", places.project, places.project) for path in own]
        return [*(cls(path, "user") for path in users), *stores]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        return [cls(file, "user") for file in locations.files_meant_by(path)]

    @property
    def label(self) -> str:
        home = self.path.parent.parent
        profile = f"{home.name}, " if home.parent.name == "profiles" else ""
        place = "project, " if self.scope == "project" and self.boundary else ""
        return f"hermes ({place}{profile}{self.path.name})"

    @property
    def _kind(self) -> HermesFile:
        return USER if self.path.name.lower().startswith("user") else MEMORY

    @property
    def _config(self) -> Path | None:
        return self.path.parent.parent / "config.yaml" if self.path.parent.name == locations.FOLDER else None

    def _settings(self) -> HermesSettings:
        """Read config.yaml. It can hold API keys, so it stays out of the image, which the journal copies."""
        return read_settings(self._config, self._kind)

    def watched(self) -> Iterable[Path]:
        return (self.path, self._config) if self._config else (self.path,)

    def lock(self) -> AbstractContextManager[object]:
        return locks.flock(locations.lock_of(self.path))

    def parse(self, image: Image) -> Snapshot[ParsedSegments]:
        source = decode(self.path, image.get(str(self.path), b""))
        if source.text.count(segments.MARK) > limits.ENTRIES:
            raise Unreadable(self.path, f"has more than the limit of {limits.ENTRIES:,} entries")
        layout, settings = segments.split(source), self._settings()
        blocks = [prompt_filter.match_at_load(text) for text in layout.texts]
        # To Hermes a byte-order mark is an invisible character in the first entry.
        if source.bom and blocks and (marked := prompt_filter.match_in(f"\ufeff{layout.texts[0]}")):
            blocks[0] = marked._replace(start=0, end=0)
        parsed = ParsedSegments(layout, blocks)
        gauge = Gauge(
            segments.used(layout.texts), settings.limit, "characters", "the agent's additions are refused"
        )
        snapshot = Snapshot(image, list(self._entries(parsed, settings)), Abilities(), [gauge], parsed=parsed)
        faults = list(_faults(layout))
        snapshot.warnings = [*faults, *_other_warnings(layout, settings, self._kind)]
        if blocked := [entry.where for entry, block in zip(snapshot.entries, blocks, strict=True) if block]:
            count = counted(len(blocked), "entry", "entries")
            snapshot.withheld = f"Hermes' filter keeps {count} from the agent, starting at {blocked[0]}"
        if source.encoding != "utf-8":
            snapshot.owner_error = "the file is saved as UTF-16, and Hermes reads only UTF-8"
        if faults or snapshot.owner_error:
            snapshot.repair = f"save it as plain UTF-8, with one bare {segments.MARK} line between entries"
        return snapshot

    def _entries(self, parsed: ParsedSegments, settings: HermesSettings) -> Iterator[Entry]:
        line, after = 1, ""
        seen: set[str] = set()
        for position, (piece, block) in enumerate(zip(parsed.layout.pieces, parsed.blocks, strict=True)):
            line += segments.with_line_feeds(piece.gap).count("\n")
            own = segments.landmark(piece.text)
            yield Entry(
                piece.text,
                where=f"{self.path.name}:{line}",
                line=line,
                advice=tuple(_advice(piece.text, block, piece.text in seen, settings)),
                raw={"text": piece.text, "position": position, "after": after, "hash": own, "at": position},
                place=position,
            )
            line += piece.text.count("\n")
            after = own
            seen.add(piece.text)

    def apply(self, snapshot: Snapshot[ParsedSegments], edits: Sequence[Edit], now: float) -> Image:
        for edit in edits:
            if isinstance(edit, Add) and edit.owner_rules:
                _check_as_hermes_would(snapshot, segments.checked(edit.text))
        before = snapshot.parsed.layout
        after = segments.edited(before, edits)
        used, limit = segments.used(after.texts), self._settings().limit
        if used > max(limit, segments.used(before.texts)):
            raise Refused(
                f"not saved: {self.path.name} would hold {used:,} characters, and Hermes' cap is {limit:,}; "
                "shorten or delete something first"
            )
        return {str(self.path): before.source.encode(segments.joined(before, after))}

    def serve(self, snapshot: Snapshot[ParsedSegments], request: Request, tools: Tools) -> Served:
        settings = self._settings()
        if snapshot.owner_error or not settings.enabled:
            why = "the file does not load" if snapshot.owner_error else "switched off in config.yaml"
            return Served(
                left_out=[LeftOut(entry, why) for entry in snapshot.entries], remark=snapshot.owner_error
            )
        hits, left_out, shown = [], [], []
        seen: set[str] = set()
        for entry, block in zip(snapshot.entries, snapshot.parsed.blocks, strict=True):
            if entry.text in seen:
                left_out.append(LeftOut(entry, "repeats an earlier entry"))
            elif block:
                left_out.append(LeftOut(entry, "withheld by its filter"))
                shown.append(prompt_filter.notice(self._kind.file_name, block))
            else:
                hits.append(Hit(entry, entry.text, tools.count(entry.text)))
                shown.append(entry.text)
            seen.add(entry.text)
        text = _prompt_block(self._kind, shown, settings.limit)
        doubt = settings.doubt
        if snapshot.parsed.layout.source.bom:
            doubt = "Hermes takes the byte-order mark for text, which can shift what it blocks"
        if self.scope == "project" and self.boundary:
            doubt = "Hermes loads a project's own files only if HERMES_HOME names their folder"
        remark = "loaded whole, once, as a session starts"
        return Served(hits, left_out, text, tools.count(text), inexact=doubt, remark=remark)

    def caveat(self, entry: Entry | None) -> str | None:
        return "Hermes reads this as a session starts, so running sessions keep the old text."

    def repair(self, image: Image) -> Image:
        snapshot = self.parse(image)
        if not snapshot.repair:
            return super().repair(image)
        return {str(self.path): segments.normalised(snapshot.parsed.layout).encode()}

    def erase_traces(self) -> list[str]:
        return [
            f"{copy} is Hermes' own, and may still hold the text" for copy in locations.copies_of(self.path)
        ]


def _prompt_block(kind: HermesFile, texts: Sequence[str], limit: int) -> str:
    if not texts:
        return ""
    body = segments.SEPARATOR.join(texts)
    percent = min(100, int(len(body) / limit * 100))
    return "\n".join((_RULE, f"{kind.heading} [{percent}% — {len(body):,}/{limit:,} chars]", _RULE, body))


def _check_as_hermes_would(snapshot: Snapshot[ParsedSegments], text: str) -> None:
    if block := prompt_filter.match_in(text):
        raise Refused(
            f"not saved: Hermes' filter refuses text of this kind ({', '.join(block.names)}); reword it"
        )
    for entry in snapshot.entries:
        if entry.text == text:
            raise Duplicate(entry)


def _advice(
    text: str, block: prompt_filter.FilterMatch | None, repeat: bool, settings: HermesSettings
) -> Iterator[Advice]:
    if block:
        why = f"Hermes' filter puts a notice in its place ({', '.join(block.names)})"
        yield Advice("withheld", why, block.start, block.end)
    if text.startswith(prompt_filter.NOTICE):
        why = "it poses as Hermes' own notice, so it reaches the agent unchecked"
        yield Advice("odd", why, 0, len(prompt_filter.NOTICE))
    if segments.has_stray_mark(text):
        yield Advice("odd", f"it holds a {segments.MARK} line that Hermes does not take for a separator")
    if len(text) > settings.limit:
        yield Advice("odd", f"it is longer than the whole limit, {_REFUSES}")
    if repeat:
        yield Advice("info", "it repeats an earlier entry; Hermes loads one, and its next write drops this")


def _faults(layout: segments.SegmentedFile) -> Iterator[str]:
    """What `repair` mends."""
    if any(map(segments.has_stray_mark, layout.texts)):
        yield (
            f"a {segments.MARK} line is not a clean separator, so Hermes takes the notes round it for one, "
            "and removing or replacing one of them loses them all"
        )
    if not segments.survives_round_trip(layout):
        yield f"there is blank space round a {segments.MARK} line, or one too many, {_REFUSES}"
    if layout.source.bom and layout.source.encoding == "utf-8":
        yield "the file starts with a byte-order mark, so Hermes blocks the first entry"


def _other_warnings(
    layout: segments.SegmentedFile, settings: HermesSettings, kind: HermesFile
) -> Iterator[str]:
    if any(len(text) > settings.limit for text in layout.texts):
        yield f"one entry is longer than the whole limit, {_REFUSES}; shorten it"
    if not settings.enabled:
        yield f"{kind.enabled_key} is off in config.yaml, so Hermes does not load this file"
    if settings.doubt:
        yield settings.doubt
