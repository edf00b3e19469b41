"""The sentences that a change took out, and that are now found nowhere."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from memtui.review.file_diff import FileDiff
from memtui.review.moved_text import words_of
from memtui.stores.entry_files import front_matter_lines
from memtui.text.passages import Passage, passages

_REWORDED = 0.6
"""A new sentence that holds this share of a lost one's words may be its rewording."""


class LostSentence(NamedTuple):
    path: str
    """The file that it stood in."""
    line: int
    """Its index in that file's `before`."""
    passage: Passage
    """Its span counts in the lines of `before`, joined."""
    nearest: str | None
    """A new sentence that may say the same in other words."""

    @property
    def text(self) -> str:
        return self.passage.text


def lost_sentences(
    files: Sequence[FileDiff], remaining: Iterable[str], is_index_line: Callable[[FileDiff, str], bool]
) -> list[LostSentence]:
    """Return what `files` removed and no text of `remaining` holds. Those with no rewording come first.

    Case, spacing and markup do not count. An index line only points at a note, so it is never lost.
    """
    removed = [
        (file, line, passage)
        for file in files
        for line, passage in _removed_passages(file)
        if passage.kind != "heading" and not is_index_line(file, file.before[line])
    ]
    if not removed:
        return []
    everything = f" {' '.join(word for text in remaining for word in words_of(text))} "
    added = _AddedSentences(files)
    lost: dict[str, LostSentence] = {}
    for file, line, passage in removed:
        if (plain := f" {' '.join(words_of(passage.text))} ") not in everything:
            path = file.old_path or file.path
            lost.setdefault(plain, LostSentence(path, line, passage, added.nearest(passage.text)))
    return sorted(lost.values(), key=lambda sentence: sentence.nearest is not None)


def _removed_passages(file: FileDiff) -> Iterator[tuple[int, Passage]]:
    gone = {hunk.old_start + at for hunk in file.hunks for at in range(len(hunk.removed))}
    if not gone:
        return
    starts = [0, *accumulate(len(line) + 1 for line in file.before)]
    body = starts[front_matter_lines(file.before)]
    for passage in passages(" " * (body - 1) + "\n" * bool(body) + "\n".join(file.before)[body:]):
        first, last = (bisect_right(starts, offset) - 1 for offset in (passage.start, passage.end - 1))
        if not gone.isdisjoint(range(first, last + 1)):
            yield first, passage


class _AddedSentences:
    def __init__(self, files: Sequence[FileDiff]) -> None:
        texts = ("\n".join(hunk.added) for file in files for hunk in file.hunks)
        self._texts = [passage.text for text in texts for passage in passages(text)]
        self._holders: dict[str, list[int]] = {}
        for number, text in enumerate(self._texts):
            for word in set(words_of(text)):
                self._holders.setdefault(word, []).append(number)

    def nearest(self, text: str) -> str | None:
        words = set(words_of(text))
        shared = Counter(number for word in sorted(words) for number in self._holders.get(word, ()))
        best = (
            self._texts[number] for number, count in shared.most_common(1) if count >= _REWORDED * len(words)
        )
        return next(best, None)
