"""Rewrites a note as a section of an instruction file."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from memtui.model import Entry
from memtui.stores.notes import IndexedNotes
from memtui.stores.sections import SectionPart, outline, title_of, with_top_level
from memtui.stores.titles import as_words, is_slug, readable_title, says_more
from memtui.text.links import CODE, Link, with_links

_IMPORT = re.compile(CODE + r"|(?<!\S)@(?P<path>[^\s`*]*[^\s`*.,])", re.MULTILINE)
_FEWEST_WORDS = 5


def section_level(root: SectionPart) -> int:
    """Return the level at which a new last heading comes under no other section, only under a title."""
    if not any(part.rank == 1 for part in root.walk()):
        return 2
    first = [part for part in root.children if part.heading]
    holds_only_a_list = not any(part.heading for part in first[0].children) and any(
        part.kind in ("item", "steps") for part in first[0].walk()
    )
    return 2 if len(first) == 1 and not holds_only_a_list else 1


@dataclass(frozen=True)
class NoteAsSection:
    notes: IndexedNotes
    note: Entry
    target: Path
    project: Path | None
    """Links from the target may lead only to files in this folder, since it is shared with others."""

    def text(self, level: int) -> str:
        body, heading = self.note.text, readable_title(self.note)
        if title := title_of(outline(body, self.note.id)):
            heading = heading if is_slug(title.heading) else title.heading
            body = body[: title.start] + body[title.own_end :]
        parts = [f"{'#' * level} {heading}"]
        for summary in self.notes.summaries(self.note):
            if says_more(summary, " ".join((*parts, body)), _FEWEST_WORDS):
                parts.append(summary[0].upper() + summary[1:] + "." * summary[-1].isalnum())
        parts.append(with_top_level(body, level + 1).strip("\n"))
        text = with_links("\n\n".join(filter(None, parts)), self._link)
        return _IMPORT.sub(self._not_an_import, text)

    def _link(self, link: Link) -> str | None:
        """Return the link as it works from the target, or else its words."""
        own = Path(self.notes.path_of(self.note))
        named = self.notes.note_named(link.name or os.path.basename(link.path))
        if named and is_slug(link.label) and self.notes.note_named(link.label) is named:
            link = link._replace(label=as_words(link.label))
        if link.name:
            places = [Path(self.notes.path_of(named))] if named else []
        elif link.is_local:
            places = [folder / link.path for folder in (own.parent, self.project) if folder]
        else:
            return None
        found = next((Path(os.path.normpath(each)) for each in places if os.path.exists(each)), None)
        if found and found != own and self.project and found.is_relative_to(self.project):
            return link.to(os.path.relpath(found, self.target.parent))
        is_telling = link.path and not named and link.path not in link.label
        return f"{link.label} (`{link.path}`)" if is_telling else link.label

    def _not_an_import(self, match: re.Match[str]) -> str:
        """In an instruction file `@path` loads that file, which it did not do in the note."""
        path = (match["path"] or "").partition("#")[0]
        may_import = path and (re.search(r"[./]", path) or os.path.exists(self.target.parent / path))
        return f"`{match[0]}`" if may_import else match[0]
