"""What to keep of a group of duplicates."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from memtui.detectors.pairs.facts.judge import compare_facts
from memtui.detectors.pairs.links import Span
from memtui.detectors.pairs.statement import Statement
from memtui.detectors.pairs.words import content, spans_outside, terms

_LONGEST_COMPARED = 600
_MOST_COMPARED = 20
_AGREEING = 4
_INLINE_CODE = re.compile(r"`([^`]++)`")


def best_to_keep(texts: Sequence[str]) -> int:
    return max(range(len(texts)), key=lambda index: _worth(texts[index]))


def _worth(text: str) -> tuple[int, bool, bool, int]:
    well_cased = not text.isupper() and not text[:1].islower()
    return len(content(terms(text))), well_cased, text.endswith((".", "。")), -len(text)


def unique_spans(text: str, others: Sequence[str]) -> list[Span]:
    return list(spans_outside(text, {term for other in others for term in terms(other)}))


class KnownSentences:
    """The sentences of a merged text so far, to tell whether another says anything new."""

    def __init__(self) -> None:
        self._wordings: set[tuple[str, ...]] = set()
        self._holding: dict[str, list[Statement]] = defaultdict(list)

    def add(self, sentence: str) -> None:
        self._wordings.add(_wording(sentence))
        if len(sentence) <= _LONGEST_COMPARED:
            reading = Statement(sentence)
            for term in reading.said:
                self._holding[term].append(reading)

    def says(self, sentence: str) -> bool:
        """In doubt it does not: a repeated sentence is a smaller harm than a lost one."""
        if _wording(sentence) in self._wordings:
            return True
        if len(sentence) > _LONGEST_COMPARED or _is_code(sentence):
            return False
        new = Statement(sentence)
        # A rewording may lack one of the terms, so the two rarest are both tried.
        rarest = sorted((self._holding[term] for term in sorted(new.said)), key=len)[:2]
        return any(_holds(old, new) for holders in rarest for old in holders[:_MOST_COMPARED])


def _holds(old: Statement, new: Statement) -> bool:
    if not all(code in old.text for code in _INLINE_CODE.findall(new.text)):
        return False
    if not (new.said <= old.said or _differs_by_a_synonym(old, new)):
        return False
    verdict = compare_facts(old.text, new.text, None)
    if verdict is None or verdict.kind != "duplicate":
        return False
    return verdict.score == 1 or not new.said < old.said


def _differs_by_a_synonym(old: Statement, new: Statement) -> bool:
    """One plain word in place of another, among many that agree. A name or a number is a fact."""
    if len(new.said - old.said) != 1 or not old.said - new.said or len(new.said & old.said) < _AGREEING:
        return False
    words = [new.text[start:end] for start, end in unique_spans(new.text, [old.text])]
    return all(word.replace(" ", "").isalpha() and word.islower() for word in words)


def _is_code(sentence: str) -> bool:
    return "\n" in sentence


def _wording(sentence: str) -> tuple[str, ...]:
    """In code, case and punctuation count."""
    return (
        (sentence,)
        if _is_code(sentence)
        else (*terms(sentence), *_INLINE_CODE.findall(sentence)) or (sentence,)
    )
