"""The Markdown files that a line links to."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from urllib.parse import unquote

_LINK = re.compile(r"\]\(<?([^()<>#\n]{1,500}?\.md)\b", re.IGNORECASE)


@lru_cache(maxsize=8192)  # Every action asks again about each line of the index.
def linked_paths(path: str, line: str) -> tuple[str, ...]:
    """`line` is from the file at `path`."""
    folder = posixpath.dirname(path)
    return tuple(
        posixpath.normpath(posixpath.join(folder, unquote(target))) for target in _LINK.findall(line)
    )
