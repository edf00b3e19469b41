"""`memtui stores`."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say, store_errors
from memtui.cli.report_json import store_document
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.review.store_facts import Fact, facts_about
from memtui.text.safe import one_line
from memtui.workspace.open_store import OpenStore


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
    (_describe if arguments.verbose else _list)(core)
    if not core.workspace.open_stores:
        say("No stores found. Name one with --store PATH, or add it to the settings.\n")
    for each in stranded:
        say(f"{one_line(str(each))}\n")
    for title, paths in (("Hidden by the settings:", hidden), ("Looked in:", looked * arguments.verbose)):
        if paths:
            say("\n  ".join((title, *map(one_line, paths))))
    if not arguments.verbose:
        say("`memtui stores --verbose` adds each store's limits, and where memtui looked.")
    return store_errors(core)


def _list(core: Core) -> None:
    """A line for each store, under the agents that read it, and only the facts that need attention."""
    readership = core.preview.readership()
    by_readers: dict[str, list[tuple[OpenStore, list[Fact]]]] = {}
    for open_store in core.workspace.open_stores:
        read_by, *lone_rules = readership.facts(open_store)
        by_readers.setdefault(read_by.text, []).append((open_store, lone_rules))
    about = "" if core.text_tools.exact_tokens else "~"
    for readers, rows in by_readers.items():
        say(f"entries  tokens  {readers}")
        for open_store, lone_rules in rows:
            cost = core.preview.standing_cost(open_store)
            tokens = f"{about}{cost:,}" if cost else "-"
            say(f"{len(open_store.snapshot.entries):>7,} {tokens:>7}  {one_line(str(open_store.store.path))}")
            warnings = (fact for fact in facts_about(open_store, cost, core.text_tools) if fact.is_warning)
            for fact in (*warnings, *lone_rules):
                say(f"{'':17}{_worded(fact)}")
        say()
    if by_readers:
        say("Tokens are what a store puts into every run.")


def _describe(core: Core) -> None:
    for open_store in core.workspace.open_stores:
        say(one_line(str(open_store.store.path)))
        facts = facts_about(open_store, core.preview.standing_cost(open_store), core.text_tools)
        for fact in (*facts, *core.preview.readership().facts(open_store)):
            say(f"  {_worded(fact)}")
        say()


def _worded(fact: Fact) -> str:
    return f"{'! ' * fact.is_warning}{one_line(masked(fact.text))}"
