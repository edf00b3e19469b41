"""The store: one folder of skills. Imports are late, for start-up time."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self

from memtui.disk import limits, locks
from memtui.disk.files import describe_file_type
from memtui.errors import Refused, Unreadable
from memtui.formats.skills import locations
from memtui.formats.skills.receipts import Files, Receipts, record_files
from memtui.model import Add, Advice, Delete, Edit, Entry, Restore, Update
from memtui.stores.base import Abilities, Image, Snapshot, Store
from memtui.stores.places import Places, repository_root
from memtui.stores.served import Request, Served, Tools
from memtui.text.plural import counted

_ABILITIES = Abilities(own_ids=True, fields=("description",))
_WAS_INSTALLED = Advice("info", "it was installed, and is no longer as its installer left it")
_LARGEST_OTHER_FILE = limits.MIB


@dataclass(eq=False)
class Skills(Store[list[Entry]]):
    """`Snapshot.parsed` has the skills that are as an installer left them. They are not entries."""

    trusts_installers: bool = field(default=True, repr=False)
    _modes: dict[bytes, int] = field(default_factory=dict, init=False, repr=False)
    """Of the files that the edits in hand carry from one folder to another."""

    ledger_id = "Skills"
    format = "skills"
    owner = "the agent"
    entries_travel = True
    reads_any_name = True
    entries_are_folders = True

    @classmethod
    def discover(cls, places: Places) -> Iterable[Self]:
        project = places.project
        stores = [cls(folder, "user") for folder in locations.users_folders(places)]
        for root in dict.fromkeys((project, places.cwd)):
            if root != places.home:
                stores += [
                    cls(root / place.folder, "project", project, project) for place in locations.PLACES
                ]
        found = [store for store in stores if places.look(store.path) and not store._is_empty()]
        # Agents' folders are often links to one another. The real one names the store.
        return sorted(found, key=lambda store: os.path.islink(store.path))

    @classmethod
    def recognise(cls, path: Path) -> Iterable[Self]:
        folder = next((each for each in (path, *path.parents) if locations.place_of(each)), None)
        if not folder and path.name == "skills" and any(path.glob(f"*/{locations.MAIN_FILE}")):
            folder = path
        if not folder:
            return []
        is_users = folder in locations.users_folders(Places.around(Path.home()))
        store = cls(folder, "user") if is_users else cls(folder, "project", repository_root(folder))
        return [store] if path == folder or store._reviews(path) else []

    @classmethod
    def at(cls, folder: Path, is_note: Callable[[Path], bool]) -> list[Self]:
        """Return a folder of any name as a store, if it has skills and no note outside them."""
        skills = {main.parent.name for main in folder.glob(f"[!.]*/{locations.MAIN_FILE}")}
        if not skills or Path.home().is_relative_to(folder):
            return []
        with suppress(Unreadable):
            notes = filter(is_note, locations.list_folder(folder).files)
            if all(note.relative_to(folder).parts[0] in skills for note in notes):
                return [cls(folder, "project", repository_root(folder))]
        return []

    def _is_empty(self) -> bool:
        with suppress(OSError):
            names = (name for name in os.listdir(self.path) if not name.startswith("."))
            return all(locations.is_linked_skill(f"{self.path}/{name}") for name in names)
        return False

    def _reviews(self, path: Path) -> bool:
        """Whether the path is part of an entry. If not, it is left to open as plain Markdown."""
        if not os.path.lexists(path):
            return False
        with suppress(Unreadable):
            return any(path.is_relative_to(self.path / each.id) for each in self.parse(self.read()).entries)
        return True

    def for_audit(self) -> Self:
        return replace(self, trusts_installers=False)

    @cached_property
    def _place(self) -> locations.SkillPlace:
        return locations.place_of(self.path) or locations.SkillPlace(f"{self.path.parent.name}/skills")

    @property
    def readers(self) -> Sequence[str]:
        return locations.readers_of(self.path)

    @property
    def label(self) -> str:
        is_inside = self.project in self.path.parents
        name = os.path.relpath(self.path, self.project) if is_inside else "/".join(self.path.parts[-2:])
        return f"{name} ({self.scope})"

    def files(self) -> Iterable[Path]:
        return locations.list_folder(self.path).files if self.may_follow(self.path) else ()

    def watched(self) -> Iterable[Path]:
        return (*self.files(), *filter(self.may_follow, filter(os.path.exists, record_files(self.path))))

    def skips(self, path: Path) -> bool:
        """A large asset or a pipe must not make all skills unreadable, nor a link lead to a private file."""
        if locations.is_main_file(path.name):
            return False
        try:
            status = os.lstat(path)
        except OSError:
            return False
        return not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_OTHER_FILE

    def parse(self, image: Image) -> Snapshot[list[Entry]]:
        from memtui.formats.skills.skill import described, entry_of, listed_only

        receipts = Receipts(self.path, self.scope == "user", self.may_follow)
        entries: list[Entry] = []
        installed: list[Entry] = []
        unread = list(self._unread(image))
        for name, files in self._skills_in(image).items():
            if self.trusts_installers and receipts.cover(name, files):
                installed.append(listed_only(name, files))
            else:
                folder = f"{self.path}/{name}/"
                own = (path for path, _ in unread if path.startswith(folder) and path not in image)
                passed_over = {path.removeprefix(folder): described(path) for path in own}
                entries.append(entry := entry_of(self.path, name, files, passed_over))
                if self.trusts_installers and receipts.mention(entry.title or name, files):
                    entry.advice += (_WAS_INSTALLED,)
        for entry in entries if unread else ():
            whys = (why for path, why in unread if path.startswith(f"{self.path}/{entry.id}/"))
            entry.advice += tuple(Advice("odd", f"not scanned: {why}") for why in islice(whys, 3))
        warnings = [f"not reviewed: {why}" for _, why in unread]
        if installed:
            warnings.append(f"not reviewed: {counted(len(installed), 'installed skill')}, unchanged since")
        return Snapshot(image, entries, _ABILITIES, warnings=warnings, parsed=installed)

    def _skills_in(self, image: Image) -> dict[str, dict[str, bytes]]:
        names = {part[len(str(self.path)) + 1 :]: part for part in sorted(image)}
        folders = {
            posixpath.dirname(name) for name in names if locations.is_main_file(posixpath.basename(name))
        }
        skills: dict[str, dict[str, bytes]] = {}
        for name, part in names.items():
            ends = (at for at, character in enumerate(name) if character == "/")
            if end := next((at for at in ends if name[:at] in folders), 0):
                skills.setdefault(name[:end], {})[name[end + 1 :]] = image[part]
        return skills

    def _unread(self, image: Image) -> Iterator[tuple[str, str]]:
        """Yield each path that was passed over, and why."""
        if not self.may_follow(self.path):
            return
        listing = locations.list_folder(self.path)
        for link in listing.links:
            if not locations.is_linked_skill(link):
                yield link, f"{link} is a link; name its target to open it"
        yield from ((clone, f"{clone} is a git clone") for clone in listing.clones)
        for main in listing.crowded:
            yield main, f"what {os.path.dirname(main)} has past {locations.MOST_FILES} files"
        for path in (path for path in listing.files if str(path) not in image):
            if self.skips(path):
                yield str(path), f"{path} is {_why_skipped(path)}"

    def apply(self, snapshot: Snapshot[list[Entry]], edits: Sequence[Edit], now: float) -> Image:
        from memtui.formats.skills import skill

        image = dict(snapshot.image)
        taken = {entry.id.casefold() for entry in (*snapshot.entries, *snapshot.parsed)}

        def put(name: str, files: Files) -> None:
            taken.add(name.casefold())
            for file, data in files.items():
                if (path := f"{name}/{file}") != posixpath.normpath(f"/{path}").lstrip("/"):
                    raise Refused(f"{path[:80]!r} cannot name a file inside this folder")
                image[f"{self.path}/{path}"] = data

        def free(stem: str, joint: str) -> str:
            names = (f"{stem}{joint}{number}" if number > 1 else stem for number in range(1, limits.FILES))
            return next(name for name in names if name.casefold() not in taken and not self._is_foreign(name))

        self._modes = {}
        for entry in (each for edit in edits for each in _sources(edit)):
            self._modes |= skill.modes_of(entry)
        # What leaves goes first, so that its name is free for what comes.
        for edit in edits:
            if not isinstance(edit, Add | Delete | Restore | Update):
                raise Refused("a skill has no mark for that; delete the old one instead")
            if isinstance(edit, Delete) and edit.spares_lead_in and _WAS_INSTALLED in edit.entry.advice:
                raise Refused(
                    f"not reverted: memtui has no copy of {edit.entry.id} as it was installed. "
                    "Edit it, delete it, or install it again"
                )
            if isinstance(edit, Restore) and edit.over:
                skill.check_restorable(edit.old, edit.over)
            if (
                old := edit.over
                if isinstance(edit, Restore)
                else None
                if isinstance(edit, Add)
                else edit.entry
            ):
                taken.discard(old.id.casefold())
                for file in old.raw["files"]:
                    del image[f"{self.path}/{old.id}/{file}"]
        for edit in sorted(edits, key=lambda edit: (isinstance(edit, Add), isinstance(edit, Restore))):
            if isinstance(edit, Update):
                put(edit.entry.id, skill.updated(edit))
            elif isinstance(edit, Restore):
                name = edit.old.raw["skill"]
                is_free = name.casefold() not in taken and not self._is_foreign(name)
                put(name if is_free else free(skill.restored_name(name), ""), skill.files_of(edit.old))
            elif isinstance(edit, Add):
                name = free(skill.new_name(edit), "-")
                put(name, skill.created(name, edit))
        return self.within_bounds(image, snapshot)

    def _is_foreign(self, name: str) -> bool:
        """Whether the name is that of a link, a clone or a category, which no skill may be written into."""
        folder = self.path / name
        is_category = not (folder / locations.MAIN_FILE).exists() and any(
            folder.glob(f"*/{locations.MAIN_FILE}")
        )
        return os.path.islink(folder) or os.path.lexists(folder / ".git") or is_category

    def mode_of_new(self, data: bytes) -> int | None:
        return self._modes.get(data, 0o755 if data.startswith(b"#!") else None)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Only Codex locks its skills. Afterwards, the folders that the write has emptied are removed."""
        folders = {folder for path in self.files() for folder in path.parents if self.path in folder.parents}
        is_codexs = self._place is locations.CODEX_MEMORIES
        with locks.flock(self.path.parent.with_suffix(".lock")) if is_codexs else nullcontext():
            yield
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()

    def serve(self, snapshot: Snapshot[list[Entry]], request: Request, tools: Tools) -> Served:
        from memtui.formats.skills.listing import serve

        return serve(snapshot, self.path, self._place.folder, tools)

    def caveat(self, entry: Entry | None) -> str | None:
        if self._place is locations.CODEX_MEMORIES:
            return "Codex's next consolidation may rewrite this skill"
        return "a running agent may keep its old list of skills"

    def erase_traces(self) -> list[str]:
        return [str(path) for name in (".archive", ".curator_backups") if (path := self.path / name).is_dir()]


def _sources(edit: Edit) -> Sequence[Entry]:
    """Return the skills whose files an edit writes anew."""
    if isinstance(edit, Add):
        return [edit.beside] if edit.beside else []
    return [edit.old] if isinstance(edit, Restore) else edit.absorbs if isinstance(edit, Update) else []


def _why_skipped(path: Path) -> str:
    with suppress(OSError):
        if not stat.S_ISREG(mode := os.lstat(path).st_mode):
            return "a link" if stat.S_ISLNK(mode) else describe_file_type(mode)
    return "over 1 MiB"
