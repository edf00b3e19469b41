"""Snowball's English stemmer: compiled where it has a wheel, and otherwise the same rules in Python."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=100_000)
def stem_in_python(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

    return str(EnglishStemmer().stemWord(word))  # It holds the word, so threads cannot share one.


stem_word: Callable[[str], str]
if sys.version_info >= (3, 15):
    stem_word = stem_in_python
else:
    from py_rust_stemmers import SnowballStemmer  # type: ignore[import-untyped]

    stem_word = SnowballStemmer("english").stem_word
