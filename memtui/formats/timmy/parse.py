"""All of a checkout's memory as one snapshot."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from memtui.disk.database import is_row
from memtui.formats.timmy import context, notes, rows
from memtui.formats.timmy.checkout import PAGES, ROW_TYPES
from memtui.formats.timmy.pages import read_page
from memtui.model import Entry
from memtui.stores.base import Abilities, Image, Snapshot
from memtui.stores.markdown import MarkdownFile, steady_ids

ABILITIES = Abilities(
    titles=True,
    types=("hot", *ROW_TYPES, "profile", *notes.FOLDERS),
    pin="moves",
    pin_effect="a hot entry moves to the top and a row becomes a searched fact; others only memtui guards",
    ranks=True,
)


class ParsedCheckout(NamedTuple):
    """What `Snapshot.parsed` holds."""

    pages: dict[str, MarkdownFile]
    rows: list[Entry]
    context: context.TimmyPrompt


def parse(root: Path, image: Image) -> Snapshot[ParsedCheckout]:
    files = {Path(part).relative_to(root).as_posix(): image[part] for part in image if not is_row(part)}
    pages = {name: read_page(root, name, files.pop(name, None)) for name in PAGES}
    parsed = ParsedCheckout(pages, rows.read_rows(root, image), context.build(pages))
    entries = [entry for page in pages.values() for entry in page.entries]
    entries += filter(None, (notes.read_note(root, name, files[name]) for name in sorted(files)))
    entries += parsed.rows
    snapshot = Snapshot(image, steady_ids(entries), ABILITIES, parsed.context.gauges, parsed=parsed)
    if wide := [name for name, page in pages.items() if page.decoded.encoding.startswith("utf-16")]:
        snapshot.owner_error = f"{wide[0]} is UTF-16, which Timmy cannot read"
        snapshot.repair = "save it as UTF-8"
    if any(not {"id", "content", "timestamp"} <= row.raw["row"].keys() for row in parsed.rows[:1]):
        snapshot.read_only = "its table memory_entries is of an unknown Timmy version"
    return snapshot
