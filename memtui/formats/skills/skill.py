"""One skill's files as an entry, and the files that an edit gives it."""

from __future__ import annotations

import base64
import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from memtui.disk.files import Decoded, decode
from memtui.errors import Refused, Unreadable
from memtui.formats.skills.locations import MAIN_FILE, is_main_file
from memtui.formats.skills.receipts import Files
from memtui.model import Add, Advice, Entry, Update
from memtui.stores.markdown import entry_text, front_matter

_RESTORED = re.compile(r"-restored\d{0,6}$")
_DESCRIPTION_WORDS = 24
_LONGEST_DESCRIPTION = 1024


def main_file_of(files: Files) -> str:
    return next(name for name in files if is_main_file(name))


def entry_of(root: Path, name: str, files: Files, unread: Mapping[str, str]) -> Entry:
    """`unread` describes the skill's files that were passed over, so that a new one counts as a change."""
    main = main_file_of(files)
    path = root / name / main
    source = decode(path, files[main]).text
    keys, start = front_matter.read(source), front_matter.length(source)
    description = keys.get("description", "").strip()
    rest = entry_text.trimmed(front_matter.change(source[:start], "description", None)).split("\n")[1:-1]
    title = keys.get("name") or _RESTORED.sub("", posixpath.basename(name))
    fields = [
        ("description", description),
        ("front matter", "\n".join(line for line in rest if line != f"name: {title}")),
        *((f"./{file}", shown(data)) for file, data in sorted(files.items()) if file != main),
        *((f"./{file}", what) for file, what in sorted(unread.items())),
    ]
    blank = len(source) - len(source[start:].lstrip(" \t\r\n"))
    return Entry(
        entry_text.trimmed(source[start:]),
        id=name,
        title=title,
        fields=tuple(field for field in fields if field[1]),
        where=f"{name}/{main}",
        file=str(path),
        line=len(re.findall(r"\r\n?|\n", source[:blank])) + 1,
        description=description,
        advice=tuple(_advice(keys)),
        raw={
            "skill": name,
            "files": {file: _kept(data) for file, data in files.items()},
            "modes": dict(_unusual_modes(f"{root}/{name}", files)),
            "unread": dict(unread),
        },
        place=keys,
    )


def _unusual_modes(folder: str, files: Files) -> Iterator[tuple[str, int]]:
    for file in files:
        with suppress(OSError):
            if (mode := os.stat(f"{folder}/{file}").st_mode & 0o777) not in (0o644, 0o664):
                yield file, mode


def modes_of(entry: Entry) -> dict[bytes, int]:
    """Return the permissions that the skill's files keep in another folder, by their content."""
    if not entry.is_skill or not (modes := entry.raw.get("modes")):
        return {}
    return {data: modes[file] for file, data in files_of(entry).items() if file in modes}


def described(path: str) -> str:
    """Return what stands for the content of a file that is not read."""
    with suppress(OSError):
        if os.path.islink(path):
            return f"(not read: a link to {os.readlink(path)})"
        return f"(not read: {os.path.getsize(path):,} bytes)"
    return "(not read)"


def check_restorable(old: Entry, present: Entry) -> None:
    """Refuse a revert that depends on a file that is not read, of which there is no copy."""
    had, has = (entry.raw.get("unread", {}).items() for entry in (old, present))
    folder = os.path.dirname(present.file)
    if new := has - had:
        raise Refused(f"not reverted: {folder}/{min(new)[0]} is not read. Remove it yourself, and try again")
    if (lost := had - has) and old.raw["files"] == present.raw["files"]:
        raise Refused(f"not reverted: memtui has no copy of {folder}/{min(lost)[0]}, which it does not read")


def listed_only(name: str, files: Files) -> Entry:
    """Return just what an agent's list of skills needs, which is much quicker."""
    keys = front_matter.read(files[main_file_of(files)].decode("utf-8-sig", "replace"))
    title, description = keys.get("name") or posixpath.basename(name), keys.get("description", "").strip()
    return Entry("", id=name, title=title, description=description, place=keys)


def _advice(keys: dict[str, str]) -> Iterable[Advice]:
    if tools := keys.get("allowed-tools"):
        yield Advice("info", f"while it runs, these need no permission: {' '.join(tools.split())[:200]}")
    if not keys.get("description"):
        yield Advice("info", "it has no description, and most agents list no skill without one")


def shown(data: bytes) -> str:
    """A script with one stray byte still runs, so only what has a NUL counts as binary."""
    try:
        return entry_text.trimmed(decode("", data, "latin-1").text) or "(empty)"
    except Unreadable:
        if data.startswith(b"#!"):
            return data.decode("latin-1").replace("\0", "")
        return f"(not text: {len(data):,} bytes, checksum {hashlib.sha256(data).hexdigest()[:32]})"


def _kept(data: bytes) -> str | list[str]:
    """Text stays text, so that erasing a secret reaches the ledger's copy."""
    if b"\0" in data:
        return ["base64", base64.b64encode(data).decode()]
    try:
        return data.decode()
    except UnicodeDecodeError:
        return ["latin-1", data.decode("latin-1")]


def files_of(entry: Entry) -> dict[str, bytes]:
    def restored(kept: str | list[str]) -> bytes:
        if isinstance(kept, str):
            return kept.encode()
        return base64.b64decode(kept[1]) if kept[0] == "base64" else kept[1].encode("latin-1")

    return {file: restored(kept) for file, kept in entry.raw["files"].items()}


def updated(edit: Update) -> Files:
    if edit.type or edit.title not in (None, edit.entry.title) or edit.fields.keys() - {"description"}:
        raise Refused("only a skill's text and description can be changed; its name is its folder's")
    files = files_of(edit.entry)
    main = main_file_of(files)
    for other in map(files_of, edit.absorbs):
        for file in other.keys() - {main_file_of(other)}:
            if files.setdefault(file, other[file]) != other[file]:
                raise Refused(f"not merged: both skills have a file {file}, and they differ")
    decoded = decode(edit.entry.file, files[main])
    source, description = decoded.text, edit.fields.get("description")
    if edit.text is not None:
        source = _with_text(decoded, edit.text)
        if description is None and edit.entry.description == _opening(edit.entry.text):
            description = _opening(edit.text)
    if description is not None and description != edit.entry.description:
        if not 0 < len(description.strip()) <= _LONGEST_DESCRIPTION:
            raise Refused(f"a skill's description has 1 to {_LONGEST_DESCRIPTION:,} characters")
        source = front_matter.change(source, "description", description.strip())
    return files | {main: decoded.encode(source)}


def _with_text(decoded: Decoded, text: str) -> str:
    source, text = decoded.text, entry_text.trimmed(text)
    start = front_matter.length(source)
    if not text or (not start and front_matter.length(text)):
        raise Refused("a skill's text cannot be empty, or start with front matter")
    old = source[start:].strip(" \t\r\n")
    if not old:
        return source.rstrip() + f"\n\n{text}\n".replace("\n", decoded.newline)
    start = source.index(old, start)
    new = entry_text.rewritten(old, "", text, decoded.newline)
    if entry_text.trimmed(new) != text:  # Among mixed line ends, a CR and an LF can run together.
        new = text.replace("\n", decoded.newline)
    return source[:start] + new + source[start + len(old) :]


def new_name(edit: Add) -> str:
    words = re.findall(r"[a-z0-9]+", (edit.title or edit.text)[:200].lower())
    stem = "-".join(words if edit.title else words[:4])[:48].rstrip("-") or "skill"
    return posixpath.join(posixpath.dirname(edit.beside.id), stem) if edit.beside else stem


def restored_name(name: str) -> str:
    return f"{_RESTORED.sub('', name)}-restored"


def created(name: str, edit: Add) -> Files:
    """One that replaces another takes over its other files, which its text may rely on."""
    files = files_of(edit.beside) if edit.beside and not edit.owner_rules else {}
    others = {file: data for file, data in files.items() if not is_main_file(file)}
    source = front_matter.change("", "name", posixpath.basename(name))
    source = _with_text(Decoded(front_matter.change(source, "description", _opening(edit.text))), edit.text)
    return {MAIN_FILE: Decoded(source).encode(source), **others}


def _opening(text: str) -> str:
    """Return whole words of the first line, as the description of a skill that was given none."""
    words = text.strip().lstrip("#").partition("\n")[0].split()[:_DESCRIPTION_WORDS]
    return " ".join(words)[:_LONGEST_DESCRIPTION] or "A skill"
