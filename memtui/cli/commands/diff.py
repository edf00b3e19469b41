"""`memtui diff`."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from memtui.cli.output import emit, page, say, store_errors
from memtui.cli.unified_diff import LineCounts, UnifiedDiff, wants_colour
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.review.file_diff import FileDiff, FileStatus
from memtui.review.files import file_diffs


def diff(core: Core, arguments: Namespace) -> int:
    by_path: dict[str, list[FileDiff]] = {}
    for file in file_diffs(core.queues(), arguments.paths):
        by_path.setdefault(file.path, []).append(file if arguments.reveal else file.shown_through(masked))
    files = list(by_path.values())
    if arguments.json:
        emit({"files": [_document(core, parts, arguments.stat) for parts in files]})
    elif files:
        printer = UnifiedDiff(wants_colour())
        page(_stat(printer, files) if arguments.stat else _patch(core, printer, files))
    elif sys.stdout.isatty():
        say("No changes in the open stores.")
    return store_errors(core)


def _status(core: Core, parts: Sequence[FileDiff]) -> FileStatus:
    """`parts` are one file's diff, or those of its entries."""
    first = parts[0]
    if first.whole_file:
        return first.status
    if core.workspace.open_store(first.store).never_reviewed:
        return "new"
    return "changed" if os.path.exists(first.path) else "removed"


def _document(core: Core, parts: Sequence[FileDiff], stat: bool) -> dict[str, Any]:
    first = parts[0]
    store = core.workspace.open_store(first.store).store
    hunks = [
        {
            "line": hunk.new_start + 1
            if part.whole_file
            else max(hunk.entries[0].entry.line, 1) + hunk.new_start,
            "heading": hunk.heading,
            "removed": list(hunk.removed),
            "added": list(hunk.added),
            "ids": [tracked.id for tracked in hunk.entries],
        }
        for part in parts
        for hunk in part.hunks
    ]
    return {
        "project": str(store.project) if store.project else None,
        "store": str(store.path),
        "path": first.path,
        "status": _status(core, parts),
        **({"from": first.old_path} if first.old_path else {}),
        "added": sum(part.added for part in parts),
        "removed": sum(part.removed for part in parts),
        **({} if stat else {"hunks": hunks}),
    }


def _short(path: str) -> str:
    """Return a path from the working folder, or else from the home folder."""
    for folder, lead in ((Path.cwd(), ""), (Path.home(), "~/")):
        if path.startswith(f"{folder}/"):
            return lead + path.removeprefix(f"{folder}/")
    return path


def _patch(core: Core, printer: UnifiedDiff, files: Sequence[Sequence[FileDiff]]) -> Iterator[str]:
    for parts in files:
        first, status = parts[0], _status(core, parts)
        old = None if status == "new" else _short(first.old_path or first.path)
        yield from printer.header(old, None if status == "removed" else _short(first.path))
        for part in parts:
            yield from printer.hunks(part)


def _stat(printer: UnifiedDiff, files: Sequence[Sequence[FileDiff]]) -> Iterator[str]:
    def counts(parts: Sequence[FileDiff]) -> LineCounts:
        folder, name = os.path.split(_short(parts[0].path))
        if old := parts[0].old_path:
            name = f"{os.path.relpath(old, os.path.dirname(parts[0].path))} => {name}"
        added, removed = sum(part.added for part in parts), sum(part.removed for part in parts)
        return LineCounts(folder, name, added, removed)

    return printer.stat([counts(parts) for parts in files])
