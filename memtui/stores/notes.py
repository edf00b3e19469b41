"""The contract of a store that keeps linked notes, read on demand, under an index that is always loaded."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from memtui.model import Entry
from memtui.stores.base import Image, Snapshot

MayQuote = Callable[[str], bool]
"""Whether words of a note may be copied into a description and an index line."""


class MovedText(NamedTuple):
    """Text that went into one note."""

    sources: Sequence[Entry]
    """The entries that it came from, as they were."""
    note_id: str
    what: str
    """The text, named for a person: “Deploys” (12 lines)."""


class Rearranged(NamedTuple):
    image: Image
    moves: Sequence[MovedText] = ()


class IndexedNotes(ABC):
    """One reading of such a store. Its methods return new bytes and change nothing, or raise `Refused`."""

    index_name: str

    @abstractmethod
    def is_note(self, entry: Entry) -> bool:
        """Whether the entry is a note, and not a line of the index."""

    @abstractmethod
    def headings(self, entry: Entry | None) -> list[str]:
        """The names of the sections that `split` can take from a note, or else from the index."""

    @abstractmethod
    def split(
        self, entry: Entry | None, headings: Sequence[str], now: float, may_quote: MayQuote
    ) -> Rearranged:
        """Make a note of each named section of a note, or else of the index."""

    @abstractmethod
    def fit(
        self, pinned: Collection[Entry], waiting: Collection[Entry], now: float, may_quote: MayQuote
    ) -> Rearranged:
        """Move text out of the index until all of it is loaded. `pinned` stays, and `waiting` if it can."""

    @abstractmethod
    def path_of(self, note: Entry) -> str:
        """The absolute path of a note's file."""

    @abstractmethod
    def note_named(self, name: str) -> Entry | None:
        """The note that `[[name]]` means."""

    @abstractmethod
    def summaries(self, note: Entry) -> list[str]:
        """What is said of a note outside its text and goes when it goes: its description and index hooks."""

    @abstractmethod
    def as_merged(self, text: str, kept: Entry, absorbed: Sequence[Entry]) -> str:
        """Return a merged text with its links as they must be in `kept`, once the others are gone."""

    @abstractmethod
    def unlinked(self, note: Entry, remark: str) -> Image:
        """Turn the links to a note into their words and `remark`, other than its own index lines."""


class KeepsNotes(ABC):
    """Mixed into a `Store` whose notes can be split, fitted and promoted."""

    @abstractmethod
    def notes(self, snapshot: Snapshot) -> IndexedNotes: ...
