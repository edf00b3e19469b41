"""Formats that other packages add through the `memtui.formats` entry point."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from memtui.errors import MemtuiError, Refused, Unreadable
from memtui.model import Edit
from memtui.stores.base import Image, Snapshot, Store
from memtui.stores.places import Places
from memtui.stores.served import Request, Served, Tools

GROUP = "memtui.formats"

_Result = TypeVar("_Result")


def plugin_classes(built_in_ids: Iterable[str]) -> list[type[Store]]:
    """Load the plugins' store classes in order of name. One that fails is reported and left out."""
    if not _any_package_declares_one():
        return []
    from importlib.metadata import entry_points

    try:
        points = sorted(entry_points(group=GROUP), key=lambda point: point.name)
    except Exception as error:
        _warn(f"no format plugins are used, as a package's entry points cannot be read: {_describe(error)}")
        return []
    classes: list[type[Store]] = []
    for point in points:
        name = f"the format plugin {point.name} ({point.value})"
        taken = [*built_in_ids, *(other.ledger_id for other in classes)]
        try:
            classes.append(_guarded(_checked(point.load(), taken), name))
        except (Exception, SystemExit) as error:
            _warn(f"{name} is not used: {_describe(error)}")
    return classes


def _any_package_declares_one() -> bool:
    """Look for the group's name by hand: `importlib.metadata` would slow every start, plugins or not."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):
                if name.endswith((".dist-info", ".egg-info")):
                    with (
                        suppress(OSError),
                        open(os.path.join(folder, name, "entry_points.txt"), "rb") as file,
                    ):
                        if GROUP.encode() in file.read():
                            return True
    return False


def _checked(loaded: object, taken_ids: Sequence[str]) -> type[Store]:
    if not (isinstance(loaded, type) and issubclass(loaded, Store)):
        raise MemtuiError("it is not a store class")
    if loaded.__abstractmethods__:
        raise MemtuiError(f"it does not define {', '.join(sorted(loaded.__abstractmethods__))}")
    if not all(isinstance(name, str) and name for name in (loaded.ledger_id, loaded.format, loaded.owner)):
        raise MemtuiError("ledger_id, format and owner must be text")
    if loaded.ledger_id in taken_ids:
        raise MemtuiError(f"another format has the ledger_id {loaded.ledger_id}")
    return loaded


def _guarded(plugin: type[Store], name: str) -> type[Store]:
    """Return a subclass in which a bug of the plugin's makes its store fail, and nothing else."""

    def attempt(call: Callable[[], _Result], fallback: Callable[[str], _Result]) -> _Result:
        try:
            return call()
        except (MemtuiError, MemoryError):
            raise
        except Exception as error:
            return fallback(f"{name} failed: {_describe(error)}")

    def no_stores(why: str) -> list[Any]:
        _warn(why)
        return []

    def refuse(why: str) -> Image:
        raise Refused(f"not saved: {why}")

    class Guarded(plugin):  # type: ignore[valid-type,misc]
        @classmethod
        def discover(cls, places: Places) -> Iterable[Self]:
            discover = super().discover
            return attempt(lambda: list(discover(places)), no_stores)

        @classmethod
        def recognise(cls, path: Path) -> Iterable[Self]:
            recognise = super().recognise
            return attempt(lambda: list(recognise(path)), no_stores)

        def files(self) -> Iterable[Path]:
            files = super().files
            return attempt(lambda: list(files()), self._unreadable)

        def parse(self, image: Image) -> Snapshot:
            return attempt(lambda: plugin.parse(self, image), self._unreadable)

        def apply(self, snapshot: Snapshot, edits: Sequence[Edit], now: float) -> Image:
            return attempt(lambda: plugin.apply(self, snapshot, edits, now), refuse)

        def serve(self, snapshot: Snapshot, request: Request, tools: Tools) -> Served:
            return attempt(
                lambda: plugin.serve(self, snapshot, request, tools), lambda why: Served(inexact=why)
            )

        def _unreadable(self, why: str) -> Any:
            raise Unreadable(self.path, why)

    return Guarded


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, MemtuiError) else f"{type(error).__name__}: {error}"


@cache  # Discovery runs again and again while memtui watches; once is enough.
def _warn(message: str) -> None:
    print(f"memtui: {message}", file=sys.stderr)
