"""`memtui repair` and `memtui restore`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.repair import Rebuild, Repair
from memtui.cli.outcome import announce
from memtui.core import Core
from memtui.errors import MemtuiError
from memtui.workspace.open_store import OpenStore


def repair(core: Core, arguments: Namespace) -> int:
    open_store = _one(
        [open_store for open_store in core.workspace.open_stores if open_store.repair],
        "memtui has no repair to offer",
    )
    return announce(core, arguments, core.run(Repair(open_store)))


def restore(core: Core, arguments: Namespace) -> int:
    hurt = [
        open_store
        for open_store in core.workspace.open_stores
        if open_store.error or any(tracked.is_lost for tracked in open_store.entries)
    ]
    return announce(
        core, arguments, core.run(Rebuild(_one(hurt, "no open store is damaged or lacks an approved entry")))
    )


def _one(open_stores: list[OpenStore], if_none: str) -> OpenStore:
    if len(open_stores) > 1:
        raise MemtuiError(
            f"name one with --store: {', '.join(str(open_store.store.path) for open_store in open_stores)}"
        )
    if not open_stores:
        raise MemtuiError(if_none)
    return open_stores[0]
