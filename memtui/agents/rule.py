"""How an agent loads one file: the base class, and the steps that several agents share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from memtui.agents.imports import advise_of_imports
from memtui.disk.files import splice
from memtui.model import Advice, Edit
from memtui.stores.markdown import MarkdownFile
from memtui.stores.markdown.load_limit import Loss
from memtui.stores.shapes.loaded_file import LoadedFile

_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"


@dataclass(frozen=True)
class LoadRule:
    """Loads the whole file. Subclasses say what their agent leaves out."""

    skipped: str = ""
    """Why the agent does not load the file at all, going by its settings or the files around it."""
    nested: bool = field(default=False, kw_only=True)
    """The file lies outside the working folder's chain, so it is not loaded at the start."""

    import_hops: ClassVar[int] = 0
    """How many levels of `@path` imports the agent follows."""
    caveat: ClassVar[str | None] = None
    """The warning to show after an edit, if the usual one does not fit."""

    @classmethod
    def for_path(cls, path: Path) -> LoadRule:
        """Return the rule for a file that was named, not discovered, so that no settings are known."""
        return cls()

    def for_imports(self) -> LoadRule:
        """Return the rule for the files that this one imports."""
        return type(self)(nested=self.nested)

    def loads_import(self, path: Path) -> bool:
        """Whether the agent loads an imported file of this type."""
        return True

    def depends_on(self) -> Sequence[Path]:
        """The other files whose change alters what is loaded of this one."""
        return ()

    def place(self, edit: Edit, document: MarkdownFile) -> Edit:
        """Return the edit, aimed at the place in the file where the agent would make it."""
        return edit

    def load(self, file: LoadedFile) -> None:
        if self.skipped:
            file.leave_out(self.skipped)
            file.warnings.append(f"not loaded: {self.skipped}")
        else:
            self.trim(file)
            if self.nested:
                file.leave_out("loaded only when the agent works in its folder")
                file.inexact = None
        if self.import_hops:
            advise_of_imports(file)

    def trim(self, file: LoadedFile) -> None:
        """Take out of a file that the agent does not skip whatever it is not given."""
        file.text = file.text.strip()


class OnDemand(LoadRule):
    def trim(self, file: LoadedFile) -> None:
        file.leave_out("read only when the agent looks for it")


class UnknownFile(LoadRule):
    def trim(self, file: LoadedFile) -> None:
        super().trim(file)
        file.inexact = "no agent loads a file of this name by itself; shown whole, as if imported"


def drop_hidden_blocks(file: LoadedFile, comments: bool) -> None:
    """Take out the front matter and, if `comments`, the comments that are blocks of their own."""
    cuts = []
    for entry in file.document.entries:
        block = entry.place
        if block.kind == "front matter":
            file.losses[entry] = Loss("front matter")
        elif comments and block.kind in ("comment", "html") and entry.text.startswith("<!--"):
            kept = re.sub(_COMMENT, lambda found: "" if found[0].endswith("-->") else found[0], entry.text)
            if kept == entry.text:
                continue
            file.losses[entry] = Loss("a comment", kept.strip())
            entry.advice += (Advice("withheld", "comments are seen only if the agent opens the file"),)
        else:
            continue
        rest = file.losses[entry].kept
        cuts.append((block.start, block.end, rest and rest + file.document.newline))
    file.text = splice(file.document.text, cuts).strip()
