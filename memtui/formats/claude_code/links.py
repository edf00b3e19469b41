"""Finds and rewrites the two kinds of link to a note: `[label](file.md)` and `[[name]]`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from memtui.disk.files import splice

INDEX = "MEMORY.md"

# Code comes first, so that what only looks like a link inside it is passed over.
_MARKUP = re.compile(
    r"^[ \t]{0,8}(?P<fence>```|~~~)[^`\n]*+\n(?s:.*?)(?:^[ \t]{0,8}(?P=fence)|\Z)"
    r"|`[^`\n]*+`"
    r"|\[\[(?P<name>[^\[\]\n|#]++)(?P<alias>[^\[\]\n]*+)\]\](?!\()"
    r"|(?<!\\)\[(?P<label>(?:\\.|[^\[\]\n]|\[[^\[\]\n]{0,99}+\]){0,400}+)\]"
    r"\((?P<target>(?:[^()\n]|\([^()\n]*+\))++)\)",
    re.MULTILINE,
)


class NoteLink(NamedTuple):
    start: int
    end: int
    label: str
    target: str
    """As written; empty for a `[[name]]`."""
    key: str
    """The file relative to the memory folder, or for a name, `name_key` of it."""


def name_key(name: str) -> str:
    return f"[[{name.strip().casefold()}]]"


def links_in(text: str, root: str, folder: str = "") -> Iterator[NoteLink]:
    """Yield the `[[name]]` links, and the links to Markdown files in `root`, of a text in `folder`."""
    if "](" not in text and "[[" not in text:
        return
    for match in _MARKUP.finditer(text):
        if match["name"]:
            label = match["alias"].partition("|")[2] or match["name"]
            yield NoteLink(*match.span(), label, "", name_key(match["name"]))
        elif match["target"] and (file := _file(match["target"], root, folder)):
            yield NoteLink(*match.span(), match["label"], match["target"], file)


@lru_cache(maxsize=8192)
def links_on_line(text: str, root: str) -> tuple[NoteLink, ...]:
    """Return the links on a line of the index. Every reading and every edit asks for those of all lines."""
    return tuple(links_in(text, root))


def file_links(text: str, root: str) -> list[NoteLink]:
    return [link for link in links_on_line(text, root) if link.target]


def _file(target: str, root: str, folder: str) -> str | None:
    address = target.strip().partition(' "')[0].partition("#")[0].strip("<> ")
    file = posixpath.normpath(posixpath.join(folder, unquote(address))).removeprefix(f"{root}/")
    outside = file.startswith(("/", "../", "~")) or ":" in file
    is_note = file.lower().endswith(".md") and file.lower() != INDEX.lower()
    return file if is_note and not outside else None


def link_to(label: str, target: str) -> str:
    escaped = re.sub(r"[\[\]\\]", r"\\\g<0>", label)
    return f"[{escaped}]({target})"


@lru_cache(maxsize=8192)
def plain_label(label: str) -> str:
    return re.sub(r"\\([\[\]\\])", r"\1", label)


@lru_cache(maxsize=8192)
def target_for(file: str) -> str:
    return re.sub(r"[\s()<>#%\"]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), file)


def without_links(text: str) -> str:
    return _MARKUP.sub(lambda match: match["label"] or match["name"] or match[0], text)


def relinked(text: str, root: str, folder: str, successors: Mapping[str, str | None]) -> str:
    """Point each link whose key is in `successors` at its new file or name. None leaves only its label."""
    cuts = []
    for link in links_in(text, root, folder):
        if link.key not in successors:
            continue
        if (successor := successors[link.key]) is None:
            new = link.label
        elif link.target:
            new = f"[{link.label}]({target_for(posixpath.relpath(f'/{successor}', f'/{folder}'))})"
        else:
            _, bar, alias = text[link.start : link.end - 2].partition("|")
            new = f"[[{successor}{bar}{alias}]]"
        cuts.append((link.start, link.end, new))
    return splice(text, cuts)
