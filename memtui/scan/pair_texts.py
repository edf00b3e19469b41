"""Turns the open entries into the texts that are compared, project by project."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.detectors.pairs import PairText
from memtui.model import Entry
from memtui.scan.entries import comparable
from memtui.scan.findings import TextKey
from memtui.stores.base import Store
from memtui.workspace.open_store import OpenStore

Texts = dict[PairText, list[TextKey]]
"""Each distinct text, with the places that hold it."""


def key_of(store: str, entry: Entry) -> TextKey:
    """A lead-in is left out of the text, since the context has it."""
    return TextKey(store, entry.text if entry.lead_in else entry.full_text, entry.context)


def project_of(store: Store) -> Path | None:
    """Return None for a store that serves every project, or whose project is not known."""
    return None if store.scope == "user" else store.project


def texts_by_project(open_stores: Sequence[OpenStore]) -> dict[Path | None, Texts]:
    projects: dict[Path | None, Texts] = {None: {}}
    for open_store in open_stores:
        texts = projects.setdefault(project_of(open_store.store), {})
        for key, text in dict(_texts_of(open_store)).items():
            texts.setdefault(text, []).append(key)
    return projects


def _texts_of(open_store: OpenStore) -> Iterator[tuple[TextKey, PairText]]:
    store, entries = open_store.store, open_store.snapshot.entries
    in_file = Counter(entry.file for entry in entries if entry.line)
    folder, path = _folder_of(store), str(store.path)
    for entry in filter(comparable, entries):
        key = key_of(open_store.identity, entry)
        text = PairText(key.text)
        is_item = entry.line and (in_file[entry.file] > 1 or entry.file == path)
        if is_item and (folder or entry.context or not text.is_short):
            text = PairText(key.text, (*folder, *entry.context), "", entry.file)
        elif not text.is_short:
            text = PairText(key.text, (), f"{entry.title or ''} {entry.description}")
        yield key, text


def _folder_of(store: Store) -> tuple[str, ...]:
    """The folder of a file such as web/CLAUDE.md governs its items as a heading does."""
    if not store.project or not store.path.parent.is_relative_to(store.project):
        return ()
    parts = store.path.parent.relative_to(store.project).parts
    return ("/".join(parts),) if parts and not parts[0].startswith(".") else ()
