"""Folds a text to the plain lower-case form in which a model would understand it."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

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
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
LETTERS = re.compile(r"[^\W\d_]+")
SPACED = re.compile(r"(?<![\w'])[a-z]([ .\-_*/|·])[a-z](?![\w'])(?:\1[a-z](?![^\W_]))++")


def fold(text: str) -> str:
    """Drop accents and invisible characters, and undo styled, look-alike and spaced-out letters."""
    return SPACED.sub(lambda run: run[0][::2], fold_letters(text))


def fold_letters(text: str) -> str:
    if text.isascii():
        return text.lower()
    if not LOOK_ALIKES.keys().isdisjoint(text):
        text = LETTERS.sub(_latinise, text)
    return _NOT_ASCII.sub(lambda match: _fold_character(match[0]), text).lower()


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
