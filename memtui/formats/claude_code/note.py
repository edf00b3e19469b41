"""One note file: front matter in any of its three forms, and a body."""

from __future__ import annotations

import posixpath
import re
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from memtui.disk.files import Decoded, decode
from memtui.errors import Refused, Unreadable
from memtui.formats.claude_code.links import NoteLink, links_in, name_key
from memtui.stores.markdown import entry_text, front_matter

_HEADING = re.compile(r"^#{1,6}[ \t]+(.{1,300})", re.MULTILINE)
_UNCLOSED = re.compile(r"---[ \t]*\n[\w-]+:")
_RESTORED = re.compile(r"\.restored\d{0,6}(?=\.md$)", re.IGNORECASE)
_SESSION = re.compile(r"[0-9a-f-]{36}")


class Note:
    """It depends only on its own file and never changes, so later readings of the folder share it."""

    def __init__(self, root: Path, file: str, data: bytes):
        self.root, self.file, self.data = root, file, data
        self.folder, self.path = posixpath.dirname(file), posixpath.join(root, file)
        self.lasting_name = _RESTORED.sub("", file)
        """A file restored beside a newer one of its name is still the same memory."""
        self.fault: str | None = None
        try:
            self.source = decode(root / file, data)
        except Unreadable as error:
            self.source = Decoded(data.decode(errors="replace"))
            self.fault = f"{file}, line {error.line}: {error.cause}"
        text = self.source.text
        self.head_end = front_matter.length(text)
        self.keys = front_matter.read(text[: self.head_end])
        self.body = entry_text.trimmed(text[self.head_end :])
        start = len(text) - len(text[self.head_end :].lstrip(" \t\r\n"))
        self.body_line = len(re.findall(r"\r\n?|\n", text[:start])) + 1
        self.name = self.keys.get("name", "")
        self.description = self.keys.get("description", "")
        self.type = self.keys.get(self.key_for("type"), "")
        self.modified = _time(self.keys.get(self.key_for("modified"), ""))

    @cached_property
    def links(self) -> list[NoteLink]:
        return list(links_in(self.body, str(self.root), self.folder))

    @cached_property
    def content(self) -> dict[str, str]:
        """The file's bytes as JSON values, for the ledger."""
        try:
            return {"source": self.data.decode()}
        except UnicodeDecodeError:
            return {"bytes": self.data.decode("latin-1")}

    @cached_property
    def front_matter_fault(self) -> str | None:
        """Why the agent cannot pick this note by its description, if it has front matter."""
        if self.head_end:
            return (
                None if self.description.strip() else "it has no description, which the agent picks notes by"
            )
        return "its front matter is never closed with ---" if _UNCLOSED.match(self.body) else None

    @cached_property
    def first_heading(self) -> str:
        found = _HEADING.search(self.body)
        return found[1].strip(" #") if found and "```" not in self.body[: found.start()] else ""

    @property
    def stem(self) -> str:
        return posixpath.basename(self.file)[: -len(".md")]

    @cached_property
    def names(self) -> set[str]:
        """The keys of the `[[links]]` that mean this file."""
        return {name_key(name) for name in (self.name, self.stem, f"{self.stem}.md") if name}

    def key_for(self, name: str) -> str:
        """Return the key as this file spells it: flat, or under `metadata`."""
        nested = f"metadata.{name}"
        return (
            nested
            if nested in self.keys or (self.keys.get("metadata") == "" and name not in self.keys)
            else name
        )

    @cached_property
    def other_front_matter(self) -> str:
        """Return the front matter, comments included, less the known fields and Claude Code's own keys."""
        session, node = self.key_for("originSessionId"), self.key_for("node_type")
        known = {
            "name": True,
            "description": True,
            self.key_for("type"): True,
            self.key_for("modified"): self.modified is not None,
            session: bool(_SESSION.fullmatch(self.keys.get(session, ""))),
            node: self.keys.get(node) == "memory",
        }
        head = self.source.text[: self.head_end]
        for key in filter(known.get, self.keys):
            head = front_matter.change(head, key, None)
        lines = map(str.strip, head.splitlines())
        return "\n".join(line for line in lines if line not in ("", "---", "metadata:"))

    def rewritten(self, body: str, keys: dict[str, str], now: float | None) -> bytes:
        """Return the file with this body and these keys. `now` updates `modified`, if the file has it."""
        if body == self.body and not keys:
            return self.data
        if self.fault:
            raise Refused(self.fault)
        head, rest = self.source.text[: self.head_end], self.source.text[self.head_end :]
        newline = self.source.newline
        if body != self.body:
            rest = _with_body(rest, body, newline)
        if now is not None and self.modified is not None:
            keys = {**keys, self.key_for("modified"): stamp(now)}
        if keys and not head:
            head = f"---{newline}---{newline}"
        for key, value in keys.items():
            head = _with_key(head, key, value)
        if head and not head.endswith(("\n", "\r")):
            head += newline
        if front_matter.length(head + rest) != len(head):
            raise Refused(f"{self.file}: the text would be read as front matter; start it with other words")
        return self.source.encode(head + rest)


def _with_key(head: str, key: str, value: str) -> str:
    changed = front_matter.change(head, key, value or None)
    # Claude Code writes its time stamp without quotes.
    return (
        changed.replace(f'modified: "{value}"', f"modified: {value}") if key.endswith("modified") else changed
    )


def _with_body(rest: str, body: str, newline: str) -> str:
    old = rest.strip(" \t\r\n")
    if not old:
        return rest + entry_text.written(body, "", newline) + newline
    start = len(rest) - len(rest.lstrip(" \t\r\n"))
    new = entry_text.rewritten(old, "", body, newline)
    if entry_text.trimmed(new) != body:  # In a file of mixed line ends, a CR and an LF can run together.
        new = entry_text.written(body, "", newline)
    return rest[:start] + new + rest[start + len(old) :]


def new_note(title: str, description: str, kind: str, body: str, now: float | None) -> str:
    """Return a new note's text, with nested front matter, or the older flat form if `now` is None."""
    keys = {"name": title, "description": description}
    if now is None:
        keys["type"] = kind
    else:
        keys |= {"metadata.node_type": "memory", "metadata.type": kind, "metadata.modified": stamp(now)}
    head = ""
    for key, value in keys.items():
        head = _with_key(head, key, value)
    return f"{head}\n{body}\n"


def stamp(now: float) -> str:
    return datetime.fromtimestamp(now, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _time(value: str) -> float | None:
    try:
        moment = datetime.fromisoformat(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
