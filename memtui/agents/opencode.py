"""OpenCode's own instruction files. Those that it shares with other agents go by their rules."""

from __future__ import annotations

import os
from pathlib import Path

from memtui.agents.rule import LoadRule
from memtui.agents.search import FileSearch
from memtui.agents.start.agents import files_of
from memtui.stores.agent_folders import opencode_folder
from memtui.stores.places import Places


class OpenCodeFile(LoadRule):
    caveat = "OpenCode reads this again for its next request"


def rule_by_place(path: Path) -> type[LoadRule] | None:
    is_own = path.match(".config/opencode/AGENTS.md") or path.name == "CONTEXT.md"
    return OpenCodeFile if is_own else None


def find(search: FileSearch) -> None:
    """Its start tells the files, so this only adds the name that no other agent has."""
    if os.path.isdir(opencode_folder(search.places)):
        search.nested_names["CONTEXT.md"] = OpenCodeFile()


def loaded_for_user(places: Places) -> set[Path]:
    """Return what is loaded with no project. The user's own settings may name a file anywhere."""
    own, environ = opencode_folder(places), {**places.environ, "OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
    return {part.path for part in files_of("opencode", Places(places.home, own, own, environ)).parts}
