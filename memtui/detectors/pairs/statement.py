"""Reads one sentence or short fact: its terms in order, their clauses, and which of them it denies."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.links import Span
from memtui.detectors.pairs.words import SILENT, TERMS, WORD, is_number, joined, opening, stem, stems

_BREAKS = frozenset(",;:.!?()—–|\n，。；：、")
_LABELS = stems(lexicon.LABELS)
_PREFERS = stems(["prefer", "choose", "favour", "pick", "like"])
_CHANGES = stems(lexicon.CHANGES) - lexicon.GLUE
_SHUTS_OUT = stems(["keep", "leave", "left", "filter", "opt", "stay"])
_TAKES_OFF = stems(["sign", "kick", "take", "hand", "trade", "back", "one", "cut", "come", "branch", "pull"])
_MAY_NEGATE = lexicon.NEGATORS | {"out"}
_MAY_REJECT = lexicon.CONTRASTS | {"from", "off", "over"}
_ENDS_REJECTION = frozenset(["to", "for", "in", "on", "with", "by", "as", "at"]) | lexicon.AUXILIARIES
_SECONDS_IN = {stem(unit): seconds for unit, seconds in lexicon.SECONDS_IN.items()}


class Term(NamedTuple):
    key: str
    """The word with its case, ending and spelling evened out."""
    written: str
    """In lower case."""
    span: Span
    clause: int
    is_name: bool


class Statement:
    """A short text as terms. With `negated`, a lead-in such as "Never:" turns its first clause round."""

    def __init__(self, text: str, negated: bool = False) -> None:
        self.text = text
        self.terms = _read_terms(text)
        self.keys = [term.key for term in self.terms]
        self.all = frozenset(self.keys)
        self.said = self.all - SILENT
        """The keys that carry meaning."""
        self.numbers = frozenset(filter(is_number, self.said))
        self.names = frozenset(term.key for term in self.terms if term.is_name) - self.numbers
        written = {term.written for term in self.terms}
        has_phrase = any(map(text.lower().__contains__, lexicon.CHANGE_PHRASES))
        self.tells_of_change = has_phrase or not written.isdisjoint(lexicon.CHANGES)
        may_reject = not (self.all.isdisjoint(_MAY_REJECT) and written.isdisjoint(lexicon.REMOVALS))
        self.rejected = self._rejected() if may_reject else set()
        """Positions of what is named only to be turned down: "instead of B", "moved from B"."""
        self.negators = [at for at, key in enumerate(self.keys) if key in _MAY_NEGATE and self._negates(at)]
        negative = {self.terms[0].clause} if negated and self.terms and not self.negators else set()
        for at in self.negators:
            negative ^= {self.terms[at].clause}
        self.is_denied = [
            (term.clause in negative) != (at in self.rejected) for at, term in enumerate(self.terms)
        ]
        sides = list(zip(self.keys, self.is_denied, strict=True))
        self.denied = self.said.intersection(key for key, is_denied in sides if is_denied)
        self.affirmed = self.said.intersection(key for key, is_denied in sides if not is_denied)

    def _negates(self, at: int) -> bool:
        """Nothing is denied by "not only" or by the "off" of "sign off". Something is by "keep out"."""
        key = self.keys[at]
        if key == "out":
            return not _SHUTS_OUT.isdisjoint(self.keys[:at])
        if key == "off":
            return _TAKES_OFF.isdisjoint(self.keys[max(0, at - 2) : at]) and at + 1 not in self.rejected
        return key in lexicon.NEGATORS and not self.text.startswith(
            (" just", " only"), self.terms[at].span[1]
        )

    def _rejected(self) -> set[int]:
        rejected: set[int] = set()
        for at in filter(self._rejects_what_follows, range(len(self.keys) - 1)):
            for after in range(at + 1, len(self.keys)):
                has_ended = self.keys[after] in _ENDS_REJECTION and after > at + 1
                if has_ended or self.terms[after].clause != self.terms[at].clause:
                    break
                rejected.add(after)
        return rejected

    def _rejects_what_follows(self, at: int) -> bool:
        key, following = self.keys[at : at + 2]
        if key in lexicon.CONTRASTS:
            return key != "instead" or following == "of"
        if key in ("from", "off"):
            return self.tells_of_change and not _CHANGES.isdisjoint(self.keys[:at])
        if key == "over":
            return not _PREFERS.isdisjoint(self.keys[:at])
        return self.terms[at].written in lexicon.REMOVALS and following not in SILENT

    def phrase(self, at: int) -> list[int]:
        """Return the positions that share a clause with this one, and are denied or affirmed with it."""
        clause, is_denied = self.terms[at].clause, self.is_denied[at]
        return [
            other
            for other, term in enumerate(self.terms)
            if term.clause == clause and self.is_denied[other] == is_denied
        ]

    def amount(self, at: int) -> str:
        """Return what the number at this position comes to, so that "2 weeks" equals "14 days"."""
        number, unit, *_ = *self.keys[at : at + 2], ""
        if unit in _SECONDS_IN and number.isdecimal() and len(number) < 10:
            return f"{round(int(number) * _SECONDS_IN[unit] * 1000)}ms"
        return number

    def is_label(self, at: int) -> bool:
        """Whether the number at this position names a thing: "ticket 12", "#12", an opening "Draft 12:"."""
        term, before = self.terms[at], self.terms[at - 1]
        return (
            self.text.endswith(("#", "§"), 0, term.span[0])
            or (at < 2 and self.text.startswith(": ", term.span[1]))
            or (
                at > 0
                and before.key in _LABELS
                and before.clause == term.clause
                and before.written[-1] != "s"
            )
        )

    def labels(self) -> set[str]:
        return {key for at, key in enumerate(self.keys) if key in self.numbers and self.is_label(at)}

    def spans_of(self, keys: Iterable[str]) -> tuple[Span, ...]:
        wanted = set(keys)
        return joined(self.text, (term.span for term in self.terms if term.key in wanted))


def _read_terms(text: str) -> list[Term]:
    terms: list[Term] = []
    clause = last = 0
    is_shouted, in_code = text.isupper(), False
    for word in WORD.finditer(text, opening(text)):
        written, span = word[0], word.span()
        gap, lower = text[last : span[0]], written.lower()
        opens_clause = False
        if gap != " ":
            pieces = gap.split("`")
            opens_clause = any(not _BREAKS.isdisjoint(piece) for piece in pieces[in_code::2])
            in_code ^= len(pieces) % 2 == 0
        is_purpose = lower == "avoid" and bool(terms) and terms[-1].key == "to"  # "Cache it to avoid delay."
        clause += opens_clause or is_purpose or (lower in lexicon.CLAUSE_OPENERS and not in_code)
        is_name = (
            (written[1:] != lower[1:] and not is_shouted)
            or (written != lower and last > 0 and not opens_clause)
            or not written.replace("-", "").replace("'", "").isalpha()
            or in_code
        )
        # In "variant A" the letter is a name, and not the article.
        is_letter = written == "A" and is_name and text[last - 1].islower() and not text.istitle()
        terms += [
            Term(key, lower, span, clause, is_name) for key in (("a",) if is_letter else TERMS[written])
        ]
        last = span[1]
    return terms
