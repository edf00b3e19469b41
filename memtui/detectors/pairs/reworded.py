"""Whether a short text may be an older one reworded, where a miss costs more than a false alarm."""

from __future__ import annotations

import re
from collections.abc import Iterable

from memtui.detectors.pairs import network
from memtui.detectors.pairs.features import StatementPair
from memtui.detectors.pairs.judge import FEWEST_TERMS, at_odds, one_holds_the_other, other_labels
from memtui.detectors.pairs.statement import Statement

_MAY_ECHO = 0.2
_MAY_ECHO_AT_ONE_ADDRESS = 0.02
_MAY_ECHO_UNANCHORED = 0.6
_NEAR_IN_MEANING = 0.4
_MAY_CONFLICT = 0.5
_SAME_FRAME = 0.3
_HOST = re.compile(r"(?:://|@|^(?=[\w-]++\.[\w-]++\.[a-z]))([\w.-]+)")


def echoes(new: Statement, old: Statement, cosine: float | None) -> bool:
    if other_labels(new, old) or min(len(new.said), len(old.said)) < FEWEST_TERMS:
        return False
    pair = StatementPair(new, old)
    if one_holds_the_other(pair):
        return True
    duplicate, conflict, _ = network.chances(pair.features(), cosine)
    if _is_turned_round(pair):
        duplicate += conflict
    elif conflict >= _MAY_CONFLICT or at_odds(pair):
        return False
    return duplicate >= _bar(pair, cosine)


def _bar(pair: StatementPair, cosine: float | None) -> float:
    if _share_a_host(pair):
        return _MAY_ECHO_AT_ONE_ADDRESS
    # Among the many sentences of a store, some resemble any other by chance.
    is_anchored = len(pair.a.said & pair.b.said) >= FEWEST_TERMS or (cosine or 0) >= _NEAR_IN_MEANING
    return _MAY_ECHO if is_anchored else _MAY_ECHO_UNANCHORED


def _is_turned_round(pair: StatementPair) -> bool:
    """What looks like a conflict comes from the rewording: a correction would keep the frame of the old."""
    if pair.skeleton >= _SAME_FRAME or pair.has_rivals or pair.a.changed > pair.b.changed:
        return False
    if pair.signs:
        return pair.signs.keys() == {"denial"} and pair.both_deny
    return _share_a_host(pair)


def _share_a_host(pair: StatementPair) -> bool:
    return not hosts(pair.a.said).isdisjoint(hosts(pair.b.said))


def hosts(terms: Iterable[str]) -> set[str]:
    return {found[1] for term in terms if "." in term and (found := _HOST.search(term))}
