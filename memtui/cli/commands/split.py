"""`memtui split`."""

from __future__ import annotations

import os
from argparse import Namespace

from memtui.actions.rearrange import notes_of
from memtui.actions.split import SplitNote
from memtui.cli.outcome import announce
from memtui.core import Core
from memtui.errors import MemtuiError
from memtui.workspace.open_store import OpenStore


def split(core: Core, arguments: Namespace) -> int:
    (name,) = arguments.ids
    source = _index_named(core, name) or core.workspace.find(name, arguments.expect)
    return announce(core, arguments, core.run(SplitNote(source, arguments.at)))


def _index_named(core: Core, name: str) -> OpenStore | None:
    """Return the store whose index has this file name or path."""
    folder, file = os.path.split(os.path.expanduser(name))
    found = [
        each
        for each in core.workspace.open_stores
        if (notes := notes_of(each.store, each.snapshot)) and notes.index_name.lower() == file.lower()
        if not folder or os.path.realpath(folder) == each.identity
    ]
    if len(found) > 1:
        paths = " and ".join(str(each.store.path) for each in found[:3])
        raise MemtuiError(f"{name} is in {len(found)} stores, such as {paths}; name one with --store PATH")
    return found[0] if found else None
