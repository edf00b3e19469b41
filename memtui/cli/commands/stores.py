"""`memtui stores`."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say, store_errors
from memtui.cli.report_json import store_document
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.review.store_facts import facts_about
from memtui.text.safe import one_line


def stores(core: Core, arguments: Namespace) -> int:
    core.wait_for_tools(model=False)
    looked = list(dict.fromkeys(map(str, core.workspace.places.looked)))
    hidden = [str(store.path) for store in core.workspace.hidden]
    stranded = core.workspace.stranded()
    if arguments.json:
        emit(
            {
                "stores": [store_document(core, open_store) for open_store in core.workspace.open_stores],
                "looked": looked,
                "hidden": hidden,
                "stranded": [each.as_json() for each in stranded],
            }
        )
        return store_errors(core)
    for open_store in core.workspace.open_stores:
        say(one_line(str(open_store.store.path)))
        facts = facts_about(open_store, core.preview.standing_cost(open_store), core.text_tools)
        for fact in (*facts, *core.preview.readership().facts(open_store)):
            say(f"  {'! ' * fact.is_warning}{one_line(masked(fact.text))}")
        say()
    if not core.workspace.open_stores:
        say("No stores found. Name one with --store PATH, or add it to the settings.\n")
    for each in stranded:
        say(f"{one_line(str(each))}\n")
    for title, paths in (("Hidden by the settings:", hidden), ("Looked in:", looked)):
        if paths:
            say("\n  ".join((title, *map(one_line, paths))))
    return store_errors(core)
