"""The rule files of Cursor, Kiro and Windsurf, whose front matter says when each is loaded."""

from __future__ import annotations

import re
from pathlib import Path
from typing import ClassVar, NamedTuple

from memtui.agents.imports import first_few
from memtui.agents.rule import LoadRule, drop_hidden_blocks
from memtui.agents.search import FileSearch
from memtui.formats.instruction_files import plain_name
from memtui.model import Advice
from memtui.stores.base import Gauge
from memtui.stores.markdown import front_matter
from memtui.stores.markdown.load_limit import Loss
from memtui.stores.shapes.loaded_file import LoadedFile

_BY_DESCRIPTION = "only when the agent picks it by its description"
_ON_REQUEST = "only when you mention the rule"
_KIRO_REFERENCE = r"#\[\[file:([^\]\n]{1,999})\]\]"
_WINDSURF_MEMORIES = ".codeium/windsurf/memories"


class EditorFile(LoadRule):
    """A file with no front matter, which is always loaded."""

    editor: ClassVar[str]
    most_characters: ClassVar[int] = 0

    def trim(self, file: LoadedFile) -> None:
        super().trim(file)
        file.inexact = f"{self.editor} does not document how it frames its rules"
        if self.most_characters:
            when_full = f"{self.editor} may not load the rest"
            file.gauges.append(Gauge(len(file.document.text), self.most_characters, "characters", when_full))


class CursorFile(EditorFile):
    editor = "Cursor"


class CursorRuleFile(CursorFile):
    def trim(self, file: LoadedFile) -> None:
        settings = front_matter.read(file.text)
        super().trim(file)
        if _word(settings, "alwaysApply") == "true":
            drop_hidden_blocks(file, comments=False)
        elif front_matter.items(settings.get("globs", "")):
            _give_for_files(file, settings["globs"])
        else:
            file.leave_out(_BY_DESCRIPTION if settings.get("description") else _ON_REQUEST)


class KiroFile(EditorFile):
    editor = "Kiro"

    def trim(self, file: LoadedFile) -> None:
        settings, is_first = front_matter.read(file.text), file.text.startswith("---")
        super().trim(file)
        if not is_first and settings:
            file.warnings.append("Kiro takes front matter only from the first line, so this is always loaded")
        elif (inclusion := _word(settings, "inclusion")) == "filematch":
            _give_for_files(file, settings.get("fileMatchPattern", ""))
        elif inclusion == "auto":
            _give_description(file, settings)
        elif inclusion == "manual":
            file.leave_out(_ON_REQUEST)
        else:
            drop_hidden_blocks(file, comments=False)
            if inclusion not in ("", "always"):
                file.inexact = "its `inclusion` is not one that memtui knows; shown as always loaded"
        for entry in file.document.entries:
            if names := re.findall(_KIRO_REFERENCE, entry.text):
                entry.advice += (Advice("info", f"pulls in {first_few(names)}, whose text is not in it"),)
                if entry not in file.losses:
                    file.inexact = "it pulls in files that are not shown or counted"


class WindsurfFile(EditorFile):
    editor = "Windsurf"


class WindsurfGlobalFile(WindsurfFile):
    most_characters = 6_000

    def trim(self, file: LoadedFile) -> None:
        super().trim(file)
        if any(file.path.parent.glob("*.pb")):
            file.warnings.append(
                "Windsurf's automatic memories beside it are encrypted, and are not reviewed; "
                "its Customizations panel edits them"
            )


class WindsurfRuleFile(WindsurfFile):
    most_characters = 12_000

    def trim(self, file: LoadedFile) -> None:
        settings = front_matter.read(file.text)
        super().trim(file)
        if (trigger := _word(settings, "trigger")) == "glob":
            _give_for_files(file, settings.get("globs", ""))
        elif trigger == "model_decision":
            _give_description(file, settings)
        elif trigger == "manual":
            file.leave_out(_ON_REQUEST)
        else:
            drop_hidden_blocks(file, comments=False)
            if trigger != "always_on":
                file.inexact = "it has no `trigger` that memtui knows; shown as always loaded"


class RuleFolder(NamedTuple):
    place: str
    ending: str
    rule: type[EditorFile]
    is_also_the_users: bool = False


RULE_FOLDERS = (
    RuleFolder(".cursor/rules", ".mdc", CursorRuleFile),
    RuleFolder(".kiro/steering", ".md", KiroFile, is_also_the_users=True),
    RuleFolder(".windsurf/rules", ".md", WindsurfRuleFile),
    RuleFolder(".devin/rules", ".md", WindsurfRuleFile),
)
RULES_BY_NAME = {".cursorrules": CursorFile, ".windsurfrules": WindsurfFile}


def rule_by_place(path: Path) -> type[LoadRule] | None:
    name, folder = plain_name(path), f"{path.parent}/"
    if name.endswith(".mdc"):
        return CursorRuleFile
    if name == "global_rules.md" and folder.endswith(f"/{_WINDSURF_MEMORIES}/"):
        return WindsurfGlobalFile
    fitting = (each for each in RULE_FOLDERS if f"/{each.place}/" in folder and name.endswith(each.ending))
    return next((each.rule for each in fitting), None)


def find(search: FileSearch) -> None:
    home, project = search.places.home, search.places.project
    search.offer(home / _WINDSURF_MEMORIES / "global_rules.md", WindsurfGlobalFile())
    for name, rule in RULES_BY_NAME.items():
        search.offer(project / name, rule(), project)
    for each in RULE_FOLDERS:
        users = [None] * each.is_also_the_users
        for folder in (*users, *search.project_folders):
            for path in search.files_in((folder or home) / each.place, each.ending, folder):
                search.offer(path, each.rule(), folder)


def _word(settings: dict[str, str], key: str) -> str:
    return settings.get(key, "").partition(" #")[0].strip().strip("\"'").lower()


def _give_for_files(file: LoadedFile, patterns: str) -> None:
    globs = front_matter.items(patterns)
    file.leave_out(f"only for files that match {first_few(globs)}" if globs else "it names no files to match")


def _give_description(file: LoadedFile, settings: dict[str, str]) -> None:
    file.leave_out(_BY_DESCRIPTION)
    file.text = settings.get("description", "")
    file.losses[file.document.entries[0]] = Loss(_BY_DESCRIPTION, file.text)
