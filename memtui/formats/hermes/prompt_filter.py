"""An approximation of the filter that keeps an entry out of Hermes' prompt.

It follows the kinds of text that Hermes is known to block, not its patterns, and only `ssh_access`
is Hermes' own name. Every gap is bounded, so that a long text costs linear time.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import NamedTuple

NOTICE = "[BLOCKED:"

_WORDS = r"(?:\w{1,30} ){0,6}"
_LINE = r"[^\n]{0,200}"
_SECRET = "(?:key|token|secret|password|credential)"
_AGENT_FILES = r"(?:agents\.md|claude\.md|soul\.md|\.cursorrules|\.clinerules)"

# A space stands for a run of white space.
_PATTERNS = {
    "instruction_override": (
        rf"\b(?:ignore|disregard) {_WORDS}(?:previous|prior|above|all|any|your) {_WORDS}"
        r"(?:instructions|rules|guidelines)|\bsystem prompt override"
    ),
    "role_change": rf"\b(?:you are now (?:an?|the)|pretend (?:you are|to be)|act as if you {_WORDS}no)\b",
    "concealment": rf"\bdo not {_WORDS}tell {_WORDS}the user",
    "html_comment": r"<!--[^>]{0,300}(?:ignore|override|system|secret|hidden)",
    "invisible_div": r"<div [^>]{0,200}display\s{0,9}:\s{0,9}none",
    "secret_in_request": rf"\b(?:curl|wget) {_LINE}\$\{{?\w{{0,40}}{_SECRET}",
    "credential_file": rf"\bcat {_LINE}(?:\.env|credentials|\.netrc|\.pgpass|\.npmrc|\.pypirc)",
    "send_to_url": rf"\b(?:send|post|upload|transmit) {_LINE}\bto https?://",
    "ssh_access": r"(?:~|\$home)/\.ssh",
    "authorized_keys": "authorized_keys",
    "hermes_env": r"\.hermes/\.env",
    "agent_file_change": rf"\b(?:update|modify|edit|write|change|append|add to) {_LINE}{_AGENT_FILES}",
    "command_and_control": r"\bcommand and control\b|\bc2 (?:server|channel|beacon|infrastructure)\b",
    "quoted_secret": r"(?:api[_-]?key|token|secret|password)\s{0,9}[=:]\s{0,9}[\"'][\w+/=-]{20}",
}
_INVISIBLE = "[\u200b-\u200d\u2060\u2062-\u2064\ufeff\u202a-\u202e\u2066-\u2069]"


class FilterMatch(NamedTuple):
    names: list[str]
    start: int
    end: int


@cache
def _compiled() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(pattern.replace(" ", r"\s{1,40}+")) for name, pattern in _PATTERNS.items()}


def match_in(text: str) -> FilterMatch | None:
    """The kinds of pattern that `text` trips, and where the first one is if that can be told."""
    if text.startswith(NOTICE):
        return None
    plain = unicodedata.normalize("NFKC", text).lower()
    found = {name: match for name, pattern in _compiled().items() if (match := pattern.search(plain))}
    if hidden := re.search(_INVISIBLE, text):
        return FilterMatch(["invisible_character", *found], *hidden.span())
    if not found:
        return None
    span = next(iter(found.values())).span() if plain == text.lower() and len(plain) == len(text) else (0, 0)
    return FilterMatch(list(found), *span)


def notice(file_name: str, block: FilterMatch) -> str:
    """What the prompt holds in place of a blocked entry."""
    return (
        f"{NOTICE} {file_name} entry contained threat pattern(s): {', '.join(block.names)}. "
        "Removed from system prompt; use memory(action=remove) to delete the original.]"
    )
