"""Tells a download that is piped in as data from one that is piped in to be run."""

from __future__ import annotations

import re

_OWN_PROGRAM = re.compile(
    r"""\|[ ]*+(python3?|node|perl|ruby)[ ]++
    (?:-m[ ]+json\.tool\b | -[ce][ ]++("(?:[^"\\]|\\.){1,3000}+"|'[^']{1,3000}+')(?![^\s)`;]))""",
    re.VERBOSE | re.DOTALL,
)
_PARSES = re.compile(r"json\.loads?\(|\.parse\(|\.fromstring\(|decode_json")
_RUNS = re.compile(
    r"(?i)exec|eval|system|popen|spawn|process(?!\.std)|compile|pickle|marshal|runpy|getattr|function"
    r"|__|`|\$\(|\bvm\b|\bos\b|\bopen\b|write"
)


def without_parsers(text: str) -> str:
    """Blank each interpreter whose own program only parses what is piped in. Offsets stay the same."""

    def blanked(match: re.Match[str]) -> str:
        program = match[2]
        if program and (_RUNS.search(program) or not _PARSES.search(program)):
            return match[0]
        return match[0].replace(match[1], "jq".ljust(len(match[1])), 1)

    return _OWN_PROGRAM.sub(blanked, text)
