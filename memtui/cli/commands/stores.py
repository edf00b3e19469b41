"""`memtui stores`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from memtui.cli.output import emit, say, store_errors
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.review.store_facts import can_do, facts_about
from memtui.text.safe import one_line
from memtui.workspace.open_store import OpenStore


def store_document(core: Core, open_store: OpenStore) -> dict[str, Any]:
    return {
        "path": str(open_store.store.path),
        "format": open_store.store.format,
        "writable": not open_store.read_only,
        "error": masked(str(open_store.error)) if open_store.error else None,
        "owner_error": open_store.snapshot.owner_error,
        "entries": len(open_store.snapshot.entries),
        "label": open_store.store.label,
        "scope": open_store.store.scope,
        "project": str(open_store.store.project) if open_store.store.project else None,
        "project_gone": open_store.project_is_gone,
        "read_only": open_store.read_only,
        "repair": open_store.repair,
        "warnings": list(open_store.snapshot.warnings),
        "can": can_do(open_store),
        "caps": [gauge._asdict() for gauge in open_store.snapshot.gauges],
        "standing_cost": core.preview.standing_cost(open_store),
        "standing_cost_at_last_review": open_store.costs_at_last_review.get(core.text_tools.tokens.name),
    }


def stores(core: Core, arguments: Namespace) -> int:
    core.wait_for_tools(model=False)
    looked = list(dict.fromkeys(map(str, core.workspace.places.looked)))
    hidden = [str(store.path) for store in core.workspace.hidden]
    if arguments.json:
        emit(
            {
                "stores": [store_document(core, open_store) for open_store in core.workspace.open_stores],
                "looked": looked,
                "hidden": hidden,
            }
        )
        return store_errors(core)
    for open_store in core.workspace.open_stores:
        say(one_line(str(open_store.store.path)))
        for fact in facts_about(open_store, core.preview.standing_cost(open_store), core.text_tools):
            say(f"  {'! ' * fact.is_warning}{one_line(masked(fact.text))}")
        say()
    if not core.workspace.open_stores:
        say("No stores found. Name one with --store PATH, or add it to the settings.\n")
    for title, paths in (("Hidden by the settings:", hidden), ("Looked in:", looked)):
        if paths:
            say("\n  ".join((title, *map(one_line, paths))))
    return store_errors(core)
