"""Placeholders for the parts of a text that an editor must not hold.

An editor would show secrets, pass control characters to the terminal, and turn odd line ends into plain
ones. So each stands as a token while it is edited: a token that is left alone comes back exactly.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from memtui.detectors.mask import secrets_in
from memtui.errors import Refused
from memtui.model import digest
from memtui.text.safe import visible

_TOKEN = re.compile(r"‹(?:U\+([0-9A-F]{4,6})|secret ([0-9a-f]{4}))›")
_SUSPECT = re.compile(r"‹(?=U\+|secret )|[^\n\t -~‹]")


def _character_token(match: re.Match[str]) -> str:
    return match[0] if match[0] != "‹" and visible(match[0]) == match[0] else f"‹U+{ord(match[0]):04X}›"


def without_unseen(text: str) -> str:
    return _SUSPECT.sub(_character_token, text)


class Placeholders:
    def __init__(self, sources: Iterable[str], reveal: bool = False) -> None:
        self._reveal = reveal
        self._secrets: dict[str, str] = {}
        for text in sources:
            for found in secrets_in(text):
                self._name(text[found.start : found.end])

    def _name(self, secret: str) -> str:
        name = digest(secret)[:4]
        while self._secrets.setdefault(name, secret) != secret:
            name = digest(name)[:4]
        return name

    def cover(self, text: str, label: str = "") -> str:
        """`label` is a field's name, which may be all that marks its value as a secret."""
        lead = f"{label}: " if label else ""
        whole, pieces, done = lead + text, [], len(lead)
        for found in () if self._reveal else secrets_in(whole):
            start = max(found.start, done)
            pieces += [without_unseen(whole[done:start]), f"‹secret {self._name(whole[start : found.end])}›"]
            done = found.end
        covered = "".join((*pieces, without_unseen(whole[done:])))
        return covered.replace("\n", "‹U+000A›").replace("\t", "‹U+0009›") if label else covered

    def uncover(self, text: str) -> str:
        def original(match: re.Match[str]) -> str:
            if match[1]:
                return chr(code) if (code := int(match[1], 16)) <= 0x10FFFF else match[0]
            if match[2] not in self._secrets:
                raise Refused(f"{match[0]} stands for a secret that the entry no longer has; take it out")
            return self._secrets[match[2]]

        return _TOKEN.sub(original, text)
