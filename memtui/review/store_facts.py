"""What there is to say about a store, for `memtui stores` and the app alike."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from memtui.stores.base import Gauge
from memtui.text.plural import counted
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    from memtui.core import Desk

NEARLY_FULL = 0.9


class Fact(NamedTuple):
    text: str
    is_warning: bool = False
    gauge: Gauge | None = None


def can_do(shelf: Shelf) -> list[str]:
    abilities = shelf.abilities
    able = {
        "review": not shelf.error,
        "edit": not shelf.read_only,
        "titles": abilities.titles,
        "types": bool(abilities.types),
        "native pin": abilities.pin == "native",
        "pin by moving": abilities.pin == "moves",
        "native supersede": abilities.supersede,
        "ranked recall": abilities.ranks,
        "decay": abilities.decays,
    }
    return [name for name, can in able.items() if can]


def troubles_of(shelf: Shelf) -> list[str]:
    """What a person must hear without asking."""
    if error := shelf.error:
        line = f", line {error.line}" if error.line else ""
        return [f"cannot be read ({error.path.name}{line}): {error.cause}"]
    fault = shelf.snapshot.owner_error
    return [
        *([f"the agent cannot load it, so it has no memory: {fault}"] if fault else []),
        *(
            f"full ({_fill(gauge)}): {gauge.when_full}"
            for gauge in shelf.snapshot.gauges
            if gauge.used >= gauge.limit
        ),
        *([f"its project is gone: {shelf.store.project}"] if shelf.project_is_gone else []),
    ]


def _fill(gauge: Gauge) -> str:
    return f"{gauge.used:,} of {gauge.limit:,} {gauge.unit}"


def cost_change(cost: int, then: int | None) -> str:
    return "" if then is None or then == cost else f"{cost - then:+,}"


def facts_about(desk: Desk, shelf: Shelf) -> list[Fact]:
    store, snapshot = shelf.store, shelf.snapshot
    facts = [
        Fact(f"{store.format}, {store.scope} scope, {counted(len(snapshot.entries), 'entry', 'entries')}")
    ]
    facts += [Fact(trouble, True) for trouble in (*troubles_of(shelf), *snapshot.warnings)]
    if shelf.repair:
        facts.append(Fact(f"a repair is on offer: {shelf.repair}", True))
    if shelf.error:
        return facts
    if shelf.read_only:
        facts.append(Fact(f"read-only: {shelf.read_only}", True))
    for gauge in snapshot.gauges:
        tight = gauge.used >= NEARLY_FULL * gauge.limit
        facts.append(Fact(_fill(gauge) + f"; when full, {gauge.when_full}" * tight, tight, gauge))
    cost = desk.preview.standing_cost(shelf)
    change = cost_change(cost, shelf.costs_at_last_review.get(desk.meaning.tokens.name))
    about = "" if desk.meaning.exact_tokens else "~"
    facts.append(
        Fact(f"{about}{cost:,} tokens in every run" + f" ({change} since the last review)" * bool(change))
    )
    return [*facts, Fact(f"can: {', '.join(can_do(shelf))}")]
