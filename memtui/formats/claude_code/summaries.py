"""Makes hooks, descriptions and titles from a text, and recognises ones that were made so."""

from __future__ import annotations

import re
from collections.abc import Callable

from memtui.formats.claude_code.links import without_links

_HOOK_CHARS = 110
_TITLE_CHARS = 40
_LONGEST_COPY = 300

Form = Callable[[str], str]


def one_line(text: str) -> str:
    return " ".join(text.split())


def _words(text: str) -> str:
    return one_line(without_links(text[:2000])).lstrip("#>- ") or "note"


def _shortened(words: str, most: int) -> str:
    return words if len(words) <= most else f"{words[: most - 1].rsplit(' ', 1)[0]}…"


def _paragraph(text: str) -> str:
    return _words(text.partition("\n\n")[0])


def _line(text: str) -> str:
    return _words(text.partition("\n")[0])


def _sentence(text: str) -> str:
    return re.split(r"(?<=[.!?]) |(?<=。)", _paragraph(text), maxsplit=1)[0]


def hook_for(text: str) -> str:
    return _shortened(_paragraph(text), _HOOK_CHARS)


def title_for(text: str) -> str:
    return _shortened(re.sub(r"[\[\]|#*`]", "", _sentence(text)).strip(" .") or "note", _TITLE_CHARS)


def file_stem_for(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title[:200].lower()))[:50].strip("-") or "note"


_FORMS: tuple[Form, ...] = (hook_for, _sentence, _line, _paragraph, _words)
_STYLES: tuple[Form, ...] = (
    lambda words: words,
    lambda words: words.removesuffix("."),
    lambda words: words[:1].lower() + words[1:],
    lambda words: words[:1].lower() + words[1:].removesuffix("."),
)


def same_excerpt(words: str, old: str, new: str) -> str | None:
    """If `words` were copied from `old` or its opening, return the same excerpt of `new`; else None."""
    for form in _FORMS if words else ():
        copied = form(old)
        for style in _STYLES:
            if style(copied) == words:
                return style(_shortened(form(new), max(_LONGEST_COPY, len(copied))))
    return None
