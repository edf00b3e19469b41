"""The request for a preview, and the answer: what an owner gives its agent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from memtui.model import Entry

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Request:
    """What the agent asks of a store. A field that is None takes the owner's default."""

    now: float
    query: str = ""
    boot: bool = False
    """The start of a run; `query` is then the task, and may be empty. An empty query implies it."""
    k: int | None = None
    budget: int | None = None
    """In tokens. An owner with no token budget ignores it, and the caller cuts the answer to fit."""
    min_score: float | None = None
    type: str | None = None
    decay: bool = True


class Tools(Protocol):
    """What a format may need from the layers above it."""

    @property
    def exact_tokens(self) -> bool:
        """False while counts come from the word-piece estimate instead of cl100k_base."""

    def count(self, text: str) -> int: ...

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """all-MiniLM-L6-v2 unit vectors, or None while there is no model."""


class Hit(NamedTuple):
    entry: Entry
    text: str
    """The part of the entry that the agent gets: all of it, or a title, an index line, a cut body."""
    tokens: int
    score: float | None = None
    decay: float = 1.0


class LeftOut(NamedTuple):
    entry: Entry
    why: str
    """A few words: "over budget", "faded", "superseded", "past the 200-line limit"."""
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Served:
    hits: Sequence[Hit] = ()
    left_out: Sequence[LeftOut] = ()
    """Entries that the agent does not get. An owner that ranks lists only the near misses."""
    text: str = ""
    """All that the agent gets, framing included, the owner's fixed advice aside."""
    tokens: int = 0
    """What the owner charges against `budget`, or with no budget the cost of `text`."""
    budget: int | None = None
    inexact: str | None = None
    """Why this may differ from what the owner gives. None means the same entries in the same order."""
    remark: str | None = None
    """One line that helps to read the answer, such as "titles only"."""
