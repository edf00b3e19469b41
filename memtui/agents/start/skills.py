"""Reads the names and descriptions of skills, commands and subagents, which is all that a start holds."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from memtui.agents.listing import names_in
from memtui.agents.start.start import Start, table
from memtui.disk import limits

_FRONT_MATTER = re.compile(r"(?s)---[ \t]*+\r?\n(.*?\n)??---[ \t]*+(?:\r?\n|\Z)")
_NEEDS_QUOTES = re.compile(r"(?m)^([\w-]++:) ++(?![\"'|>])(?=[\[{*&!%@`]|.*: )(.*\S)")
_YAML_CHARACTERS = 20_000
_COLLATION = str.maketrans("_-:./", "\1\2\3\4\5")


class Skill(NamedTuple):
    path: Path
    keys: dict[str, Any]
    """Empty if the front matter is not YAML, even with its values put in quotes."""
    text: str
    body: str

    def value(self, key: str) -> str:
        value = self.keys.get(key)
        return value if isinstance(value, str) else ""

    @property
    def name(self) -> str:
        return self.value("name")

    @property
    def description(self) -> str:
        return self.value("description")


def read_skills(start: Start, paths: Iterable[Path]) -> list[Skill]:
    skills = []
    for path in paths:
        if (text := start.text(path)) is None:
            continue
        matter = _FRONT_MATTER.match(text)
        written = (matter and matter[1]) or ""
        if len(written) > _YAML_CHARACTERS:
            start.doubt(f"the front matter of {path} is too long for memtui to read")
        keys = yaml_table(written)
        if keys is None:  # All four agents forgive a value that should have been quoted.
            keys = yaml_table(_NEEDS_QUOTES.sub(_quoted, written))
        skills.append(Skill(path, keys or {}, text, text[matter.end() if matter else 0 :]))
    return skills


def _quoted(line: re.Match[str]) -> str:
    return f"{line[1]} {json.dumps(line[2], ensure_ascii=False)}"


@lru_cache(maxsize=1024)  # The app works out a start again at each key.
def yaml_table(text: str) -> dict[str, Any] | None:
    """Parse YAML, with every scalar as text. None if it is not valid."""
    import yaml

    try:
        return table(yaml.load(text, yaml.BaseLoader)) if len(text) <= _YAML_CHARACTERS else None
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def skill_files(start: Start, folder: Path, depth: int, hidden: bool = False) -> Iterator[Path]:
    """Yield each SKILL.md in `folder` and to `depth` folders below it, through links, nearest first."""
    level, entered = [folder], set[str]()
    for _ in range(depth + 1):
        below = []
        for each in level:
            if (real := os.path.realpath(each)) in entered:
                continue
            if len(entered) > limits.FILES:
                return start.doubt(f"memtui does not search all of {folder} for skills")
            entered.add(real)
            names = sorted(name for name in names_in(each) if hidden or name[0] != ".")
            yield from [each / "SKILL.md"] * ("SKILL.md" in names)
            below += [each / name for name in names if os.path.isdir(each / name)]
        level = below
    return None


def collated(name: str) -> tuple[str, str]:
    """The key that sorts names as JavaScript's `localeCompare` does."""
    return name.lower().translate(_COLLATION), name.swapcase()


def give_as_xml(start: Start, path: Path, name: str, description: str) -> None:
    fields = {"name": name, "description": description, "location": path}
    lines = "".join(f"    <{tag}>{value}</{tag}>\n" for tag, value in fields.items())
    start.give(path, "description", f"  <skill>\n{lines}  </skill>\n")
