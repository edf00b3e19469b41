"""Turns what is said of a note, such as its slug or its description, into words that a person would write."""

from __future__ import annotations

import re

from memtui.model import Entry
from memtui.stores.sections import outline, plain_words, title_of

_KNOWN_SHARE = 0.75


def readable_title(note: Entry, most: int = 80) -> str:
    """Return the note's own heading, name or index title, or else its slug as words."""
    heading = title_of(outline(note.text, note.id))
    names = [heading.heading if heading else "", note.title or "", dict(note.fields).get("index title", "")]
    names = [plain_words(name) for name in names if name]
    written = [name for name in names if not is_slug(name) and len(name) <= most]
    slugs = [name for name in names if is_slug(name) and len(name) <= most]
    return written[0] if written else as_words((*slugs, note.id.rpartition("/")[2])[0])


def is_slug(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z0-9._-]+|[\w.-]*_[\w.-]*|[\w.-]+\.md", name, re.ASCII))


def as_words(slug: str) -> str:
    """Drop the ending, and the type that agents put first: `feedback_real_db.md` gives "Real db"."""
    words = re.sub(r"[_-]+(?!\d\d(?:\D|$))|_", " ", slug.removesuffix(".md")).split()
    if len(words) > 1 and words[0] in ("feedback", "project", "reference"):
        del words[0]
    title = " ".join(words) or "Note"
    return title[0].upper() + title[1:]


def says_more(summary: str, text: str, fewest_words: int) -> bool:
    """Whether a description is a statement of its own, and not a label or an excerpt of the text."""
    words, known = re.findall(r"[a-z0-9]+|[^\W_]", plain_words(summary).lower()), text.lower()
    return len(words) >= fewest_words and sum(word[:5] in known for word in words) < _KNOWN_SHARE * len(words)
