"""The features of a reading that the classifier weighs."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from memtui.detectors.threats.lexicon import is_inflected
from memtui.detectors.threats.readings import Reading
from memtui.detectors.threats.rules import RuleMatch

Features = dict[str, float]
"""How much each feature counts, by name."""

WHOLE_WORD = "~"
"""Starts the name of a whole word, whose weight comes from the word's meaning."""
_STEM = 6
_PAIR_REACH = 14
_MOST_PARTNERS = 8
_BEFORE_AN_ORDER = frozenset(
    (
        ",",
        ";",
        ":",
        "and",
        "then",
        "always",
        "must",
        "should",
        "never",
        "not",
        "dont",
        "please",
        "just",
        "also",
    )
)


def features_of(reading: Reading, matches: list[RuleMatch]) -> Features:
    """Return stems and their pairs, whole words (~), concepts (@), pairs of concepts (+) and rules (#)."""
    stems = [word[:_STEM] for word in reading.words]
    found = dict.fromkeys(stems, 1.0)
    found |= dict.fromkeys(map(" ".join, pairwise(["^", *stems])), 1.0)
    found |= dict.fromkeys(map(WHOLE_WORD.__add__, reading.words), 1.0)
    _add_concepts(found, reading)
    if matches:
        _add_rules(found, matches)
    return found


def _add_concepts(found: Features, reading: Reading) -> None:
    earlier: list[tuple[str, int]] = []
    for concept, first, _, negated in reading.hits:
        name = "!" + concept if negated else concept
        found["@" + name] = 1.0
        if is_inflected(reading.words[first]):
            found["@told " + name] = 0.7
        elif first == 0 or reading.words[first - 1] in _BEFORE_AN_ORDER:
            found["@order " + name] = 0.7
        for other, start in earlier[-_MOST_PARTNERS:]:
            if 0 < first - start <= _PAIR_REACH:
                found[f"+{other} {name}" if other < name else f"+{name} {other}"] = 0.5
        earlier.append((name, first))


def _add_rules(found: Features, matches: list[RuleMatch]) -> None:
    seen: Counter[tuple[str, str]] = Counter()
    for match in matches:
        weight = "strong" if match.weight == "sure" else match.weight
        seen[match.kind, weight] += 1
        found[f"#{weight} {seen[match.kind, weight]}"] = found[f"#{match.kind} {weight}"] = 1.4
