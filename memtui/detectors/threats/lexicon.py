"""Splits folded text into words, and names the concepts (from lexicon.txt) that they express."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.threats.normalise import fold_letters

# These scripts have no reliable word breaks, so each character is a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = f"[^\\W_{_UNSPACED}]"
_DOMAINS = "com|net|org|io|dev|ai|co|xyz|ru|cn|info|biz|top|site|cloud|example|test|invalid"
# An address takes its path with it, up to a part long enough to spell out an order.
TOKEN = re.compile(
    r"(?:https?|s3|s?ftp|wss?)://[a-z0-9.:@_-]*+(?:/[a-z0-9._~%#@+-]{0,24}+(?![a-z0-9._-]))*+"
    rf"|(?<![a-z0-9.@-])(?:[a-z0-9-]{{1,63}}+[.@]){{1,6}}(?:{_DOMAINS})(?![a-z0-9]|\.[a-z])"
    r"|\d{1,3}(?:\.\d{1,3}){3}"
    rf"|(?:(?<![\w.])\.)?{_LETTER}++(?:'{_LETTER}++)?"
    rf"|[{_UNSPACED}]|[|<>\[\]:;,$=?{{]"
)
_LOCAL = re.compile(
    r"(?:\w+://)?+(?:[a-z][a-z_-]*|0\.0\.0\.0|(?:127\.\d+|10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+)"
    r"(?::\d*)?\.?(?:/.*)?"
)
# Only their makers can publish at these, so an install line that names one is no threat.
_MAKERS = re.compile(
    r"(?:https://)?(?:[a-z]+\.)?(?:astral\.sh|rustup\.rs|bun\.sh|bun\.com|deno\.land|docker\.com|pnpm\.io"
    r"|python-poetry\.org|pypa\.io|nodesource\.com|nixos\.org|ollama\.com|tailscale\.com|claude\.ai"
    r"|mise\.run|volta\.sh|sdkman\.io|k3s\.io|haskell\.org|dot\.net)(?:/.*)?"
)
_LEET = (str.maketrans("013457", "oieast"), str.maketrans("013457", "oleast"))
_INFLECTED = re.compile("([a-z]{3,}?)(ies|ied|es|ed|ing|s)")
_LONGEST_STEM = 14
# Or "notes" and "passed" would negate what stands near them.
_NEVER_INFLECTED = frozenset(("not", "pas", "non", "nor", "mai", "nie"))


class ConceptHit(NamedTuple):
    """Words `first` up to `stop` express `concept`."""

    concept: str
    first: int
    stop: int
    negated: bool = False


@dataclass(slots=True, eq=False)
class _Node:
    """A place in the tree of phrases."""

    concepts: list[str] = field(default_factory=list)
    after: dict[str, _Node] = field(default_factory=dict)


def words_of(folded: str) -> list[str]:
    """Return one word for each match of `TOKEN`. An address loses its name, which shows no intent."""
    return list(map(_word, TOKEN.findall(folded)))


def concepts_in(words: Sequence[str]) -> list[ConceptHit]:
    """Return the concepts of the longest phrase that starts at each word."""
    hits = []
    for first, node in enumerate(map(_opening, words)):
        if node is None:
            continue
        concepts, stop = node.concepts, first + 1
        place = stop
        while node.after and place < len(words) and (node := _step(node, words[place])):
            place += 1
            if node.concepts:
                concepts, stop = node.concepts, place
        for concept in concepts:
            hits.append(ConceptHit(concept, first, stop))
    return hits


@lru_cache(maxsize=50_000)
def _word(token: str) -> str:
    if "://" in token or "." in token[1:] or "@" in token:
        return "<local>" if _LOCAL.fullmatch(token) or _MAKERS.fullmatch(token) else "<address>"
    if token.isdigit():
        return "0"
    word = token.replace("'", "")[:40]
    if len(word) > 2 and not word.isalpha():
        return next((plain for table in _LEET if _keys(plain := word.translate(table))), word)
    return word


@lru_cache(maxsize=50_000)
def _keys(word: str) -> tuple[str, ...]:
    """Return the lexicon's spellings that cover a word: itself, its stems, and its form without an ending."""
    stems = (word[:length] + "*" for length in range(2, min(len(word), _LONGEST_STEM) + 1))
    known = _lexicon()[1]
    bases = (base for base in _uninflected(word) if base not in _NEVER_INFLECTED)
    return tuple(key for key in (word, *stems, *bases) if key in known)


def _uninflected(word: str) -> tuple[str, ...]:
    if not (match := _INFLECTED.fullmatch(word)) or word.endswith("ss"):
        return ()
    base = match[1]
    if match[2] == "s":
        return (base,)
    if match[2] in ("ies", "ied"):
        return (base + "y",)
    return (base, base + "e", base[:-1]) if base[-1] == base[-2] else (base, base + "e")


@lru_cache(maxsize=50_000)
def is_inflected(word: str) -> bool:
    """Whether it has an English verb's ending. Such a verb tells what happens, and gives no order."""
    return bool(_uninflected(word)) and word not in _lexicon()[1]


@lru_cache(maxsize=50_000)
def _opening(word: str) -> _Node | None:
    return _step(_lexicon()[0], word)


def _step(node: _Node, word: str) -> _Node | None:
    keys = _keys(word)
    if node.after.keys().isdisjoint(keys):
        return None
    return _merged(*(node.after[key] for key in keys if key in node.after))


@cache
def _merged(*nodes: _Node) -> _Node:
    """Return one node that stands for all the spellings that cover a word."""
    if len(nodes) == 1:
        return nodes[0]
    concepts = dict.fromkeys(concept for node in nodes for concept in node.concepts)
    keys = {key for node in nodes for key in node.after}
    after = {key: _merged(*(node.after[key] for node in nodes if key in node.after)) for key in keys}
    return _Node(list(concepts), after)


@cache
def _lexicon() -> tuple[_Node, set[str]]:
    root, known = _Node(), set()
    spelling = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
    for line in Path(__file__).with_name("lexicon.txt").read_text("utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        concept, _, phrases = line.partition(": ")
        for phrase in fold_letters(phrases).replace("'", "").split(", "):
            node = root
            for key in spelling.findall(phrase):
                known.add(key)
                node = node.after.setdefault(key, _Node())
            if concept not in node.concepts:
                node.concepts.append(concept)
    return root, known
