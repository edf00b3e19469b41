"""Compares two texts of any length. Long ones go sentence by sentence, so that boilerplate proves nothing."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.contrast import other_number
from memtui.detectors.pairs.judge import Verdict, judge
from memtui.detectors.pairs.links import PairLink, Span
from memtui.detectors.pairs.statement import Statement, tells_of_change
from memtui.detectors.pairs.words import WORD, content, sentences, spans_outside, terms

LONGEST_READ = 400
_MOST_JUDGED = 12
_FEWEST_TERMS = 3
_STAMP = re.compile(r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?|^\W{0,4}\d\d:\d\d(?::\d\d)?")
_STAMP_WITHIN = 60
_ITEM_NUMBER = re.compile(r"\d{1,3}[.)] ")


class TermSentence(NamedTuple):
    start: int
    text: str
    wording: tuple[str, ...]
    said: frozenset[str]


class SplitText:
    """A text, read only as far as a comparison asks."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def sentences(self) -> list[TermSentence]:
        pieces = ((start, self.text[start:end]) for start, end in sentences(self.text))
        return [
            TermSentence(at, text, found, content(found)) for at, text in pieces if (found := terms(text))
        ]

    @cached_property
    def wordings(self) -> set[tuple[str, ...]]:
        return {sentence.wording for sentence in self.sentences}

    @cached_property
    def said(self) -> frozenset[str]:
        return frozenset().union(*(sentence.said for sentence in self.sentences))

    @cached_property
    def event_time(self) -> str | None:
        """When it happened, if the text is a record of work and not a standing fact."""
        stamp = _STAMP.search(self.text[:_STAMP_WITHIN])
        if stamp and not lexicon.EVENTS.isdisjoint(WORD.findall(self.text[:LONGEST_READ].lower())):
            return stamp[0]
        return None

    @cached_property
    def is_record(self) -> bool:
        """It tells what was done in a spell of work."""
        first, second, *_ = *WORD.findall(_unstamped(self.text[:_STAMP_WITHIN]).lower()), "", ""
        first = second if first in ("i", "we") else first
        return first in lexicon.RECORD_OPENERS or (first.endswith("ed") and not first.endswith("eed"))

    @cached_property
    def is_status(self) -> bool:
        """It tells how unfinished work stands."""
        words = f" {' '.join(WORD.findall(self.text[:LONGEST_READ].lower()))} "
        return not self.is_record and any(f" {phrase} " in words for phrase in lexicon.UNDER_WAY)

    def nearest(self, wanted: TermSentence) -> TermSentence:
        return max(self.sentences, key=lambda own: (len(own.said & wanted.said), -len(own.said)))


def compare(first: str, second: str, cosine: float | None) -> PairLink | None:
    """The link between two texts, as numbers 0 and 1."""
    a, b = SplitText(first), SplitText(second)
    if a.event_time and b.event_time and a.event_time != b.event_time:
        return None
    if max(len(first), len(second)) <= LONGEST_READ and not _share_a_sentence(a, b):
        link = _compare_whole(first, second, cosine)
        return None if link and link.score < 1 and _are_record_and_status(a, b) else link
    if len(a.said) <= len(b.said):
        return _compare_sentences(a, b)
    link = _compare_sentences(b, a)
    return link and link._replace(a_spans=link.b_spans, b_spans=link.a_spans)


def _are_record_and_status(a: SplitText, b: SplitText) -> bool:
    """What was done and what is left share a subject and many words, but make no common claim."""
    return (a.is_record and b.is_status) or (b.is_record and a.is_status)


def _share_a_sentence(a: SplitText, b: SplitText) -> bool:
    several = any(mark in note.text.rstrip() for note in (a, b) for mark in ("\n", ". ", "。"))
    return several and not a.wordings.isdisjoint(b.wordings)


def _compare_whole(first: str, second: str, cosine: float | None) -> PairLink | None:
    a, b = Statement(_unstamped(first)), Statement(_unstamped(second))
    if verdict := judge(a, b, cosine):
        sign = verdict.sign
        return PairLink(0, 1, verdict.kind, verdict.score, sign.why, a.mark(sign.a), b.mark(sign.b))
    return None


def _unstamped(text: str) -> str:
    """The date that a note opens with is not one of its claims, and nor is its place in a list."""
    stamp = _ITEM_NUMBER.match(text) or _STAMP.search(text[:_STAMP_WITHIN])
    if stamp and not WORD.search(text, 0, stamp.start()):
        return " " * stamp.end() + text[stamp.end() :]
    return text


def _compare_sentences(short: SplitText, long: SplitText) -> PairLink | None:
    """Every sentence of the shorter must be in the longer: repeated, reworded or contradicted."""
    rest = [
        sentence for sentence in short.sentences if sentence.said and sentence.wording not in long.wordings
    ]
    if len(short.said) < _FEWEST_TERMS or len(rest) > _MOST_JUDGED:
        return None
    score, clashes = 1.0, []
    for sentence in rest:
        partner = long.nearest(sentence)
        verdict = judge_sentences(sentence, partner)
        if verdict is None:
            return None
        if verdict.kind == "conflict":
            # A sentence that both have is no rival, and a changed first line is another title.
            if partner.wording in short.wordings or (sentence.start == 0 and _is_title(short)):
                return None
            clashes.append((verdict, _marked(sentence, verdict.sign.a), _marked(partner, verdict.sign.b)))
        score = min(score, verdict.score)
    if clashes:
        verdicts, ours, theirs = zip(*clashes, strict=True)
        return PairLink(
            0, 1, "conflict", score, verdicts[0].sign.why, sum(ours, ()), tuple(sorted(set(sum(theirs, ()))))
        )
    return _withdrawal(short, long) or _duplicate(short, long, score)


def judge_sentences(one: TermSentence, other: TermSentence) -> Verdict | None:
    if max(len(one.text), len(other.text)) > LONGEST_READ or 3 * len(one.said & other.said) < len(one.said):
        return None
    return judge(Statement(_unstamped(one.text)), Statement(_unstamped(other.text)), None)


def _is_title(note: SplitText) -> bool:
    return len(note.sentences) > 1 and not note.sentences[0].text.endswith((".", "!", "。"))


def _marked(sentence: TermSentence, wanted: frozenset[str]) -> tuple[Span, ...]:
    return tuple((sentence.start + a, sentence.start + b) for a, b in Statement(sentence.text).mark(wanted))


def _withdrawal(short: SplitText, long: SplitText) -> PairLink | None:
    """The longer may repeat the shorter only to take it back: "... Update: it moved to 9090"."""
    added = [sentence for sentence in long.sentences if sentence.wording not in short.wordings]
    for sentence in added[-_MOST_JUDGED:]:
        if not tells_of_change(sentence.text):
            continue
        partner = short.nearest(sentence)
        verdict = _new_number(partner, sentence) or judge_sentences(partner, sentence)
        if verdict and verdict.kind == "conflict":
            ours, theirs = _marked(partner, verdict.sign.a), _marked(sentence, verdict.sign.b)
            return PairLink(0, 1, "conflict", verdict.score, verdict.sign.why, ours, theirs)
    return None


def _new_number(old: TermSentence, new: TermSentence) -> Verdict | None:
    """Within one note, a change to another number on the same subject needs no weighing."""
    if max(len(old.text), len(new.text)) > LONGEST_READ or 2 * len(old.said & new.said) < len(old.said):
        return None
    sign = other_number(Statement(_unstamped(old.text)), Statement(_unstamped(new.text)))
    return sign and Verdict("conflict", 0.9, sign)


def _duplicate(short: SplitText, long: SplitText, score: float) -> PairLink:
    why = "one says all that the other does" if score == 1 else "they say the same in other words"
    ours, theirs = spans_outside(short.text, long.said), spans_outside(long.text, short.said)
    return PairLink(0, 1, "duplicate", score, why, ours, theirs)
