"""Makes a Markdown entry mean in another store what it meant in its own file."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from memtui.agents.store import AgentFile
from memtui.errors import Refused
from memtui.model import Add, Entry
from memtui.text.links import CODE, with_links
from memtui.text.verdicts import is_verdict
from memtui.workspace.open_store import OpenStore

_IMPORT = CODE + r"|(?<!\S)@(?P<path>(?![/~])[\w./-]*\w)(?=[.,;:]?(?:\s|$)|[)#])"
_FOR_THEIR_FOLDER = ("claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md")


def with_its_context(add: Add, entry: Entry, source: OpenStore, to: OpenStore) -> Add:
    """Return `add` with the headings and lead-in of `entry`: above it if `to` can, or else in its text."""
    from memtui.stores.markdown.document import specific_context
    from memtui.stores.markdown.outline import as_phrase

    context = specific_context(entry)
    if (reach := reach_of(source)) and reach != reach_of(to):
        context = (f"Only for {reach}", *context)
    is_prose = entry.place.kind not in ("fence", "code")
    text = _repathed(entry, source, to) if is_prose else entry.text
    if to.abilities.contexts:
        return replace(add, text=text, title=None, context=context)
    # An agent may be given a text without its title.
    is_title = to.abilities.titles and entry.title in context and not is_verdict(entry.title or "")
    title = entry.title if is_title else None
    phrase = as_phrase(words for words in context if words != title)
    joint = " " if entry.place.kind in ("item", "paragraph") else "\n\n"
    return replace(add, text=f"{phrase}{joint}{text}" if phrase else text, title=title)


def check_steps_go_together(entries: Sequence[Entry]) -> None:
    from memtui.stores.markdown.steps import step_hash

    going = {step_hash(entry) for entry in entries}
    for entry in entries:
        if entry.step and not going.issuperset((*entry.step.earlier, *entry.step.later)):
            raise Refused(f"{entry.where} is a numbered step; move it together with the rest of its list")


def reach_of(open_store: OpenStore) -> str:
    """Name the files that an instruction file is loaded for. Empty if that is all of them."""
    if globs := _globs(open_store):
        return f"files that match {', '.join(globs)}"
    path, project = open_store.store.path, open_store.project
    if project and path.is_relative_to(project) and path.name.lower() in _FOR_THEIR_FOLDER:
        folders = takewhile(lambda name: not name.startswith("."), path.parent.relative_to(project).parts)
        if folder := "/".join(folders):
            return f"files in {folder}/"
    return ""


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


def _follows_imports(open_store: OpenStore) -> bool:
    return isinstance(open_store.store, AgentFile) and open_store.store.rule.import_hops > 0


def _repathed(entry: Entry, source: OpenStore, to: OpenStore) -> str:
    """Return its text with relative imports and links that lead to the same files from the new place."""
    old = os.path.dirname(entry.file)
    new = str(to.store.path if to.store.path.is_dir() else to.store.path.parent)

    def moved(path: str) -> str:
        return os.path.relpath(os.path.join(old, path), new) + "/" * path.endswith("/")

    def imported(found: re.Match[str]) -> str:
        path = found["path"]
        if not path or not (os.path.splitext(path)[1] or os.path.isfile(os.path.join(old, path))):
            return found[0]
        if _follows_imports(source) and not _follows_imports(to):
            raise Refused(f"{entry.where} imports a file, which {to.store.label} cannot do")
        return f"@{moved(path)}" if to.abilities.contexts and old != new else found[0]

    text = re.sub(_IMPORT, imported, entry.text, flags=re.MULTILINE)
    if old == new or not to.abilities.contexts:
        return text
    return with_links(text, lambda link: link.to(moved(link.path)) if link.is_local else None)
