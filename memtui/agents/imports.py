"""The `@path` imports of CLAUDE.md and GEMINI.md."""

from __future__ import annotations

import re
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import decode, read_file
from memtui.errors import Unreadable
from memtui.formats.instruction_files import is_text
from memtui.model import Advice
from memtui.stores.markdown import MarkdownBlock, split
from memtui.stores.shapes.loaded_file import LoadedFile

_FENCE = r"(?ms)^[ \t>]*+(```|~~~).*?(?:^[ \t>]*+\1|\Z)"
_SPAN_OR_COMMENT = r"(?s)``[^`\n]*+``|`[^`\n]*+`|<!--.{0,2000}?-->"
_MARKUP = r"(?m)^[ \t]*+>++|\[(?=@[^\]\n]{0,999}+\]\()|\](?=\()"
_EMPHASIS = r"(?<!\S)([*_]{1,3})(?=[^\s*_])([^\n]{1,999}?)\1(?!\w)"
_STOP = r"(?i)(?<=\.md)[.,;:!?)]++\Z"
_IMPORT = r"(?<!\S)@((?:\\ |\S)++)"
_NAME_CHARS = 1024


def may_import(text: str) -> bool:
    """A quick test that spares most files the parser: an address or `name@version` is no import."""
    return re.search(r"@(?<![A-Za-z0-9]@)", text) is not None


def imports_in(text: str, block: MarkdownBlock) -> list[str]:
    """Return the paths that a block imports, as written. Some are not files, such as @alice."""
    source = text[block.body : block.tail]
    if "@" not in source or block.kind in ("fence", "code", "comment", "front matter"):
        return []
    if block.kind == "html" and not source.lstrip().startswith("<!--"):
        return []
    source = re.sub(_FENCE, " ", source)
    prose = re.sub(_EMPHASIS, r" \2 ", re.sub(_SPAN_OR_COMMENT, " ", source))
    written = re.findall(_IMPORT, re.sub(_MARKUP, " ", prose))
    if block.kind == "item":  # Claude Code also searches a list item as it is written.
        written = [name for name in re.findall(_IMPORT, source) if not set(name) & set("`]*")] + written
    names = (re.sub(_STOP, "", name.partition("#")[0]).replace("\\ ", " ") for name in written)
    return [name for name in dict.fromkeys(names) if 0 < len(name) < _NAME_CHARS]


def imported_by(path: Path) -> list[str]:
    """Return the paths that a file imports, as written; none if it cannot be read."""
    try:
        text = decode(path, read_file(path, limits.TEXT_BYTES) or b"").text
        blocks = split(path, text) if may_import(text) else []
    except Unreadable:
        return []
    return [name for block in blocks for name in imports_in(text, block)]


def advise_of_imports(file: LoadedFile) -> None:
    """Add advice to each entry that imports a file, since the imported text is not part of the entry."""
    for entry in file.document.entries:
        names = imports_in(file.document.text, entry.place)
        if files := [name for name in names if Path(name).suffix or name.startswith((".", "~", "/"))]:
            entry.advice += (Advice("info", f"imports {first_few(files)}, whose text is not in this entry"),)
            file.remark = file.remark or "imported files are stores of their own"
            if entry not in file.losses and not all(map(_is_opened_as_store, files)):
                file.inexact = "it imports files that memtui may not list"


def _is_opened_as_store(name: str) -> bool:
    return is_text(Path(name)) and not name.startswith(("~", "/", ".."))


def first_few(names: list[str]) -> str:
    """Join the first three paths or patterns for a message."""
    return ", ".join(name[:60] for name in names[:3]) + (" and more" if names[3:] else "")
