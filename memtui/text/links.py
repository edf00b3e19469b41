"""Finds and rewrites the links of a Markdown text, leaving code alone."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

CODE = (
    r"^[ \t]{0,8}(?P<fence>```|~~~)[^`\n]*+\n(?s:.*?)(?:^[ \t]{0,8}(?P=fence)|\Z)"
    r"|`[^`\n]*+`"
)
"""A pattern for fenced and inline code. Put first in a choice, it passes over what only looks like markup."""
_MARKUP = re.compile(
    CODE + r"|\[\[(?P<name>[^\[\]\n|#]++)(?P<alias>[^\[\]\n]*+)\]\](?!\()"
    r"|(?<!\\)(?P<image>!?)\[(?P<label>(?:\\.|[^\[\]\n]|\[[^\[\]\n]{0,99}+\]){0,400}+)\]"
    r"\((?P<target>(?:[^()\n]|\([^()\n]*+\))++)\)",
    re.MULTILINE,
)


class Link(NamedTuple):
    """`[label](path#anchor)`, or `[[name]]`."""

    label: str
    name: str = ""
    path: str = ""
    anchor: str = ""
    is_image: bool = False

    @property
    def is_local(self) -> bool:
        """Whether it leads to a file by a relative path."""
        return bool(self.path) and not re.match(r"[/~]|[A-Za-z][\w+.-]*:", self.path)

    def to(self, path: str) -> str:
        """Return the link's source with another path."""
        target = re.sub(r"[ ()<>#%\"]", lambda match: f"%{ord(match[0]):02X}", path)
        return f"{'!' * self.is_image}[{self.label}]({target}{'#' * bool(self.anchor)}{self.anchor})"


def with_links(text: str, rewrite: Callable[[Link], str | None]) -> str:
    """Replace each link by what `rewrite` returns for it. None leaves it."""

    def replaced(match: re.Match[str]) -> str:
        if match["name"]:
            link = Link(match["alias"].partition("|")[2] or match["name"], name=match["name"].strip())
        elif match["target"]:
            path, _, anchor = match["target"].strip().partition(' "')[0].strip("<> ").partition("#")
            link = Link(match["label"], "", unquote(path), anchor, bool(match["image"]))
        else:
            return match[0]
        new = rewrite(link)
        return match[0] if new is None else new

    return _MARKUP.sub(replaced, text)


def anchor_of(heading: str) -> str:
    """Return the anchor that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
