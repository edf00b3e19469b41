"""An imported file of data or code. It is one entry, and is only ever written back as it was."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from memtui.disk.files import Decoded
from memtui.errors import Refused
from memtui.model import Edit, Entry, Restore
from memtui.stores.markdown import MarkdownBlock, MarkdownFile
from memtui.stores.markdown.lines import with_lf


def whole_document(path: Path, data: bytes | None) -> MarkdownFile:
    return MarkdownFile(path, data, adjust=_one_block, describe=_entry)


def _one_block(text: str, _: list[MarkdownBlock]) -> list[MarkdownBlock]:
    return [MarkdownBlock("code", 0, len(text), 1, 0, len(text))] if text.strip() else []


def _entry(file: MarkdownFile, block: MarkdownBlock, _: Entry) -> Entry:
    return Entry(
        with_lf(file.text).rstrip("\n"),
        id=file.name,
        where=f"{file.name}:1",
        file=str(file.path),
        line=1,
        raw={
            "marker": "",
            "whole": file.text,
            "bom": file.decoded.bom.hex(),
            "encoding": file.decoded.encoding,
        },
        place=block,
    )


def restored(file: MarkdownFile, edits: Sequence[Edit]) -> bytes:
    """Return the file after a revert. Any other edit is refused."""
    whole = file.decoded
    for edit in edits:
        if not isinstance(edit, Restore) or "whole" not in edit.old.raw or (file.entries and not edit.over):
            raise Refused(
                f"{file.path} is imported data or code, which memtui only approves or reverts to an "
                "approved version. Change it in your editor, or delete the line that imports it"
            )
        whole = Decoded(edit.old.raw["whole"], bytes.fromhex(edit.old.raw["bom"]), edit.old.raw["encoding"])
    return whole.encode(whole.text)
