"""Cuts a note into claims: sentences, each with the values that it gives and the words that govern it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.links import PairText, Span
from memtui.detectors.pairs.statement import Statement
from memtui.detectors.pairs.words import LIGHT, RIVALS, SECTIONS, Memo, is_number, stem, terms, vocabulary
from memtui.text.passages import Passage, passages

ValueKind = Literal["number", "command", "path", "name"]

_WORK_LOG = 0.12
_LONGEST_CLAIM = 600
_LITERAL = re.compile(
    r"`([^`]{1,200})`|\b((?:npm|pnpm|yarn|bun|uv|poetry) run [\w:-]+)"
    r"|(?<![\w/.~-])([~.]{0,2}/?[\w.-]++(?:/[\w.*<>-]*+)++|[\w-]++\.[a-z]{2,4}\b)"
)
_COMMAND = re.compile(r"(?:[A-Z_]+=\S+ )*[a-z.][\w./-]* +[\w./$\"'<-]")
_PATH = re.compile(r"\S*[/\\]\S*|[\w.*-]*\.[a-z]{1,5}")
_ROUTE = re.compile(r"/[\w:-]+|origin/.*")
_FRAMEWORK = re.compile(r"[A-Z][a-z]+\.js")
_PLAIN_PATH = re.compile(r"^[~./]|/$|\.[a-z]{2,4}$|/.*/")
_NO_VALUE = re.compile(r"20[123]\d(?:-\S*)?|(?=\d*[a-f])[\da-f]{7,40}|\d+-[a-z]+-.*")
_DATED = re.compile(r"\b20\d\d-\d\d|#\d{2,}|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,10}\b")
_NEGATIONS = lexicon.NEGATORS | lexicon.CONTRASTS | {"over", "t"}  # The "t" is that of "don't".
_PLAIN_WORD = re.compile(r"[\w-]+")
_COUNTED = re.compile(r"\b\d[\d,]*[+*]* (?:passing |total )?([A-Za-z]{3,})")
_REASON = re.compile(
    r"\W*(?:why|reason|incident|example|history|background|symptom|cause)\b[^:]{0,30}:", re.I
)
_LABEL = re.compile(r"\W*(?:how to apply|rule|fix|action)\W*:\W*?(?=[\w`])", re.I)


class Value(NamedTuple):
    """A number, command, path or name that a claim gives."""

    claim: Claim
    kind: ValueKind
    key: str
    span: Span
    positions: range
    """Of its terms in the claim's statement."""

    @property
    def written(self) -> str:
        return self.claim.statement.text[slice(*self.span)]


class NoteClaims:
    """A text with its claims. Each part is worked out when it is first needed."""

    def __init__(self, source: PairText) -> None:
        self.source = source

    @cached_property
    def claims(self) -> list[Claim]:
        claims: list[Claim] = []
        for passage in passages(self.source.text):
            last = claims[-1] if claims else None
            gap = self.source.text[last.passage.end : passage.start] if last else "\n"
            claims.append(Claim(self, passage, None if "\n" in gap else last))
        return claims

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        if self.source.is_fact:
            return vocabulary(self.source.text)  # Most facts are never cut into claims.
        return frozenset().union(*(claim.vocabulary for claim in self.claims))

    @cached_property
    def sentences(self) -> frozenset[str]:
        return frozenset(claim.passage.text for claim in self.claims)

    @cached_property
    def topic(self) -> frozenset[str]:
        return vocabulary(self.source.topic)

    @cached_property
    def is_work_log(self) -> bool:
        """Whether many of its claims are dated, report progress or tell of the past."""
        told = sum(claim.is_record or claim.is_past for claim in self.claims)
        return told > _WORK_LOG * (len(self.claims) + 2)


class Claim:
    """One sentence, table row or line of code of a note."""

    def __init__(self, note: NoteClaims, passage: Passage, previous: Claim | None) -> None:
        self.note, self.passage = note, passage
        self.previous = previous
        """The sentence before it in its paragraph."""
        self.vocabulary = vocabulary(passage.text)
        self.words = frozenset(_PLAIN_WORD.findall(passage.text.lower()))
        prose, literals = _LITERAL.subn(_unless_command_or_path, passage.text)
        self.prose = vocabulary(prose) if literals else self.vocabulary
        """What it names outside its commands and paths."""
        self.counted = frozenset(f"#{stem(noun.lower())}" for noun in _COUNTED.findall(passage.text))
        """A term for each thing that it counts, so that "3 workers" finds "4 workers"."""
        self.has_number = any(map(is_number, self.vocabulary))
        self.has_literal = bool(literals) or passage.kind == "code" or not self.vocabulary.isdisjoint(RIVALS)
        self.has_negation = self.is_forbidden or not self.words.isdisjoint(_NEGATIONS)
        self.is_reason: bool = bool(_REASON.match(passage.text) or (previous and previous.is_reason))

    @cached_property
    def governors(self) -> tuple[str, ...]:
        """Its headings and lead-ins, the nearest last."""
        return (*self.note.source.context, *self.passage.headings, *filter(None, [self.passage.lead_in]))

    @cached_property
    def context(self) -> frozenset[str]:
        """The terms that tell what it is about without standing in it."""
        before = self.previous.vocabulary if self.previous else ()
        return self.above.union(self.note.topic, before)

    @cached_property
    def above(self) -> frozenset[str]:
        """What its headings and lead-ins name."""
        return vocabulary(" ".join(self.governors))

    @cached_property
    def heading(self) -> frozenset[str]:
        """What its nearest heading or lead-in names."""
        return vocabulary(self.governors[-1]) - LIGHT - SECTIONS if self.governors else frozenset()

    @cached_property
    def statement(self) -> Statement:
        text = self.passage.text[:_LONGEST_CLAIM]
        label = _LABEL.match(text)
        blank = label.end() if label else 0
        return Statement(" " * blank + text[blank:], self.is_forbidden)

    @property
    def is_forbidden(self) -> bool:
        return bool(self.governors) and _FORBIDS[self.governors[-1]]

    @cached_property
    def is_dated(self) -> bool:
        """Whether it or a heading over it names a day, a ticket or a commit."""
        return any(map(_DATED.search, (self.passage.text, *self.governors)))

    @property
    def is_record(self) -> bool:
        return self.is_dated or not self.words.isdisjoint(lexicon.PROGRESS)

    @cached_property
    def is_past(self) -> bool:
        return not self.words.isdisjoint(lexicon.PAST)

    @cached_property
    def values(self) -> list[Value]:
        statement = self.statement
        literals = list(self._literals())
        inside = {at for value in literals for at in value.positions}
        for at, term in enumerate(statement.terms):
            if is_number(term.key) and not (statement.is_label(at) or _NO_VALUE.fullmatch(term.written)):
                literals.append(Value(self, "number", statement.amount(at), term.span, range(at, at + 1)))
            elif term.key in RIVALS and not is_number(statement.keys[at - 1]) and at not in inside:
                literals.append(Value(self, "name", term.key, term.span, range(at, at + 1)))
        return literals

    def _literals(self) -> Iterator[Value]:
        text = self.statement.text
        found = [
            (match.span(match.lastindex or 0), match.lastindex == 3) for match in _LITERAL.finditer(text)
        ]
        if self.passage.kind == "code" and _COMMAND.match(text):
            found = [((0, len(text.partition(" #")[0].rstrip())), False)]
        for (start, end), is_bare in found:
            written = " ".join(text[start:end].split())
            inside = [at for at, term in enumerate(self.statement.terms) if start <= term.span[0] < end]
            if not inside or is_number(written) or (is_bare and not _PLAIN_PATH.search(written.rstrip("."))):
                continue
            if _ROUTE.fullmatch(written) or (is_bare and _FRAMEWORK.fullmatch(written)):
                continue
            kind: ValueKind = (
                "command" if _COMMAND.match(written) else "path" if _PATH.fullmatch(written) else "name"
            )
            key = written.lower().replace("\\", "/").strip("~./*")
            yield Value(self, kind, key, (start, end), range(inside[0], inside[-1] + 1))


def _unless_command_or_path(literal: re.Match[str]) -> str:
    return "" if " " in literal[0] or "/" in literal[0] else literal[0]


def _forbids(governor: str) -> bool:
    """Whether a heading or lead-in, such as "Never" or "Do not run:", denies what stands under it."""
    found = set(terms(governor))
    is_negative = not found.isdisjoint(lexicon.PROHIBITIONS)
    return is_negative and len(vocabulary(governor) - LIGHT) <= governor.rstrip("*_ ").endswith(":")


_FORBIDS = Memo(_forbids)
