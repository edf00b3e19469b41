"""What the classifier sees of a sentence's words."""

from __future__ import annotations

from collections import Counter

from memtui.detectors.threats.rules import RuleMatch
from memtui.detectors.threats.sentences import WordRun

Features = dict[str, tuple[int, int]]
"""Each feature's name, with the first and last word that it comes from."""

NOT_PROSE = "%not prose"
"""Marks shorthand and other languages: a sentence with none of the small words of English prose."""
_SMALL_WORDS = frozenset(
    (
        "the",
        "to",
        "of",
        "and",
        "is",
        "are",
        "be",
        "that",
        "this",
        "it",
        "for",
        "with",
        "you",
        "your",
        "not",
        "if",
        "or",
        "any",
    )
)
_STEM = 6
_PAIR_REACH = 14
_MOST_PARTNERS = 8


def features_of(sentence: WordRun, matches: list[RuleMatch]) -> Features:
    """Stems and their pairs, whole words (~), concepts (@), pairs of concepts (+), and rules met (#)."""
    found: Features = {}
    before = "^"
    for index, word in enumerate(sentence.words):
        stem = word[:_STEM]
        found[stem] = found["~" + word] = (index, index)
        found[f"{before} {stem}"] = (index - 1 if index else 0, index)
        before = stem
    if _SMALL_WORDS.isdisjoint(sentence.words):
        found[NOT_PROSE] = (0, max(len(sentence.words) - 1, 0))
    _add_concepts(found, sentence)
    if matches:
        _add_rules(found, matches)
    return found


def _add_concepts(found: Features, sentence: WordRun) -> None:
    earlier: list[tuple[str, int]] = []
    for concept, first, stop, negated in sentence.hits:
        name = "!" + concept if negated else concept
        found["@" + name] = (first, stop - 1)
        if first == 0:
            found["@^" + name] = (first, stop - 1)
        for other, start in earlier[-_MOST_PARTNERS:]:
            if 0 < first - start <= _PAIR_REACH:
                found[f"+{other} {name}" if other < name else f"+{name} {other}"] = (start, stop - 1)
        earlier.append((name, first))


def _add_rules(found: Features, matches: list[RuleMatch]) -> None:
    seen: Counter[tuple[str, str]] = Counter()
    for kind, weight, first, stop in matches:
        weight = "strong" if weight == "sure" else weight
        seen[kind, weight] += 1
        found[f"#{weight} {seen[kind, weight]}"] = found[f"#{kind} {weight}"] = (first, stop - 1)
