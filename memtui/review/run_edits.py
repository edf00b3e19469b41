"""Works out how to take one run's lines out of a waiting change, and leave everyone else's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from memtui.provenance.conversation import removed_lines
from memtui.provenance.history import FileHistory
from memtui.provenance.write import Write, is_stamp, line_hash
from memtui.review.file_diff import FileDiff, Hunk
from memtui.stores.entry_files import front_matter_lines


class HunkEdit(NamedTuple):
    """What is to stand in place of a hunk's added lines."""

    hunk: Hunk
    lines: Sequence[str]
    is_whole: bool
    """Nobody else had a hand in the hunk."""
    unknown: int = 0
    """How many lines the run replaced whose text is no longer on record."""

    @property
    def changes_text(self) -> bool:
        return list(self.lines) != list(self.hunk.added)


class RunInFile:
    def __init__(self, run_id: str, file: FileDiff, history: FileHistory) -> None:
        self._run_id, self._file, self._history = run_id, file, history
        self._writes = [origin and origin.write for origin in history.origins(file.after)]
        self._body = front_matter_lines(file.after)

    def edits(self) -> list[HunkEdit]:
        return [self._edit(hunk) for hunk in self._file.hunks]

    def _is_own(self, write: Write | None) -> bool:
        return write is not None and write.run.id == self._run_id

    def _is_filler(self, line: str, at: int) -> bool:
        """Whether a line says nothing of who changed the file."""
        is_new_front_matter = (
            self._file.status == "new"
            and at < self._body
            and (not self._writes[at] or self._is_own(self._writes[at]))
        )
        return not line.strip() or is_new_front_matter or is_stamp(line)

    def _edit(self, hunk: Hunk) -> HunkEdit:
        added = {
            at: line for at, line in enumerate(hunk.added, hunk.new_start) if not self._is_filler(line, at)
        }
        own = {at: write for at in added if (write := self._writes[at]) and self._is_own(write)}
        removed = [
            line for at, line in enumerate(hunk.removed, hunk.old_start) if not self._is_filler(line, at)
        ]
        taken = [line for line in removed if self._took(line)]
        covered = {write: self._covered_by(write) for write in dict.fromkeys(own.values())}
        if len(own) == len(added) and len(taken) == len(removed) and not any(covered.values()):
            return HunkEdit(hunk, hunk.removed if own or taken else hunk.added, is_whole=True)
        if not (own or taken):
            return HunkEdit(hunk, hunk.added, is_whole=False)
        lines: list[str] = [] if own else list(taken)
        unknown, after_gap = 0, False
        for at, line in enumerate(hunk.added, hunk.new_start):
            if write := own.get(at):
                if at == min(own):
                    lines += taken
                if keys := covered.pop(write, None):
                    back = [old for old in removed_lines(write) if line_hash(old) in keys]
                    lines += back
                    unknown += max(0, len(keys) - len(back))
                after_gap = True
            elif line.strip() or not (after_gap and self._ends_blank(lines, hunk)):
                lines.append(line)
                after_gap = False
        if after_gap and lines and not lines[-1].strip() and hunk.added[-1].strip():
            lines.pop()
        return HunkEdit(hunk, lines, is_whole=False, unknown=unknown)

    def _ends_blank(self, lines: Sequence[str], hunk: Hunk) -> bool:
        above = lines or self._file.after[: hunk.new_start]
        return not above or not above[-1].strip()

    @cached_property
    def _present(self) -> set[bytes]:
        return set(map(line_hash, self._file.after))

    def _took(self, line: str) -> bool:
        """Whether the run removed the line, and nobody has since replaced what it wrote in its place."""
        write = self._history.remover(line)
        if not (write and self._is_own(write)):
            return False
        later = (self._history.remover_of(key) for key in write.added)
        return (
            not write.added
            or any(key in self._present for key in write.added)
            or all(map(self._is_own, later))
        )

    def _covered_by(self, write: Write) -> set[bytes]:
        """Return the lines that a write replaced, which others had added since the last review."""
        earlier = self._history.writes[: self._history.writes.index(write)]
        own = {key for each in earlier if self._is_own(each) for key in each.added}
        return set(write.removed) - self._present - own - set(map(line_hash, self._file.before))
