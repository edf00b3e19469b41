"""Cuts a text into terms: words with their case, endings and spelling evened out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TypeVar

from memtui.detectors.pairs import lexicon
from memtui.detectors.pairs.links import Span

# Scripts that are written without spaces are read a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"(?:[^\W{_UNSPACED}]++|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff]++)++"
WORD = re.compile(
    rf"(?:(?<![\w-])--?)?{_LETTERS}(?:(?:[-./:@'’]|://|(?<=\d),(?=\d\d\d(?!\d))){_LETTERS})*+(?:\+\+|#)?"
    rf"|ない|ません|ไม่|[{_UNSPACED}%&❌✅→$€£]|[<>!=]=|->|(?<=\w )[<>+*](?= )|[<>](?=\d)"
)
_OPENING = re.compile(
    r"\W{0,6}(?:(?:heads.up|rule|tip|fact|memory|lesson|learned|gotcha|convention|preference|decision|context"
    r"|note to self|for the record)\W{0,3}:|(?:please )?(?:remember|note|keep in mind) (?:to|that)\b"
    r"|(?:(?:just|a|quick|friendly|important|please) ){0,3}(?:note|reminder)(?: ?[^\w\s]| that\b))",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"v?(-?\d[\d.,:]*+)-?([a-z]*+)")
_TWO_CHARACTERS = re.compile("(?=([\u30a0-\u30ff\u3400-\u9fff]{2}))")
_PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_ENDINGS = ("ation", "ment", "ing", "ion", "ed", "ly", "al", "er")
_CACHE_LIMIT = 30_000
_Value = TypeVar("_Value")

_SPELLING = {other: first for first, *others in lexicon.SPELLINGS for other in others}
_SPELLING |= {"->": "to", "→": "to", **lexicon.NUMBER_WORDS}
SILENT = lexicon.GLUE | lexicon.NEGATORS | lexicon.CONTRASTS
"""Terms that shape a sentence but name nothing."""


def stem(word: str) -> str:
    word = _SPELLING.get(word, word)
    if word in SILENT or len(word) < 4 or not word.isalpha():
        return word
    if not word.isascii():
        return word[: max(4, min(6, len(word) - 1))]
    root = _without_ending(word[:3] + word[3:].replace("iz", "is").replace("yz", "ys").replace("our", "or"))
    return word if root in SILENT else root


def _without_ending(word: str) -> str:
    if word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= (3 if ending in ("ing", "ed") else 5):
            word = word.removesuffix(ending) + ("at" if ending == "ation" else "")
            break
    word = word.removesuffix("e") if len(word) > 3 else word
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(map(stem, words))


def _terms_of(written: str) -> tuple[str, ...]:
    if written == "May":
        return (written,)
    word = unicodedata.normalize("NFKC", written).casefold().replace("’", "'").strip("_")
    if word.endswith("n't") or word in ("cannot", "dont", "doesnt"):
        return ("not",)
    if quantity := _QUANTITY.fullmatch(word):
        number, unit = quantity[1].replace(",", "").removesuffix(":00"), quantity[2]
        number = (number.lstrip("0") or "0") if number.isdigit() else number
        if unit == "k" and number.isdigit():
            return (number + "000",)
        return (number, stem("second" if unit == "s" else unit)) if unit else (number,)
    word = word.partition("'")[0] if word.endswith(("'s", "'re", "'ve", "'ll", "'d", "'m")) else word
    parts = word.split("-") if word[:1] != "-" and word.replace("-", "").isalpha() else [word]
    found = tuple(stem(part) for part in parts if part and part not in lexicon.FILLERS)
    if len(parts) == 2 and parts[0].endswith("ty") and all(part in lexicon.NUMBER_WORDS for part in parts):
        return (str(sum(map(int, found))),)
    return found


class Memo(dict[str, _Value]):
    """A function of a word, remembered. As a dict it is several times quicker than functools.cache."""

    def __init__(self, function: Callable[[str], _Value]) -> None:
        self._function = function

    def __missing__(self, word: str) -> _Value:
        if len(self) > _CACHE_LIMIT:
            self.clear()
        value = self[word] = self._function(word)
        return value


TERMS = Memo(_terms_of)


def _parts_of(written: str) -> frozenset[str]:
    parts = () if "'" in written else chain.from_iterable(map(TERMS.__getitem__, _PART.findall(written)))
    return frozenset([*TERMS[written], *parts]) - SILENT


PARTS = Memo(_parts_of)
"""A word's terms with those of its pieces: `src/learningPaths.ts` also says "learning" and "path"."""


def vocabulary(text: str) -> frozenset[str]:
    """Return every term that the text names, the pieces of paths and identifiers included."""
    pairs = () if text.isascii() else _TWO_CHARACTERS.findall(text)  # They stand in for words.
    return frozenset(pairs).union(*map(PARTS.__getitem__, WORD.findall(text)))


def related(groups: Iterable[Iterable[str]]) -> dict[str, frozenset[str]]:
    """Map each word's stem to the other stems of its groups."""
    found: dict[str, frozenset[str]] = {}
    for group in map(stems, groups):
        for key in group:
            found[key] = found.get(key, frozenset()) | group - {key}
    return found


RIVALS = related(lexicon.RIVALS)
_SUBJECTS = related(lexicon.SUBJECTS)
SECTIONS = stems(lexicon.SECTIONS)
LIGHT = stems(lexicon.LIGHT | lexicon.UNITS)


_NUMBERED = Memo(lambda key: found[1] if (found := re.fullmatch(r"([a-z]{2,})-?\d+", key)) else "")


def are_other_subjects(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Whether each names another of a kind, as "staging" and "production", or "node1" and "node2"."""
    numbered = [{_NUMBERED[key] for key in own} - {""} for own in (ours - theirs, theirs - ours)]
    return not numbered[0].isdisjoint(numbered[1]) or any(
        not _SUBJECTS[key].isdisjoint(theirs - ours) for key in _SUBJECTS.keys() & (ours - theirs)
    )


def opening(text: str) -> int:
    """The length of a lead-in that says nothing, such as "Heads up:"."""
    found = _OPENING.match(text)
    return found.end() if found else 0


def terms(text: str) -> tuple[str, ...]:
    """Texts with the same terms differ only in case, punctuation, spacing and fillers."""
    return tuple(chain.from_iterable(map(TERMS.__getitem__, WORD.findall(text, opening(text)))))


def content(found: Iterable[str]) -> frozenset[str]:
    """The terms that say something."""
    return frozenset(found) - lexicon.GLUE


def is_character(term: str) -> bool:
    """Whether it is one character of a script without spaces, and so only a part of a word."""
    return len(term) == 1 and term >= "\u0e00"


def is_number(term: str) -> bool:
    return term.lstrip("-")[:1].isdigit()


def joined(text: str, spans: Iterable[Span]) -> tuple[Span, ...]:
    """The spans in order, with those that only spaces part made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start - result[-1][1] < 3 and not text[result[-1][1] : start].strip(" "):
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return tuple(result)


def spans_outside(text: str, known: frozenset[str] | set[str]) -> tuple[Span, ...]:
    """Where the text says something with a term that is not among the known."""
    return joined(
        text,
        (
            word.span()
            for word in WORD.finditer(text, opening(text))
            if any(term not in known and term not in lexicon.GLUE for term in TERMS[word[0]])
        ),
    )
