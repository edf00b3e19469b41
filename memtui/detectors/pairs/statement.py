"""What one short text says: its terms in order, their clauses, and which of them it denies."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.links import Span
from memtui.detectors.pairs.senses import Bag, Floats
from memtui.detectors.pairs.words import TERMS, WORD, is_number, joined, opening, stem, stems

_BREAKS = frozenset(",;:.!?()—–|\n，。；：、")
_VERBS = lexicon.VERBS | lexicon.AUXILIARIES
_LABELS = stems(lexicon.LABELS)
_PREFERS = stems(["prefer", "choose", "favour", "favor", "pick", "like"])
_MOVES = stems(lexicon.CHANGES) - lexicon.GLUE
_ENDS_ASIDE = frozenset(["to", "for", "in", "on", "with", "by", "as", "at"]) | lexicon.AUXILIARIES
_REMOVALS = frozenset(["dropped", "retired", "removed", "abandoned", "decommissioned"])
SILENT = lexicon.GLUE | lexicon.NEGATORS | lexicon.CONTRASTS
_SECONDS_IN = {stem(unit): seconds for unit, seconds in lexicon.SECONDS_IN.items()}
_REPLACE = stem("replace")
_FREE = stem("free")
_MAY_DENY = lexicon.NEGATORS | {"out", _FREE}
_SHUTS_OUT = stems(["keep", "leave", "left", "filter", "opt", "stay"])
_TAKES_OFF = stems(["sign", "kick", "take", "hand", "trade", "back", "one", "cut", "come", "branch", "pull"])
_CHANGE_PHRASES = ("no longer", "used to be", "used to go", "used to use", "used to run", "as of ")


def tells_of_change(text: str) -> bool:
    lower = text.lower().replace("switched on", "").replace("switched off", "")
    words = (word.strip(".,;:!") for word in lower.split())
    return not lexicon.CHANGES.isdisjoint(words) or any(phrase in lower for phrase in _CHANGE_PHRASES)


class Statement:
    """The lists run in step, one item for each term."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.terms: list[str] = []
        self.written: list[str] = []
        self.spans: list[Span] = []
        self.clause: list[int] = []
        self.names: set[str] = set()
        self._cut(text)
        self.all = frozenset(self.terms)
        self.said = self.all - SILENT
        self.numbers = frozenset(filter(is_number, self.said))
        self.changed = tells_of_change(text)
        self.negators = [
            position
            for position, term in enumerate(self.terms)
            if term in _MAY_DENY and self._denies(position)
        ]
        self.aside = self._set_aside()
        self.denied, self.affirmed = self._sides()

    @cached_property
    def bag(self) -> Bag:
        return Bag.of(self.said)

    @cached_property
    def gist(self) -> Floats:
        return self.bag.gist()

    def _cut(self, text: str) -> None:
        clause = last = 0
        for word in WORD.finditer(text, opening(text)):
            span, written = word.span(), word[0]
            gap, lower = text[last : span[0]], written.lower()
            opens = gap != " " and not _BREAKS.isdisjoint(gap)
            clause += opens or lower in lexicon.CLAUSE_OPENERS
            is_name = (
                (written[1:] != lower[1:] and not text.isupper())
                or (written != lower and last > 0 and not opens)
                or not (written.isalpha() or written.replace("-", "").replace("'", "").isalpha())
                or gap[-1:] == "`"
            )
            # In "variant A" the letter is a name, and not the article.
            is_letter = written == "A" and is_name and text[last - 1].islower() and not text.istitle()
            last = span[1]
            for term in ("a",) if is_letter else TERMS[written]:
                self.terms.append(term)
                self.written.append(lower)
                self.spans.append(span)
                self.clause.append(clause)
                if is_name and not is_number(term):
                    self.names.add(term)

    def _denies(self, position: int) -> bool:
        """Nothing is denied by "not only", or by the "off" of "sign off"; something is by "keep out"."""
        if self.terms[position] == "out":
            return not _SHUTS_OUT.isdisjoint(self.terms[:position])
        if self.terms[position] == _FREE:
            return self.terms[position + 1 : position + 2] == ["of"]
        if self.terms[position] == "off":
            return position == 0 or self.terms[position - 1] not in _TAKES_OFF
        return not self.text.startswith((" just", " only"), self.spans[position][1])

    def _set_aside(self) -> set[int]:
        """Positions of what is named only to be turned down: "not B", "instead of B", "moved from B"."""
        aside: set[int] = set()
        for position in range(len(self.terms) - 1):
            if self._turns_down(position):
                if position in self.negators:
                    self.negators.remove(position)
                for following in range(position + 1, min(position + 6, len(self.terms))):
                    ended = self.terms[following] in _ENDS_ASIDE and following > position + 1
                    if ended or self.clause[following] != self.clause[position]:
                        break
                    aside.add(following)
        return aside

    def _turns_down(self, position: int) -> bool:
        term, following = self.terms[position], self.terms[position + 1]
        if term in lexicon.CONTRASTS:
            return term != "instead" or following == "of"
        if term in ("from", "off"):
            return not _MOVES.isdisjoint(self.terms[:position]) and self.changed
        if term == "over":
            return not _PREFERS.isdisjoint(self.terms[:position])
        if term == _REPLACE:
            return following not in ("by", "with")
        return self.written[position] in _REMOVALS and following not in SILENT

    def _sides(self) -> tuple[frozenset[str], frozenset[str]]:
        negative: set[int] = set()
        for position in self.negators:
            negative ^= {self.clause[position]}
        if not negative and not self.aside:
            return frozenset(), self.said
        denied, affirmed = set[str](), set[str]()
        for position, term in enumerate(self.terms):
            is_denied = (self.clause[position] in negative) != (position in self.aside)
            (denied if is_denied else affirmed).add(term)
        return self.said & denied, self.said & affirmed

    def amounts(self) -> dict[str, str | float]:
        """Each number with what it comes to, so that "2 weeks" equals "14 days"."""
        found: dict[str, str | float] = {}
        for term, unit in zip(self.terms, [*self.terms[1:], ""], strict=False):
            if term in self.numbers:
                is_period = unit in _SECONDS_IN and term.isdecimal() and len(term) < 10
                found[term] = int(term) * _SECONDS_IN[unit] if is_period else term
        return found

    def verb_position(self) -> int | None:
        """Where the subject seems to end: at a verb, or else at a colon. An order opens with its verb."""
        for position, word in enumerate(self.written):
            if word in _VERBS or (position and word.endswith("ed") and len(word) > 4):
                return position
        colon = max(self.text.find(": "), self.text.find("："))
        return sum(end <= colon for _, end in self.spans) if colon > 0 else None

    def labels(self) -> set[str]:
        """Numbers that name a thing, as in "ticket 12", "#12" and an opening "Draft 12:"."""
        return {
            term
            for position, term in enumerate(self.terms)
            if term in self.numbers
            and (
                self.text[: self.spans[position][0]].endswith("#")
                or (position < 2 and self.text.startswith(": ", self.spans[position][1]))
                or (position and self.terms[position - 1] in _LABELS and self._touches_last(position))
            )
        }

    def _touches_last(self, position: int) -> bool:
        singular = not self.written[position - 1].endswith("s")
        return singular and self.clause[position] == self.clause[position - 1]

    def clause_of(self, position: int) -> frozenset[str]:
        """What the clause round this position says, or the part that is set aside if it is in one."""
        clause, is_aside = self.clause[position], position in self.aside
        return self.said.intersection(
            term
            for other, term in enumerate(self.terms)
            if self.clause[other] == clause and (other in self.aside) == is_aside
        )

    def mark(self, wanted: Iterable[str]) -> tuple[Span, ...]:
        chosen = set(wanted)
        return joined(self.text, (self.spans[i] for i, term in enumerate(self.terms) if term in chosen))
