"""From text to search terms: stemmed words, the parts of identifiers, whole names, and CJK pairs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from memtui.recall.stemmer import stem_word

_NAME_MARK = "="
_LONGEST_STEMMED = 40
_SHORTEST_BARE_NAME = 6
_LONGEST_ENDING = 4
_NORMALISED_AT_ONCE = 256

# Thai, Lao, kana, Han and Hangul: scripts where spaces do not set off the words.
_UNSPACED = re.compile("([\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af]+)")
_HAN = re.compile("[\u3400-\u9fff\U00020000-\U000323af]")
_ACCENT = re.compile("[\u0300-\u036f]")
# \w leaves out the vowel signs of Indic scripts.
_LETTER = r"[\w\u0900-\u0963\u0966-\u0dff]"
_TOKEN = re.compile(rf"{_LETTER}++(?:[-./:\\#]++{_LETTER}++)*+")
_SEGMENT_BREAK = re.compile(r"[./:\\#]+")
_LINE_NUMBER = re.compile(r"(?::\d{1,6}){1,2}$")
_WORD_BREAK = re.compile(r"[-_./:\\#]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SURELY_CODE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]-?\d|\w\w[./:\\#]+\w|[./:\\#]\w\w|-\w+-")
_PERHAPS_CODE = re.compile(r"[A-Z]{2}|\d{3}|\d[A-Za-z]|[-./:\\#]")

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about all an and any are as at be been being but by can could d did do does doesn don each for
        from had has have he here how i if in into is isn it its ll m me my no not of on or our out re s shall
        she should so t than that the their them then there these they this those to up us ve was we were what
        when where which who why will with would you your""",
    )
)


def stem(word: str) -> str:
    return stem_word(word) if len(word) <= _LONGEST_STEMMED else word


def terms_of(text: str) -> list[str]:
    """Return the search terms, without repeats, in the order of the text."""
    found: list[str] = []
    for at, part in enumerate(_parts(text)):
        if at % 2:
            found += map("".join, pairwise(part)) if len(part) > 1 else [part]
            found += _HAN.findall(part)
        else:
            for token in _TOKEN.findall(part):
                found += _words(token)
                found += map(_name_term, _names(token))
    return list(dict.fromkeys(found))


def names_in(query: str) -> dict[str, bool]:
    """Return the terms by which a query may name something, each with whether it is surely code."""
    names: dict[str, bool] = {}
    tokens = [token for part in _parts(query)[::2] for token in _TOKEN.findall(part)]
    for token in tokens:
        if not _has_substance(token):
            continue
        segments = _SEGMENT_BREAK.split(_LINE_NUMBER.sub("", token))
        # Of a path, the file's name counts, and its folders alone do not.
        for name in (token, *_endings(segments), *segments):
            if _looks_like_code(name):
                names[_name_term(name)] = bool(_SURELY_CODE.search(name))
            elif len(token) >= _SHORTEST_BARE_NAME:
                names.setdefault(_name_term(token), False)  # As typed in a hurry, in lower case.
    if len(terms := terms_of(query)) == 1:
        names.setdefault(terms[0], False)  # One word alone is a look-up.
    return names


def _parts(text: str) -> list[str]:
    """Split a text into spaced and unspaced scripts by turns, without accents or full-width forms."""
    if text.isascii():
        return [text]
    # In pieces, since normalising takes quadratic time on a long run of combining marks.
    pieces = (text[start : start + _NORMALISED_AT_ONCE] for start in range(0, len(text), _NORMALISED_AT_ONCE))
    return _UNSPACED.split("".join(map(_levelled, pieces)))


def _levelled(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _words(token: str) -> Iterator[str]:
    words = _WORD_BREAK.split(token)
    if len(words) > 1 and token.isalnum():
        words.append(token)  # PgBouncer is also written pgbouncer.
    for word in map(str.casefold, words):
        if word and word not in _STOP_WORDS:
            yield stem(word)


def _names(token: str) -> list[str]:
    """Return the names that a token goes by: for `api/user_view.py`, also `user_view.py` and `user_view`."""
    if not _looks_like_code(token):
        return []
    segments = _SEGMENT_BREAK.split(_LINE_NUMBER.sub("", token))
    pairs = map(".".join, pairwise(segments))
    return [token, *_endings(segments), *pairs, *filter(_looks_like_code, segments)]


def _endings(segments: list[str]) -> list[str]:
    return [".".join(segments[-count:]) for count in range(2, min(len(segments), _LONGEST_ENDING) + 1)]


def _has_substance(token: str) -> bool:
    """False for prose that is punctuated like code, such as "e.g" and "and/or"."""
    return any(len(word) > 1 or word.isdigit() for word in _words(token))


def _looks_like_code(token: str) -> bool:
    return bool(_PERHAPS_CODE.search(token) or _SURELY_CODE.search(token))


def _name_term(name: str) -> str:
    if name.isalpha() and name.isupper() and len(name) >= _SHORTEST_BARE_NAME:
        return (
            _NAME_MARK + name
        )  # Mostly an ordinary word in capitals, which a query's own word must not name.
    return _NAME_MARK + _SEGMENT_BREAK.sub(".", name.casefold())
