"""What there is to say about a store, for `memtui stores` and the app alike."""

from __future__ import annotations

from typing import NamedTuple

from memtui.embeddings.text_tools import TextTools
from memtui.review.troubles import fill, store_troubles
from memtui.stores.base import Gauge
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

NEARLY_FULL = 0.9


class Fact(NamedTuple):
    text: str
    is_warning: bool = False
    gauge: Gauge | None = None


def can_do(open_store: OpenStore) -> list[str]:
    abilities = open_store.abilities
    able = {
        "review": not open_store.error,
        "edit": not open_store.read_only,
        "titles": abilities.titles,
        "types": bool(abilities.types),
        "native pin": abilities.pin == "native",
        "pin by moving": abilities.pin == "moves",
        "native supersede": abilities.supersede,
        "ranked recall": abilities.ranks,
        "decay": abilities.decays,
    }
    return [name for name, can in able.items() if can]


def troubles_of(open_store: OpenStore) -> list[str]:
    """What a person must hear without asking."""
    if error := open_store.error:
        line = f", line {error.line}" if error.line else ""
        return [f"cannot be read ({error.path.name}{line}): {error.cause}"]
    return [
        *(trouble.why for trouble in store_troubles(open_store)),
        *([f"its project is gone: {open_store.store.project}"] if open_store.project_is_gone else []),
    ]


def cost_change(cost: int, then: int | None) -> str:
    return "" if then is None or then == cost else f"{cost - then:+,}"


def facts_about(open_store: OpenStore, cost: int, text_tools: TextTools) -> list[Fact]:
    """`cost` is the tokens that the store puts into every run."""
    store, snapshot = open_store.store, open_store.snapshot
    facts = [
        Fact(f"{store.format}, {store.scope} scope, {counted(len(snapshot.entries), 'entry', 'entries')}")
    ]
    for trouble in dict.fromkeys((*troubles_of(open_store), *snapshot.warnings)):
        facts.append(
            Fact(trouble, True, next((each for each in snapshot.gauges if fill(each) in trouble), None))
        )
    if open_store.repair:
        facts.append(Fact(f"a repair is on offer: {open_store.repair}", True))
    if open_store.error:
        return facts
    if open_store.read_only:
        facts.append(Fact(f"read-only: {open_store.read_only}", True))
    told = [fact.gauge for fact in facts]
    for gauge in (each for each in snapshot.gauges if each not in told):
        tight = gauge.used >= NEARLY_FULL * gauge.limit
        facts.append(Fact(fill(gauge) + f"; when full, {gauge.when_full}" * tight, tight, gauge))
    change = cost_change(cost, open_store.costs_at_last_review.get(text_tools.tokens.name))
    about = "" if text_tools.exact_tokens else "~"
    facts.append(
        Fact(f"{about}{cost:,} tokens in every run" + f" ({change} since the last review)" * bool(change))
    )
    return [*facts, Fact(f"can: {', '.join(can_do(open_store))}")]
