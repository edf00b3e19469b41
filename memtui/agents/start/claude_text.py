"""What Claude Code takes out of a Markdown file before it sends it."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from memtui.agents.imports import imports_in, may_import
from memtui.agents.start.start import BOM, Span, Start
from memtui.errors import Unreadable
from memtui.stores.markdown import MarkdownBlock, split

HIDDEN = "a comment or front matter"
_FRONT_MATTER = re.compile(r"(?s)---[ \t\r]*+\n.*?---(?:\s*\n|[ \t]*)")
_COMMENT = re.compile(r"(?s)<!--.*?-->")


class Shown(NamedTuple):
    text: str
    spans: list[Span]
    imports: list[str]


def shown(start: Start, path: Path, text: str) -> Shown:
    """Take out the front matter, and the comments in blocks that start with one, and then CRs too."""
    matter = _FRONT_MATTER.match(text)
    spans, done = [], matter.end() if matter else 0
    blocks = _blocks(start, path, text, done) if "<!--" in text or may_import(text) else []
    for block in blocks:
        if block.kind not in ("comment", "html"):
            continue
        if not text[block.start : block.tail].lstrip().startswith("<!--"):
            continue
        closed = text.rfind("-->", block.start, block.tail) + len("-->")
        comments = [Span(*found.span()) for found in _COMMENT.finditer(text, block.start, closed)]
        if (
            comments
            and not (_COMMENT.sub("", text[block.start : closed]) + text[closed : block.tail]).strip()
        ):
            rest = text[block.end :]
            comments = [Span(block.start, block.end + len(rest) - len(rest.lstrip("\r\n")))]
        for comment in comments:
            spans.append(Span(done, comment.start))
            done = comment.end
    spans.append(Span(done, len(text)))
    imports = [name for block in blocks for name in imports_in(text, block)]
    kept = "".join(text[span.start : span.end] for span in spans)
    return Shown(kept.replace("\r\n", "\n") if spans[1:] else kept, spans, imports)


def _blocks(start: Start, path: Path, text: str, body_start: int) -> list[MarkdownBlock]:
    """Split the body. Claude Code keeps a byte-order mark, which makes the first line a paragraph."""
    has_mark = not body_start and (start.data(path) or b"").startswith(BOM.encode())
    body = "x" + text[1:] if has_mark and text[:1].strip() else text[body_start:]
    try:
        return split(path, "\n" * body_start + body)
    except Unreadable as error:
        start.doubt(f"{path} {error.cause}")
        return []
