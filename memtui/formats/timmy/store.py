"""The Timmy store. Imports are late, for start-up time."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from memtui.disk.files import decode, walk
from memtui.disk.spellings import replace_in_bytes
from memtui.errors import Refused
from memtui.formats.timmy import checkout
from memtui.formats.timmy.checkout import DATABASE, NOTES_INDEX, PAGES, ROW_TYPES
from memtui.model import Edit, Entry
from memtui.stores.base import Embed, Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

if TYPE_CHECKING:
    from memtui.formats.timmy.parse import ParsedCheckout


class Timmy(Store["ParsedCheckout"]):
    """A Timmy checkout's memory. `path` is the checkout."""

    ledger_id = "Timmy"
    format = "timmy"
    owner = "Timmy"

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        return [
            cls(folder, "project", places.project, places.project)
            for folder in dict.fromkeys((places.project, places.cwd))
            if places.look(folder / checkout.HOT) or places.look(folder / checkout.SOURCE)
            if checkout.is_checkout(folder)
        ]

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        folder = checkout.checkout_meant_by(path)
        return [cls(folder, "project", folder)] if folder else []

    @property
    def label(self) -> str:
        return f"timmy ({self.path.name})"

    def files(self) -> Iterable[Path]:
        vault = self.path / "memory"
        notes = walk(vault, ".md") if self.may_follow(vault) else ()
        return list(dict.fromkeys((*(self.path / name for name in PAGES), *notes)))

    def watched(self) -> Iterable[Path]:
        from memtui.formats.timmy import rows

        return (*self.files(), *rows.table(self.path).watched())

    def read(self) -> Image:
        from memtui.formats.timmy import rows

        image = super().read()
        return image | rows.table(self.path).read() if self.may_follow(self.path / DATABASE) else image

    def parse(self, image: Image) -> Snapshot[ParsedCheckout]:
        from memtui.formats.timmy import parse

        return parse.parse(self.path, image)

    def apply(self, snapshot: Snapshot[ParsedCheckout], edits: Sequence[Edit], now: float) -> Image:
        from memtui.disk.database import file_of
        from memtui.formats.timmy import edit

        image = edit.apply(self.path, snapshot, edits, now)
        for file in {file_of(part) for part in image.keys() - snapshot.image.keys()}:
            if not self.may_follow(Path(file)):
                raise Refused(f"{file} is a link out of the project; pass --store {self.path} to write there")
        return image

    def with_vectors(
        self, before: Image, after: Image, embed: Embed, erasing: bool
    ) -> tuple[Image, list[str]]:
        from memtui.formats.timmy import vectors

        return vectors.with_vectors(self.path, before, after, embed, erasing)

    def serve(self, snapshot: Snapshot[ParsedCheckout], request: Request, tools: Tools) -> Served:
        from memtui.formats.timmy import context, search

        if request.query.strip() and not request.boot:
            return search.serve(snapshot.parsed.rows, request, tools)
        if snapshot.owner_error:
            return Served(remark=snapshot.owner_error)
        return context.serve(snapshot.parsed.context, tools)

    def caveat(self, entry: Entry | None) -> str | None:
        restart = "a running Timmy sees Markdown edits only after a restart"
        if entry is None:
            return restart
        if entry.type in ROW_TYPES or "row" in (entry.raw or ()):
            return None
        reasons = [advice.why for advice in entry.advice if advice.kind == "overwritten"]
        if entry.text.startswith("**Name:**"):
            reasons.append("the name is in both MEMORY.md and the user profile")
        return "; ".join((*reasons, restart)) if entry.type in PAGES.values() else None

    def repair(self, image: Image) -> Image:
        mended = dict(image)
        for part in (str(self.path / name) for name in PAGES):
            if image.get(part, b"").startswith((b"\xff\xfe", b"\xfe\xff")):
                mended[part] = decode(part, image[part]).text.encode()
        return mended

    def scrub(self, snapshot: Snapshot[ParsedCheckout], replacements: Mapping[str, str]) -> Image:
        from memtui.disk.database import is_row
        from memtui.formats.timmy import rows

        files = {part: data for part, data in snapshot.image.items() if not is_row(part)}
        clean = {part: replace_in_bytes(data, replacements) for part, data in files.items()}
        return clean | rows.scrubbed(self.path, snapshot.image, replacements)

    def erase_traces(self) -> list[str]:
        from memtui.formats.timmy import rows

        left = rows.table(self.path).erase_traces() if self.may_follow(self.path / DATABASE) else []
        if os.path.lexists(self.path / NOTES_INDEX):
            left.append(f"{self.path / NOTES_INDEX}: Timmy's search index of the notes, which you can delete")
        return left
