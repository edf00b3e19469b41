"""Turns a project's path into Claude Code's folder name for it (its slug), and back."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

_LONGEST = 200
_FOLDERS_TO_TRY = 500


def slug_of(project: Path | str) -> str:
    slug = _dashed(str(project))
    if len(slug) <= _LONGEST:
        return slug
    data, number = str(project).encode("utf-16-le", "surrogatepass"), 0
    for at in range(0, len(data), 2):
        number = (number * 31 + data[at] + 256 * data[at + 1]) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:_LONGEST]}-{digits or 0}"


@lru_cache(maxsize=4096)  # Tracing each slug lists the same folders.
def _dashed(text: str) -> str:
    # JavaScript sees two units in a character beyond U+FFFF.
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", text)


def is_slug(name: str) -> bool:
    return re.fullmatch(r"(-|[A-Za-z]--)[A-Za-z0-9-]*", name) is not None


def project_behind(slug: str, known: Mapping[str, Path]) -> Path | None:
    """Return the existing folder that has this slug, or else the likeliest path of one that is gone.

    None where that cannot be told: a name set by hand, or a folder on the way that cannot be listed.
    """
    if slug in known and os.path.isdir(known[slug]):
        return known[slug]
    if not is_slug(slug):
        return None
    if not slug.startswith("-"):
        return known.get(slug) or Path(f"{slug[0]}:/{slug[3:].replace('-', '/')}")
    deepest, waiting, sure = Path("/"), [Path("/")], True
    for _ in range(_FOLDERS_TO_TRY):
        if not waiting:
            return (known.get(slug) or _guess_path(slug, deepest)) if sure else None
        folder = waiting.pop()
        if slug_of(folder) == slug:
            return folder
        deepest = max(deepest, folder, key=lambda path: len(str(path)))
        try:
            waiting += _steps_towards(slug, folder)
        except OSError:
            sure = False
    return None


def _steps_towards(slug: str, folder: Path) -> list[Path]:
    wanted = slug[:_LONGEST] if len(slug) > _LONGEST else f"{slug}-"
    with os.scandir(folder) as children:
        steps = [
            child.path for child in children if wanted.startswith(f"{_dashed(child.path)}-"[: len(wanted)])
        ]
    return [Path(step) for step in sorted(steps, reverse=True) if os.path.isdir(step)]


def _guess_path(slug: str, deepest: Path) -> Path | None:
    """Guess a missing project's path: one folder below `deepest`, or near the root, a folder per dash."""
    rest = slug[len(_dashed(str(deepest))) :].removeprefix("-")
    guess = deepest / (rest if len(deepest.parts) > 2 else rest.replace("-", "/").lstrip("/"))
    return None if os.path.exists(guess) else guess
