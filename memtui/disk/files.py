"""Reading files that other programs write, and decoding them as people save them."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memtui.disk import limits
from memtui.errors import Refused, Unreadable

_peek_boundary: ContextVar[Path | None] = ContextVar("peek_boundary", default=None)


def read_file(path: Path | str, limit: int) -> bytes | None:
    """Return the file's bytes, or None if it is not there. Never waits on a pipe or reads a device."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, f"is {describe_file_type(status.st_mode)}, not a regular file")
        if status.st_size <= limit:
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
                data = file.read(status.st_size + 1) or b""
                # It may be growing, or be one of those in /proc that have no size and no end.
                if len(data) > status.st_size:
                    data += file.read(limit + 1 - len(data)) or b""
            if len(data) <= limit:
                return data
        raise Unreadable(path, f"is larger than the limit of {limit // limits.MIB} MiB")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(path, f"cannot be read ({error.strerror})") from error


@contextmanager
def peeking_within(folder: Path | None) -> Iterator[None]:
    """Stop `peek` from following links out of `folder`, for the length of the block."""
    earlier = _peek_boundary.set(folder)
    try:
        yield
    finally:
        _peek_boundary.reset(earlier)


def peek(path: Path, size: int = 4096) -> bytes:
    """Return the start of a regular file as UTF-8 with no BOM, to recognise its format. Empty on failure."""
    try:
        boundary = _peek_boundary.get()
        if not path.is_file() or (
            boundary and path.is_relative_to(boundary) and not is_within(path, boundary)
        ):
            return b""
        with path.open("rb") as file:
            start = file.read(size)
    except OSError:
        return b""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return start.decode("utf-16", "replace").encode()
    return start.removeprefix(codecs.BOM_UTF8)


def describe_file_type(mode: int) -> str:
    if stat.S_ISDIR(mode):
        return "a folder"
    if stat.S_ISFIFO(mode):
        return "a named pipe"
    return "a socket" if stat.S_ISSOCK(mode) else "a device"


def walk(folder: Path, suffix: str | tuple[str, ...]) -> Iterator[Path]:
    """Yield the files below `folder` that end in `suffix`, in any letter case. Skips linked folders.

    After the last file, raises `Unreadable` if a folder could not be listed: its files are not gone.
    """
    seen = 0
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = sorted(name for name in folders if name != ".git")
        seen += len(names) + len(folders)
        if seen > limits.FILES:
            raise Unreadable(folder, f"holds more than the limit of {limits.FILES:,} files")
        yield from _files_among(parent, tuple(names), suffix)
    for error in errors:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            raise Unreadable(error.filename, f"is a folder that cannot be listed: {error.strerror}")


# Folders are polled, and making their paths costs more than listing and examining their files.
_path = lru_cache(maxsize=limits.FILES)(Path)


@lru_cache(maxsize=256)
def _files_among(parent: str, names: tuple[str, ...], suffix: str | tuple[str, ...]) -> tuple[Path, ...]:
    return tuple(_path(parent, name) for name in sorted(names) if name.lower().endswith(suffix))


def is_within(path: Path, folder: Path) -> bool:
    """Whether `path` is in `folder` once every link is followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


class Decoded(NamedTuple):
    """A file's text, with its line ends as found and no BOM, and the way to write it back."""

    text: str
    bom: bytes = b""
    encoding: str = "utf-8"

    @property
    def newline(self) -> str:
        first = self.text.find("\n")
        if first < 0:
            return "\r" if "\r" in self.text else "\n"
        return "\r\n" if self.text[first - 1 : first] == "\r" else "\n"

    @property
    def is_plain_utf8(self) -> bool:
        return not self.bom and self.encoding == "utf-8"

    def encode(self, text: str) -> bytes:
        try:
            return self.bom + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            character = f"U+{ord(text[error.start]):04X}"
            raise Refused(f"{character} cannot be saved in this {self.encoding} file") from error


_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode(path: Path | str, data: bytes, fallback: str | None = None) -> Decoded:
    """Read UTF-8, or UTF-16 with a BOM. `fallback` is for owners that write in the locale's encoding."""
    bom, encoding = next((mark for mark in _BOMS if data.startswith(mark[0])), (b"", "utf-8"))
    body = data[len(bom) :] if bom else data
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        if fallback and not bom:
            try:
                return Decoded(body.decode(fallback), b"", fallback)
            except UnicodeDecodeError:
                pass
        cause = f"byte 0x{body[error.start]:02X} is not valid {encoding.upper()}; save the file as UTF-8"
        raise Unreadable(path, cause, body.count(b"\n", 0, error.start) + 1) from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(path, "holds a NUL byte, so it is damaged or not UTF-8 text", line)
    return Decoded(text, bom, encoding)


def splice(text: str, cuts: Iterable[tuple[int, int, str]]) -> str:
    """Replace each (start, end) of `text` in one pass. Insertions at one point keep their order."""
    parts: list[str] = []
    done = 0
    for start, end, replacement in sorted(cuts, key=lambda cut: cut[:2]):
        if start < done:
            raise Refused("two of these changes touch the same text; make them one at a time")
        parts += (text[done:start], replacement)
        done = end
    return "".join((*parts, text[done:]))


def utf16_length(text: str) -> int:
    """Return the length in UTF-16 code units, as JavaScript counts it."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
