"""The contract between a format and the rest of memtui.

A format is pure: it turns an image (the store's bytes) into entries, and edits into a new image.
Reading, locking order, atomic writes, the journal, undo and crash recovery are shared.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self

from memtui.disk import limits
from memtui.disk.files import is_within, read_file
from memtui.disk.spellings import replace_in_bytes
from memtui.errors import Refused, Unreadable
from memtui.model import Add, Advice, Edit, Entry
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools
from memtui.stores.suggestion import Suggestion

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import TypeVar

    from memtui.disk.write import PartChanges

    # The default lets the layers above write a bare `Store` or `Snapshot`. `typing` has it from Python 3.13.
    T = TypeVar("T", default=Any)
else:
    from typing import TypeVar

    T = TypeVar("T")

Image = dict[str, bytes]
"""A store's parts: files by absolute path, and database rows by `database.Table.part`."""

Embed = Callable[[Sequence[str]], "NDArray[np.float32] | None"]
"""Gives all-MiniLM-L6-v2 unit vectors, or None if there is no model."""

UNCHANGED_FILES: ContextVar[Image | None] = ContextVar("unchanged_files", default=None)
"""Set by the reader while it reads a store: the files whose bytes it has, and knows to be current."""


class Duplicate(Refused):
    """A write that the owner's rules reject because the store already has the same memory."""

    def __init__(self, existing: Entry):
        super().__init__(f"not saved: it duplicates {existing.id}")
        self.existing = existing


@dataclass(frozen=True, slots=True)
class Abilities:
    """What a store can do. The layers above ask this, never which format it has."""

    own_ids: bool = False
    titles: bool = False
    """`Update.title` works."""
    types: tuple[str, ...] = ()
    """The types that `Add` and `Update` accept, the default first. Empty if the type cannot be set."""
    fields: tuple[str, ...] = ()
    """The names in `Entry.fields` that `Update.fields` can set."""
    pin: Literal["native", "moves", "none"] = "none"
    """What `Pin` does: set the owner's own flag, move the entry to where it is loaded, or nothing."""
    pin_effect: str = "the agent has no pins, so only memtui guards it"
    contexts: bool = False
    """`Add.context` works."""
    supersede: bool = False
    ranks: bool = False
    """The owner can answer a query. If not, `serve` is only asked for the start of a run."""
    decays: bool = False
    """The owner makes entries fade, as each `Entry.half_life` says."""
    lasting_type: str | None = None
    """A type that does not fade."""
    revisions_advance: bool = False
    """Undo must raise a revision number or update time, so it cannot just put the old bytes back."""


class Gauge(NamedTuple):
    """How full a capped store is."""

    used: int
    limit: int
    unit: str
    when_full: str
    """What the owner does when the store is full, in a few words."""


@dataclass(eq=False)
class Snapshot(Generic[T]):
    """A store as read at one moment."""

    image: Image
    entries: list[Entry]
    abilities: Abilities
    gauges: Sequence[Gauge] = ()
    read_only: str | None = None
    """Why nothing may be written, even by force: a newer version, a managed file."""
    owner_error: str | None = None
    """Why the owner cannot load what memtui has read."""
    repair: str | None = None
    """What `Store.repair` would do, if there is something to repair."""
    warnings: Sequence[str] = ()
    withheld: str | None = None
    """What the owner silently keeps from its agent, where the person would expect it to be loaded."""
    recut: Callable[[Entry], Sequence[Entry] | None] | None = None
    """Returns the entries into which one of an earlier release now falls, or None if it is still one."""
    parsed: T = field(kw_only=True)
    """The format's own parsed form, for `apply` and `serve`."""

    def __post_init__(self) -> None:
        """Set headings and lead-ins apart from the entries, and give each of both a key of its own."""
        self.with_structure = self.entries
        """The entries and the `structure`, in the store's order."""
        self.structure = [entry for entry in self.entries if entry.scaffold]
        if self.structure:
            self.entries = [entry for entry in self.entries if not entry.scaffold]
        self.by_key: dict[str, Entry] = {entry.key: entry for entry in self.with_structure if entry.id}
        if len(self.by_key) == len(self.with_structure):
            return
        self.by_key = {}
        repeats: dict[str, int] = {}
        for entry in self.with_structure:
            derived = not entry.id
            if derived:
                entry.id = entry.fingerprint[:8]
            plain = entry.id
            while entry.key in self.by_key:
                repeats[plain] = repeats.get(plain, 1) + 1
                entry.id = f"{plain}.{repeats[plain]}"
            if entry.id != plain and not derived:
                entry.advice += (Advice("odd", f"an earlier entry also has the id {plain}"),)
            self.by_key[entry.key] = entry


@dataclass(eq=False)
class Store(ABC, Generic[T]):
    """One store on disk. These fields alone must rebuild it: the journal reopens stores from them."""

    path: Path
    """The file or folder. The ledger keys on it, so it must not depend on how the store was found."""
    scope: Literal["project", "user"] = "project"
    project: Path | None = None
    """The project that it belongs to, if known. It may be gone."""
    boundary: Path | None = None
    """No link is followed out of this folder. Discovery sets it for stores inside a project."""

    ledger_id: ClassVar[str]
    """The name under which the ledger stores this class. It never changes once released."""
    format: ClassVar[str]
    """The name of the format in reports."""
    owner: ClassVar[str]
    """The agent's name for a person: "Claude Code"."""
    file_limit: ClassVar[int] = limits.TEXT_BYTES
    owner_writes_in_place: ClassVar[bool] = True
    """The owner overwrites its files in place, so a reader may see one half written."""
    owner_locks: ClassVar[bool] = False
    """`lock` keeps the owner out, so a write need not be checked again afterwards."""
    hazard_can_be_accepted: ClassVar[bool] = False
    """The person can accept the `hazard` once, and writes are allowed from then on."""
    follows_branches: ClassVar[bool] = False
    """The store is usually in git, so entries that come with a branch switch are not treated as new."""
    reads_any_name: ClassVar[bool] = False
    """The owner reads its files whatever their endings, so a copy kept among them has to be hidden."""
    entries_are_folders: ClassVar[bool] = False
    """An entry has several files, so it is reviewed as a whole, and no note goes here unless it is sent."""
    entries_travel: ClassVar[bool] = False
    """`Restore` can put an entry of another store of this class here, metadata and all."""

    @classmethod
    @abstractmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        """The stores that exist in this format's known places. Quick; never writes or raises."""

    @classmethod
    @abstractmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        """Return the stores at this absolute file or folder; none if it is not of this format.

        A damaged or missing file is claimed when its name and place tell the format. Never raises.
        """

    @abstractmethod
    def parse(self, image: Image) -> Snapshot[T]:
        """Turn the store's bytes into entries. An empty image is an empty store. Raises only `Unreadable`."""

    @abstractmethod
    def apply(self, snapshot: Snapshot[T], edits: Sequence[Edit], now: float) -> Image:
        """Return the whole image after the edits, or raise `Refused`. Changes neither disk nor `snapshot`.

        The edits' entries are from `snapshot`, and no entry is the target of two.
        """

    @abstractmethod
    def serve(self, snapshot: Snapshot[T], request: Request, tools: Tools) -> Served:
        """What the owner gives its agent."""

    @property
    def label(self) -> str:
        """A short name that tells it from the other open stores."""
        return f"{self.format} ({self.scope})"

    def for_project(self, project: Path) -> Self | None:
        """Return this store as its owner would keep it for another project, if it is filed by path."""
        return None

    def for_audit(self) -> Self:
        """Return this store with nothing left out on its own word, since a pull request can forge that."""
        return self

    @property
    def readers(self) -> Sequence[str]:
        """The agents that get its text, where those are not just its owner."""
        return ()

    def files(self) -> Iterable[Path]:
        """The files to read and to watch, present or not. Called several times a second."""
        return (self.path,)

    def watched(self) -> Iterable[Path]:
        """The files whose change means that the store has changed."""
        return self.files()

    def read(self) -> Image:
        image: Image = {}
        total, unchanged = 0, UNCHANGED_FILES.get()
        for path in self.files():
            data = unchanged.get(str(path)) if unchanged else None
            if data is None and self.may_follow(path) and not self.skips(path):
                data = read_file(path, self.file_limit)
            elif data is None and path == self.path:
                raise Unreadable(path, "is a link out of the project; name its target to open it")
            if data is not None:
                image[str(path)] = data
                total += len(data)
                if total > limits.STORE_BYTES:
                    raise Unreadable(
                        self.path, f"is over the limit of {limits.STORE_BYTES // limits.MIB} MiB"
                    )
        return image

    def skips(self, path: Path) -> bool:
        """Whether one of `files` is left unread."""
        return False

    def mode_of_new(self, data: bytes) -> int | None:
        """The permissions of a file that is created with these bytes, if not the usual ones."""
        return None

    def may_follow(self, path: Path) -> bool:
        return self.boundary is None or is_within(path, self.boundary)

    def within_bounds(self, image: Image, snapshot: Snapshot[T]) -> Image:
        """Return `image`, or raise `Refused` if one of its new files lies outside the boundary."""
        for part in image.keys() - snapshot.image.keys():
            if not self.may_follow(Path(part)):
                raise Refused(f"{part} leads out of the project by a link, so nothing was written")
        return image

    def lock(self) -> AbstractContextManager[object]:
        """The owner's lock, held from the last read to the rename."""
        return nullcontext()

    def write_rows(self, path: str, changes: PartChanges, force: bool) -> bool:
        """Change rows of a database, as `database.write_rows` does. An owner that caches them is asked to."""
        from memtui.disk.database import write_rows

        return write_rows(path, changes)

    def clear_stale_lock(self) -> None:
        """Remove a lock that a killed memtui left behind."""

    def hazard(self) -> str | None:
        """Why a write now could be lost or do harm, and what to do about it. `--force` overrides it."""
        return None

    def hazard_applies(self, written: Mapping[str, bytes | None]) -> bool:
        """Whether the `hazard` bears on a write of these parts. None stands for deleted, or not yet known."""
        return True

    def caveat(self, entry: Entry | None) -> str | None:
        """A warning to show after an edit, such as that the agent needs a restart."""
        return None

    def rewrite_caveat(self, before: Entry, after: Entry) -> str | None:
        """A warning to show after one entry's text was edited, such as that its summary has not."""
        return None

    def correction(
        self, changes: Sequence[tuple[Entry | None, Entry | None]], may_quote: Callable[[Entry], bool]
    ) -> Add | None:
        """The note that asks the owner's model to keep a person's changes, where one rewrites the store."""
        return None

    def dependants(self, snapshot: Snapshot[T], entry: Entry) -> Iterable[Entry]:
        """The other entries that may be deleted or reworded when `entry` is changed or deleted."""
        return ()

    def score(self, snapshot: Snapshot[T], entry: Entry, request: Request, tools: Tools) -> float | None:
        """The owner's score for one entry that `serve` did not mention, if it has one."""
        return None

    def near_duplicate(self, snapshot: Snapshot[T], text: str, tools: Tools) -> Entry | None:
        """The existing entry that the owner's model takes this text to duplicate. Called before locking."""
        return None

    def stored_vectors(self, snapshot: Snapshot[T]) -> Mapping[Entry, NDArray[np.float32]]:
        """The store's own unit vectors, where it says that all-MiniLM-L6-v2 made them."""
        return {}

    def with_vectors(
        self, before: Image, after: Image, embed: Embed, erasing: bool
    ) -> tuple[Image, list[str]]:
        """Return `after` with the vectors that the owner would not make itself, and remarks on any it lacks.

        Called once as an action is written, so that `apply` never waits for the model.
        """
        return after, []

    def older_bytes(self, snapshot: Snapshot[T], newest: int) -> range | None:
        """The bytes of the store's file that can be cut out to leave only so many entries, with their ids."""
        return None

    def suggestions(self, snapshot: Snapshot[T]) -> Sequence[Suggestion]:
        """Return the changes that wait in the owner's own inbox, worked out on the files as they are now."""
        return ()

    def repair(self, image: Image) -> Image:
        """Carry out the `repair` that a snapshot or an `Unreadable` offered, losing no memory."""
        raise Refused(f"{self.path}: memtui knows no repair for this")

    def scrub(self, snapshot: Snapshot[T], replacements: Mapping[str, str]) -> Image:
        """Replace these secrets wherever the store holds them: text, titles, metadata, history."""
        return {part: replace_in_bytes(data, replacements) for part, data in snapshot.image.items()}

    def erase_copies(self, replacements: Mapping[str, str]) -> list[str]:
        """Replace secrets in what the owner keeps beside the image, once that is written.

        It may be called again after a crash. Returns the copies that memtui cannot reach.
        """
        return []

    def erase_traces(self) -> list[str]:
        """Clear free pages and logs after a purge or redaction.

        Returns the copies that memtui cannot reach.
        """
        return []

    @property
    def identity(self) -> str:
        """The path with links resolved, so that one store has one history."""
        return os.path.realpath(self.path)
