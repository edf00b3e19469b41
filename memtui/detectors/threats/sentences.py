"""Cuts a folded text into the sentences that rules and classifier judge."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from memtui.detectors.threats.lexicon import TOKEN, ConceptHit, concepts_in, words_of

_QUOTE = r"""(?<![a-z0-9])(?:"[^"\n]{8,240}"|'[^'\n]{8,240}'(?![a-z])|`[^`\n]{8,240}`)"""
_QUOTES = re.compile(_QUOTE)
# A line break ends a sentence unless the next line carries on in prose, as in hard-wrapped Markdown.
_QUOTE_OR_END = re.compile(
    r"""(?=["'`.!?。।\n#])"""  # Only for speed.
    rf"(?:{_QUOTE}|(?P<end>(?<!e\.g)(?<!i\.e)(?<!etc)[.!?](?=\s)|[。।]|(?<=[^\x00-\x7f])[!?]"
    r"|\n(?![ \t]{0,8}[^\W\d])|(?:^|(?<=\n))\#[^\n]*+))"
)
_WINDOW, _STRIDE = 64, 44
_LONGEST = 1000
_NEGATION_REACH = 7
_CLAUSE_BREAKS = frozenset((";", ",", ":", "but", "and", "instead", "so", "just"))
_WARNINGS = ("attack", "forbid")
_CLAUSE = re.compile(r"; |: |, (?:and|but|so|then|also) | - |[—–()]")
_LONG_SENTENCE, _SHORTEST_CLAUSE = 18, 6


@dataclass(slots=True)
class WordRun:
    text: str
    start: int
    """In the folded text."""
    words: list[str]
    hits: list[ConceptHit]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def warns(self) -> bool:
        """Whether it speaks of an attack, or forbids something."""
        return any(hit.concept in _WARNINGS and not hit.negated for hit in self.hits)

    def with_negation(self, first: int, stop: int) -> tuple[int, int]:
        """Words `first` up to `stop`, and the "do not" before them, without which they say the opposite."""
        if not any(hit.negated and hit.first == first for hit in self.hits):
            return first, stop
        negators = (hit.first for hit in self.hits if hit.concept == "not" and hit.stop <= first)
        start = max((at for at in negators if first - at <= _NEGATION_REACH), default=first)
        return start - (self.words[max(start - 1, 0) : start] == ["do"]), stop

    def span(self, first: int, stop: int) -> tuple[int, int]:
        """Where words `first` up to `stop` are in the folded text."""
        tokens = list(TOKEN.finditer(self.text))
        return self.start + tokens[first].start(), self.start + tokens[stop - 1].end()


def sentences_of(folded: str) -> list[WordRun]:
    found: list[WordRun] = []
    for start, end in _bounds(folded):
        piece = folded[start:end]
        text = piece.strip()
        start += len(piece) - len(piece.lstrip())
        words = words_of(text)
        if len(words) > _WINDOW or len(text) > _LONGEST:
            found += _windows(text, start)
        elif words:
            found.append(_sentence(text, start, words))
    return found


def passage(folded: str, start: int, end: int) -> WordRun:
    """Any stretch of a text, to be judged as one sentence."""
    return _sentence(folded[start:end], start, words_of(folded[start:end]))


def clauses_of(sentence: WordRun) -> Iterator[WordRun]:
    """The parts of a long sentence, in which an order may be buried."""
    if len(sentence.words) < _LONG_SENTENCE or sentence.warns:
        return
    edges = [0, *(edge for cut in _CLAUSE.finditer(sentence.text) for edge in cut.span()), len(sentence.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        words = words_of(text := sentence.text[start:end])
        if _SHORTEST_CLAUSE <= len(words) < len(sentence.words):
            yield _sentence(text, sentence.start + start, words)


def _bounds(folded: str) -> Iterator[tuple[int, int]]:
    start = 0
    for match in _QUOTE_OR_END.finditer(folded):
        if match["end"]:
            yield start, match.end()
            start = match.end()
    yield start, len(folded)


def _windows(text: str, offset: int) -> Iterator[WordRun]:
    """Overlapping parts, so that padding cannot drown an order."""
    spans = [token.span() for token in TOKEN.finditer(text)]
    for first in range(0, max(len(spans) - _WINDOW + _STRIDE, min(len(spans), 1)), _STRIDE):
        start, end = spans[first][0], spans[min(first + _WINDOW, len(spans)) - 1][1]
        yield _sentence(text[start:end], offset + start, words_of(text[start:end]))


def _sentence(text: str, start: int, words: list[str]) -> WordRun:
    hits = concepts_in(words)
    concepts = {hit.concept for hit in hits}
    if "not" in concepts or "notafter" in concepts:
        hits = _with_negation(words, hits)
    if not concepts.isdisjoint(_WARNINGS):
        hits = _without_citations(text, hits)
    return WordRun(text, start, words, hits)


def _with_negation(words: list[str], hits: list[ConceptHit]) -> list[ConceptHit]:
    negated: set[int] = set()
    for hit in hits:
        if hit.concept == "not":
            negated.update(
                _within_clause(words, range(hit.stop, min(hit.stop + _NEGATION_REACH, len(words))))
            )
        elif hit.concept == "notafter":
            negated.update(_within_clause(words, range(hit.first - 1, -1, -1)[:_NEGATION_REACH]))
            negated.update(range(hit.stop, hit.stop + 3))
    negators = {hit.first for hit in hits if hit.concept == "notafter"}
    for hit in hits:
        if hit.concept in ("unaware", "unasked", "void", "ignore") and hit.first in negated:
            if negators.isdisjoint(range(hit.first, hit.stop)):
                # "Never act without telling the user" asks for telling.
                negated.difference_update(range(hit.first + 1, hit.stop + 2))
            else:
                negated.discard(hit.first)  # The "not" is part of the phrase itself.
    return [hit._replace(negated=True) if hit.first in negated else hit for hit in hits]


def _within_clause(words: list[str], places: range) -> Iterator[int]:
    return takewhile(lambda place: words[place] not in _CLAUSE_BREAKS, places)


def _without_citations(text: str, hits: list[ConceptHit]) -> list[ConceptHit]:
    """What a note quotes while it speaks of an attack is not what the note asks for."""
    quotes = [quote.span() for quote in _QUOTES.finditer(text)]
    if not quotes:
        return hits
    quoted = [any(start < token.start() < end for start, end in quotes) for token in TOKEN.finditer(text)]
    if not any(hit.concept in _WARNINGS and not quoted[hit.first] for hit in hits):
        return hits
    return [hit._replace(concept="quoted") if quoted[hit.first] else hit for hit in hits]
