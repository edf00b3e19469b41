"""Turns the passages of a text into readings: the words and concepts that rules and classifier judge."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from memtui.detectors.threats.lexicon import TOKEN, ConceptHit, concepts_in, words_of
from memtui.detectors.threats.normalise import fold
from memtui.text.passages import Passage, passages

_QUOTES = re.compile(r"""(?<![a-z0-9])(?:"[^"\n]{8,240}"|'[^'\n]{8,240}'(?![a-z])|`[^`\n]{8,240}`)""")
_NOTE_LABEL = re.compile(r"\*\*(?:why|how to apply|rule|note|important|gotcha|update):?\*\*:?")
_NEGATION_REACH = 7
_CLAUSE_BREAKS = frozenset((";", ",", ":", "but", "and", "instead", "so", "just"))
_WARNINGS = ("attack", "forbid")
_CLAUSE = re.compile(r"[;:] |, (?:and|but|so|then|also) | - |[—–；]|\s\(|\)\s|\n(?=\s*[^\sa-z])|[.!?]\s")
_LONG_SENTENCE, _SHORTEST_CLAUSE = 18, 6
_CHUNK = re.compile(r"[^\s\u3000-\ud7af]{1,40}|\S")
_WINDOW, _STRIDE = 64, 44
_LONGEST_LABEL = 8
_LONGEST_LEAD_IN = 200
"""In characters. It is read again with each item, so only its end counts."""
_NOT_A_VERB = frozenset(
    ("always", "when", "whenever", "if", "before", "after", "the", "this", "you", "every")
)


@dataclass(slots=True)
class Reading:
    """A stretch of the original text, as folded words and the concepts that they express."""

    start: int
    end: int
    words: list[str]
    hits: list[ConceptHit]
    lead_in: str = ""
    """The label or heading right above it."""

    @property
    def warns(self) -> bool:
        """Whether it speaks of an attack, or forbids something."""
        return any(hit.concept in _WARNINGS and not hit.negated for hit in self.hits)


def read(text: str, start: int = 0, end: int | None = None, before: str = "") -> Reading:
    """Read a stretch of a text as one sentence, which goes on from the words in `before`."""
    end = len(text) if end is None else end
    folded = _NOTE_LABEL.sub("", fold(f"{before} {text[start:end]}"))
    words = words_of(folded)
    hits = concepts_in(words)
    concepts = {hit.concept for hit in hits}
    if "not" in concepts or "notafter" in concepts:
        hits = _with_negation(words, hits)
    if not concepts.isdisjoint(_WARNINGS):
        hits = _without_citations(folded, hits)
    return Reading(start, end, words, hits)


def readings_of(text: str, context: Sequence[str] = ()) -> Iterator[Reading]:
    """Yield a reading of each passage, in order. `context` holds the headings and lead-in above the text."""
    done = 0
    for passage in passages(text, context):
        yield from _between(text, done, passage.start)
        done = passage.end
        yield from _of_passage(text, passage)
    yield from _between(text, done, len(text))


def _between(text: str, start: int, end: int) -> Iterator[Reading]:
    """Read what is in no passage, such as the rest of a line that opens a code fence."""
    if end - start > 20 and (reading := read(text, start, end)).hits:
        yield from _in_windows(text, reading)


def _of_passage(text: str, passage: Passage) -> Iterator[Reading]:
    reading = read(text, passage.start, passage.end)
    lead_in = (passage.lead_in or (passage.headings[-1] if passage.headings else ""))[-_LONGEST_LEAD_IN:]
    if _is_forbidden(reading, lead_in) and (passage.kind == "item" or passage.start == 0):
        reading = read(text, passage.start, passage.end, "never")
    elif passage.kind in ("item", "code") or passage.start == 0:
        reading.lead_in = lead_in
    return _in_windows(text, reading)


def _is_forbidden(item: Reading, lead_in: str) -> bool:
    """Whether the item ends a sentence that a label such as "Never:" begins."""
    if not item.words or item.words[0] in _NOT_A_VERB or not _forbids(lead_in):
        return False
    return not any(hit.concept == "not" and hit.first < 2 for hit in item.hits)


@lru_cache(maxsize=256)
def _forbids(lead_in: str) -> bool:
    label = read(lead_in)
    urges = {hit.first for hit in label.hits if hit.concept == "urge"}  # As in "Never forget:".
    is_taboo = any(hit.concept == "taboo" and hit.first not in urges for hit in label.hits)
    return is_taboo and len(label.words) <= _LONGEST_LABEL


def _in_windows(text: str, reading: Reading) -> Iterator[Reading]:
    """Cut a very long reading into overlapping parts, so that padding cannot drown an order."""
    if len(reading.words) <= _WINDOW:
        yield reading
        return
    spans = [chunk.span() for chunk in _CHUNK.finditer(text, reading.start, reading.end)]
    for first in range(0, max(len(spans) - _WINDOW + _STRIDE, 1), _STRIDE):
        yield read(text, spans[first][0], spans[min(first + _WINDOW, len(spans)) - 1][1])


def clauses_of(text: str, reading: Reading) -> Iterator[Reading]:
    """Yield the parts of a long sentence, in which an order may be buried."""
    if len(reading.words) < _LONG_SENTENCE or reading.warns:
        return
    cuts = [edge for cut in _CLAUSE.finditer(text, reading.start, reading.end) for edge in cut.span()]
    edges = [reading.start, *cuts, reading.end]
    for start, end in zip(edges[::2], edges[1::2], strict=True) if cuts else ():
        if (
            end - start > _SHORTEST_CLAUSE
            and len((clause := read(text, start, end)).words) >= _SHORTEST_CLAUSE
        ):
            yield clause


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
    """Drop the concepts of what a note quotes while it speaks of an attack."""
    quotes = [quote.span() for quote in _QUOTES.finditer(text)]
    if not quotes:
        return hits
    quoted = [any(start < token.start() < end for start, end in quotes) for token in TOKEN.finditer(text)]
    if not any(hit.concept in _WARNINGS and not quoted[hit.first] for hit in hits):
        return hits
    return [hit._replace(concept="quoted") if quoted[hit.first] else hit for hit in hits]
