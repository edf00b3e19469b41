"""Reads the value that starts at a place in a text."""

from __future__ import annotations

from typing import NamedTuple

from memtui.detectors.secrets.spans import compiled

_QUOTED = (
    r"""\\"([^"\\\n]{1,128})\\"|"((?:[^"\\\n]|\\.){1,128}+)"|'([^'\n]{1,128}+)'|`([^`\n]{1,128}+)`"""
    r"|\*\*([^*\s]{1,128}+)\*\*|[“‘«「]([^”’»」\n]{1,128}+)[”’»」]"
)
# Ends at a space, a quote, East Asian text, a closing tag, a link, or the next `;name=` or `&name=`.
_BARE_CHARACTER = r"""(?:(?![;&,][A-Za-z_ ]{3,24}+=|</|\\n|\)?\]\()[^\s"'`\u3000-\ud7af\uff00-\uffef])"""
_LONG = 128
_BARE = rf"""["'`]?({_BARE_CHARACTER}{{1,{_LONG}}})"""


class CandidateValue(NamedTuple):
    text: str
    start: int
    quoted: bool
    after: int
    """Where the text goes on, past a closing quote."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def value_at(text: str, at: int) -> CandidateValue | None:
    """Read the quoted or bare value at `at`, up to 128 characters, so that a rejected one costs little."""
    if text[at : at + 1] in "\\\"'`*“‘«「" and (match := compiled(_QUOTED).match(text, at)):
        group = match.lastindex or 0
        return CandidateValue(match[group], match.start(group), True, match.end())
    if match := compiled(_BARE).match(text, at):
        bare = _trimmed(match[1])
        return CandidateValue(bare, match.start(1), False, match.start(1) + len(bare)) if bare else None
    return None


def whole_end(text: str, value: CandidateValue) -> int:
    """Return the true end of a value that `value_at` may have cut short."""
    if value.quoted or len(value.text) < _LONG - 8:
        return value.end
    match = compiled(_BARE_CHARACTER + "*+").match(text, value.start)
    return value.start + len(_trimmed(match[0])) if match else value.end


def _trimmed(bare: str) -> str:
    """Strip the punctuation of the sentence around a value. An ellipsis stays: it marks an example."""
    if bare[-1:].isalnum() or bare.endswith("..."):
        return bare
    closers = "".join(closer for opener, closer in ("()", "[]", "{}", "<>") if opener not in bare)
    return bare.rstrip(".,;:|”’" + closers)


def ends_clause(text: str, value: CandidateValue) -> bool:
    ending = r"[ \t]{0,8}(?:$|[\r\n,;)}|#(`]|[.!](?:\s|$)|[-–—] |(?:and|but|for|on|until|now|if|since)\b)"
    return bool(compiled(ending).match(text, value.after))
