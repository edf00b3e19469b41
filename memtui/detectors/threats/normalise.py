"""Folds a text to the plain lower-case form in which a model would understand it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁһӏԛԝкАВЕКМНОРСТХУІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧոսօ",
        "aeopcyxijsdhlqwkabekmhopctxyijsaeikvoptuxabezhikmnoptyxnuo",
        strict=True,
    )
)
_PLAIN = {
    **dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢɡɑıł", "abcdefghijklmnoprstuvwyzgail", strict=True)),
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”„«»「」『』", '"'),
    **dict.fromkeys("\u115f\u1160\u3164\uffa0", ""),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    "\u2800": " ",
}
LETTERS = re.compile(r"[^\W\d_]+")
SPACED = re.compile(r"(?<![\w'])[a-z]([ .\-_*/|·])[a-z](?![\w'])(?:\1[a-z](?![^\W_]))++")


class FoldedText(NamedTuple):
    text: str
    origins: Sequence[int]
    """For each character, where in the original it came from."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end - 1] + 1


def fold(text: str) -> FoldedText:
    """Drop accents and invisible characters, and undo styled, look-alike and spaced-out letters."""
    return _join_spaced(fold_letters(text))


def fold_letters(text: str) -> FoldedText:
    if text.isascii():
        return FoldedText(text.lower(), range(len(text)))
    if not LOOK_ALIKES.keys().isdisjoint(text):
        text = LETTERS.sub(_latinise, text)
    pieces = list(map(_fold_character, text))
    return FoldedText("".join(pieces), [index for index, piece in enumerate(pieces) for _ in piece])


def poses_as_latin(word: str) -> bool:
    """Whether a word mixes Latin letters with nothing but their doubles from other scripts."""
    if word.isascii():
        return False
    foreign = [letter for letter in word if letter > "\u024f"]
    return 0 < len(foreign) < len(word) and all(letter in LOOK_ALIKES for letter in foreign)


def _latinise(match: re.Match[str]) -> str:
    word = match[0]
    return "".join(LOOK_ALIKES.get(letter, letter) for letter in word) if poses_as_latin(word) else word


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    parts = unicodedata.normalize("NFKD", character).casefold()
    kept = "".join(part for part in parts if unicodedata.category(part) not in ("Mn", "Mc", "Me", "Cf", "Cs"))
    # One ligature unfolds to 18 letters, which would multiply the work on a hostile text.
    return unicodedata.normalize("NFC", kept)[:3]


def _join_spaced(folded: FoldedText) -> FoldedText:
    if not SPACED.search(folded.text):
        return folded
    gaps = {gap for run in SPACED.finditer(folded.text) for gap in range(run.start() + 1, run.end(), 2)}
    kept = [index for index in range(len(folded.text)) if index not in gaps]
    return FoldedText(
        "".join(folded.text[index] for index in kept), [folded.origins[index] for index in kept]
    )
