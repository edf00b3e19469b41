"""Taking back part of a change: one hunk, or sentences that it lost. The rest of it stays in the inbox."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.actions.revert import Revert
from memtui.disk.files import decode
from memtui.errors import Refused
from memtui.ledger.plan import Draft
from memtui.model import Restore
from memtui.review.changes import InboxChange
from memtui.review.file_diff import FileDiff, Hunk
from memtui.review.lost_text import LostSentence
from memtui.stores.entry_files import front_matter_lines, lines_of, lines_with_ends
from memtui.text.placement import placed_as_before
from memtui.text.plural import counted


@dataclass(frozen=True)
class RevertHunk(Action):
    file: FileDiff
    hunk: Hunk

    verb = "revert"
    done = "reverted"

    def resolve(self, context: ActionContext) -> Action:
        """A file that came or went as a whole is reverted as entries, so that its index line follows."""
        if not self.file.whole_file or self.file.status in ("new", "removed"):
            return Revert(self.hunk.entries)
        return self

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.file.store]

    def plan(self, plan: ActionPlan) -> str:
        file, hunk = self.file, self.hunk
        draft, name = plan.drafts[file.store], os.path.basename(file.path)
        refuse_if_changed(draft, file)
        hunks = _with_other_ends(file, hunk)
        replace_lines(
            draft,
            file.path,
            *((range(each.new_start, each.new_start + len(each.added)), each.removed) for each in hunks),
        )
        plan.count = 1
        what = "the change" if len(hunks) == 1 else "both ends of the move"
        return f"reverted {what} at line {hunk.new_start + 1} of {name}"


def _with_other_ends(file: FileDiff, hunk: Hunk) -> list[Hunk]:
    """Add the hunks that lines moved to or from. Half of a move would drop a line, or repeat it."""

    def moved(each: Hunk) -> set[str]:
        ends = (*(each.removed[at] for at in each.moved_to), *(each.added[at] for at in each.moved_from))
        return {line.strip() for line in ends}

    lines, earlier = moved(hunk), set[str]()
    while lines != earlier:
        earlier, lines = lines, lines.union(*(ends for ends in map(moved, file.hunks) if ends & lines))
    return [each for each in file.hunks if moved(each) & lines] or [hunk]


@dataclass(frozen=True)
class RestoreLost(Action):
    """Put sentences back under their headings, in their own file or in the one that took its text."""

    change: InboxChange
    sentences: Sequence[LostSentence]

    verb = "restore"

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [self.change.store]

    def plan(self, plan: ActionPlan) -> str:
        draft = plan.drafts[self.change.store]
        files = {file.old_path or file.path: file for file in self.change.files}
        targets: dict[str, None] = {}
        for sentence in sorted(self.sentences, key=lambda sentence: (sentence.path, sentence.passage.start)):
            source = files[sentence.path]
            path = self.change.successor_of(sentence.path) or sentence.path
            if path not in draft.image:
                self._bring_back_empty(plan, source)
            now = lines_of(path, draft.image.get(path))
            at, lines = placed_as_before(now, source.before, sentence.line, sentence.passage)
            replace_lines(draft, path, (range(at, at), lines))
            targets[os.path.basename(path)] = None
        return f"restored {counted(len(self.sentences), 'sentence')} to {', '.join(targets)}"

    def _bring_back_empty(self, plan: ActionPlan, file: FileDiff) -> None:
        """Restore a note that went with no successor, with its front matter and index line but no text."""
        draft = plan.drafts[file.store]
        draft.edit([Restore(tracked.entry) for hunk in file.hunks for tracked in hunk.entries])
        now = lines_of(file.path, draft.image.get(file.path))
        replace_lines(draft, file.path, (range(front_matter_lines(now), len(now)), []))


def refuse_if_changed(draft: Draft, file: FileDiff) -> None:
    if lines_of(file.path, draft.image.get(file.path)) != list(file.after):
        raise Refused(f"{os.path.basename(file.path)} was changed by someone else, so nothing was written")


def replace_lines(draft: Draft, path: str, *changes: tuple[range, Sequence[str]]) -> None:
    """Make `changes`, given in the file's order. Other lines keep their bytes, and the file its encoding."""
    decoded = decode(Path(path), draft.image.get(path, b""))
    is_open_ended = bool(decoded.text) and not decoded.text.endswith(("\n", "\r"))
    kept = lines_with_ends(decoded.text + decoded.newline * is_open_ended)
    for span, lines in reversed(changes):
        kept[span.start : span.stop] = [line + decoded.newline for line in lines]
    text = "".join(kept).removesuffix(decoded.newline * is_open_ended)
    could_load = not draft.snapshot.owner_error
    draft.replace(draft.store.within_bounds({**draft.image, path: decoded.encode(text)}, draft.snapshot))
    if could_load and (error := draft.snapshot.owner_error):
        raise Refused(f"{path}: not saved, as {draft.store.owner} could not load it: {error}")
