"""Finds secrets by the label above them: a table's column, a lead-in or a heading."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from memtui.detectors.secrets import value_checks
from memtui.detectors.secrets.names import NameKind, names_in
from memtui.detectors.secrets.spans import SecretSpan, compiled
from memtui.detectors.secrets.value_reader import value_at
from memtui.text.passages import Passage, passages

_LONGEST_LABEL, _LONGEST_HEADER = 60, 1000
_AFTER_THE_NAME = r"s?[`*_ ]*(?:[:：]|\(.*|(?:for|of|on|to) .*)?[*_ ]*$"
_CELL = r"(?<=\|)[ \t]*+((?:\\\||[^|\n])*+)"
_ALONE = r"[\s.*]*(?:\(.*)?$"
_WHAT = {"password": "a password", "pin": "a password or PIN"}


def find(text: str, context: Sequence[str]) -> Iterator[SecretSpan]:
    """`context` holds the headings and lead-in above the text."""
    for passage in passages(text, context):
        label = passage.lead_in or (passage.headings[-1] if passage.headings else "")
        if passage.kind == "row":
            yield from _in_columns(text, passage, label)
        elif passage.kind != "heading" and (kind := _kind_named_by(_line_above(text, passage) or label)):
            yield from _value(text, passage.start, passage.end, kind)


def _line_above(text: str, passage: Passage) -> str:
    """Return the last line before the passage, if it ends with a colon."""
    line = (
        text[max(passage.start - 2 * _LONGEST_LABEL, 0) : passage.start]
        .rstrip(" \t\n-*>")
        .rpartition("\n")[2]
    )
    return line if line.endswith((":", "：")) else ""


def _in_columns(text: str, row: Passage, header: str) -> Iterator[SecretSpan]:
    cells = compiled(_CELL).finditer(text, row.start, row.end)
    for name, cell in zip(compiled(_CELL).finditer(header, 0, _LONGEST_HEADER), cells, strict=False):
        if kind := _kind_named_by(name[1]):
            yield from _value(text, *cell.span(1), kind)


@lru_cache(maxsize=256)
def _kind_named_by(label: str) -> NameKind | None:
    """Return the kind of secret that a label is about: "Database password", but not "Password rules"."""
    lowered = label.replace("İ", "i").lower()
    if len(label) <= _LONGEST_LABEL:
        singular = compiled(r"(?i)(?<=password)s\b").sub(" ", label)
        for name in names_in(singular, lowered):
            if name.sort != "maybe" and compiled(_AFTER_THE_NAME).match(lowered, name.end):
                return name.sort
    return None


def _value(text: str, start: int, end: int, kind: NameKind) -> Iterator[SecretSpan]:
    """Yield the value that stands alone between `start` and `end`, if it can be a secret of this kind."""
    value = value_at(cell := text[start:end], 0)
    if not value or not compiled(_ALONE).match(cell, value.after) or " " in value.text:
        return
    word = value.text
    if value_checks.is_stand_in(word) or value_checks.is_pointer(word) or value_checks.is_term(word):
        return
    if kind == "password":
        is_word = len(word) >= 4 and word[1:].islower() and not value_checks.is_talk(word)
        fits = is_word or value_checks.is_unlike_a_word(word) or (word.isdigit() and len(word) >= 4)
    elif kind == "pin":
        fits = len(word) >= 6 and value_checks.is_unlike_a_word(word) and value_checks.is_random(word)
    else:
        fits = len(word) >= 12 and value_checks.is_random(word)
    if fits:
        yield SecretSpan(start + value.start, start + value.end, _WHAT.get(kind, "a key or token"))
