"""Makes a Markdown entry mean in another store what it meant in its own file."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from memtui.errors import Refused
from memtui.model import Add, Entry
from memtui.workspace.open_store import OpenStore

# Code comes first, so that what only looks like a path inside it is passed over.
_RELATIVE_PATH = (
    r"`[^`\n]*+`|(?:(?<!\S)(?P<sign>@)|\]\()(?P<path>(?![/~])[\w./-]+\.[A-Za-z]\w*)(?=[.,;:]?(?:\s|$)|[)#])"
)


def with_its_context(add: Add, entry: Entry, source: OpenStore, to: OpenStore) -> Add:
    """Return `add` with the headings and lead-in of `entry`: above it if `to` can, or else in its text."""
    from memtui.stores.markdown.document import specific_context
    from memtui.stores.markdown.outline import as_phrase

    context = specific_context(entry)
    if (globs := _globs(source)) and globs != _globs(to):
        context = (f"Only for files that match {', '.join(globs)}", *context)
    if to.abilities.contexts:
        text = entry.text if entry.place.kind == "fence" else _repathed(entry, to)
        return replace(add, text=text, title=None, context=context)
    if entry.place.kind != "fence" and any(
        found["sign"] for found in re.finditer(_RELATIVE_PATH, entry.text)
    ):
        raise Refused(f"{entry.where} imports a file, which {to.store.label} cannot do")
    title = entry.title if to.abilities.titles and entry.title in context else None
    phrase = as_phrase(words for words in context if words != title)
    joint = " " if entry.place.kind in ("item", "paragraph") else "\n\n"
    return replace(add, text=f"{phrase}{joint}{entry.text}" if phrase else entry.text, title=title)


def _globs(open_store: OpenStore) -> list[str]:
    """Return the patterns of the files that a rules file is only loaded for."""
    from memtui.stores.markdown import front_matter

    first = open_store.snapshot.entries[:1]
    keys = front_matter.read(first[0].text) if first and first[0].line else {}
    return (
        []
        if keys.get("alwaysApply") == "true"
        else front_matter.items(keys.get("paths") or keys.get("globs", ""))
    )


def _repathed(entry: Entry, to: OpenStore) -> str:
    """Return its text with relative imports and links that lead to the same files from the new place."""
    old = os.path.dirname(entry.file)
    new = to.store.path if to.store.path.is_dir() else to.store.path.parent

    def moved(found: re.Match[str]) -> str:
        if not found["path"] or old == str(new):
            return found[0]
        path = os.path.relpath(os.path.join(old, found["path"]), new)
        return found[0].removesuffix(found["path"]) + path

    return re.sub(_RELATIVE_PATH, moved, entry.text)
