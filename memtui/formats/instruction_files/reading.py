"""What a file's agent loads of it at the start of a session."""

from __future__ import annotations

import re
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import splice
from memtui.formats.instruction_files import roles
from memtui.formats.instruction_files.imports import HOPS, imports_in
from memtui.model import Advice, Entry
from memtui.stores.base import Gauge
from memtui.stores.markdown import MarkdownFile, front_matter
from memtui.stores.markdown.load_limit import Loss, fitting, lost_between, sort_out, units
from memtui.stores.served import Served, Tools

_CLAUDE_BYTES = 4 * limits.MIB
_SUMMARY_BYTES = 2_500 * 4
_COMMENT = r"(?s)<!--.*?(?:-->|\Z)"


class Reading:
    """Works out `text`, and notes on each entry what keeps it from the agent."""

    def __init__(self, path: Path, role: roles.Role, document: MarkdownFile) -> None:
        self.path, self.role, self.document = path, role, document
        self.text = document.text
        self.losses: dict[Entry, Loss] = {}
        self.gauges: list[Gauge] = []
        self.warnings: list[str] = []
        self.is_cut = False
        self.inexact: str | None = None
        self.remark: str | None = None
        if role.unloaded:
            self._leave_out(role.unloaded)
            self.warnings.append(f"not loaded: {role.unloaded}")
        else:
            _RULES[role.kind](self)
        if role.kind in HOPS:
            self._note_imports()
        if document.decoded.encoding != "utf-8":
            self.inexact = "the file is UTF-16, which the agent may not read; save it as UTF-8"
            self.warnings.append(self.inexact)

    def serve(self, tools: Tools) -> Served:
        hits, left_out = sort_out(self.document.entries, self.losses, tools)
        return Served(hits, left_out, self.text, tools.count(self.text), None, self.inexact, self.remark)

    @property
    def _size(self) -> int:
        return len(self.document.decoded.encode(self.document.text))

    def _leave_out(self, why: str, note: str = "") -> None:
        self.text, self.remark = "", why
        self.losses = dict.fromkeys(self.document.entries, Loss(why))
        for entry in self.document.entries if note else ():
            entry.advice += (Advice(note, why),)

    def _cut(self, start: int, end: int, why: str) -> None:
        self.is_cut = True
        self.losses = lost_between(self.document, start, end, why)
        self.text = self.document.text[:start] + self.document.text[end:]

    def _drop(self, comments: bool) -> None:
        """Take out the front matter, and the comments that are blocks of their own."""
        cuts = []
        for entry in self.document.entries:
            block = entry.place
            if block.kind == "front matter":
                self.losses[entry] = Loss("front matter")
            elif comments and block.kind in ("comment", "html") and entry.text.startswith("<!--"):
                kept = re.sub(
                    _COMMENT, lambda found: "" if found[0].endswith("-->") else found[0], entry.text
                )
                if kept == entry.text:
                    continue
                self.losses[entry] = Loss("a comment", kept.strip())
                entry.advice += (Advice("withheld", "comments are seen only if the agent opens the file"),)
            else:
                continue
            rest = self.losses[entry].kept
            cuts.append((block.start, block.end, rest and rest + self.document.newline))
        self.text = splice(self.document.text, cuts).strip()

    def claude(self) -> None:
        if self._size > _CLAUDE_BYTES // 2:
            self.gauges.append(Gauge(self._size, _CLAUDE_BYTES, "bytes", "Claude Code skips the file"))
        if self._size > _CLAUDE_BYTES:
            self._leave_out("the file is over 4 MiB", "cut")
        else:
            self._drop(comments=True)

    def claude_rule(self) -> None:
        if globs := front_matter.items(front_matter.read(self.text).get("paths", "")):
            self._leave_out(f"only for files that match {_few(globs)}")
        else:
            self.claude()

    def codex(self) -> None:
        spent, budget = sum(map(roles.size_of, self.role.earlier)), self.role.budget
        self.gauges.append(Gauge(spent + self._size, budget, "bytes", "Codex leaves out the rest"))
        if spent + self._size > budget:
            end = fitting(self.text, budget - spent - len(self.document.decoded.bom), "utf-8")
            self._cut(end, len(self.text), f"past Codex's budget of {budget:,} bytes")
            self.inexact = "Codex's documentation does not say where in a file it cuts"
        self.remark = "as Codex loads it; other agents differ"

    def whole(self) -> None:
        self.text = self.text.strip()

    def gemini(self) -> None:
        if body := self.text.strip():
            body = f"--- Context from: {self.path} ---\n{body}\n--- End of Context from: {self.path} ---"
        self.text = body

    def cursor(self) -> None:
        self.whole()
        self.inexact = "Cursor does not document how it loads rules"

    def cursor_rule(self) -> None:
        settings = front_matter.read(self.text)
        self.cursor()
        if settings.get("alwaysApply", "").partition(" #")[0].strip().lower() == "true":
            self._drop(comments=False)
        elif globs := front_matter.items(settings.get("globs", "")):
            self._leave_out(f"only for files that match {_few(globs)}")
        elif settings.get("description"):
            self._leave_out("only when the agent picks it by its description")
        else:
            self._leave_out("only when you mention the rule")

    def codex_summary(self) -> None:
        body = self.text.strip()
        size = units(body, "utf-8")
        self.gauges.append(Gauge(size, _SUMMARY_BYTES, "bytes", "Codex leaves out the middle"))
        if size > _SUMMARY_BYTES:
            start = len(self.text) - len(self.text.lstrip())
            head = fitting(body, _SUMMARY_BYTES // 2, "utf-8")
            tail = fitting(body, _SUMMARY_BYTES // 2, "utf-8", from_end=True)
            self._cut(start + head, start + len(body) - tail, "in the middle that Codex cuts at 2,500 tokens")
            self.inexact = "how Codex counts and cuts 2,500 tokens is not confirmed"
        self.whole()

    def on_demand(self) -> None:
        self._leave_out("read only when the agent looks for it")

    def generated(self) -> None:
        self._leave_out("Codex writes this file afresh from its database", "overwritten")

    def other(self) -> None:
        self.whole()
        self.inexact = "no agent loads a file of this name by itself; shown whole, as if imported"

    def _note_imports(self) -> None:
        for entry in self.document.entries:
            names = imports_in(self.document.text, entry.place)
            if files := [name for name in names if Path(name).suffix or name.startswith((".", "~", "/"))]:
                entry.advice += (Advice("info", f"imports {_few(files)}, whose text is not in this entry"),)
                self.remark = self.remark or "imported Markdown files are stores of their own"
                if entry not in self.losses and not all(map(_is_listed, files)):
                    self.inexact = "it imports files that memtui may not list"


def _is_listed(name: str) -> bool:
    return roles.is_text(Path(name)) and not name.startswith(("~", "/", ".."))


def _few(names: list[str]) -> str:
    return ", ".join(name[:60] for name in names[:3]) + (" and more" if names[3:] else "")


_RULES = {
    "claude": Reading.claude,
    "claude rule": Reading.claude_rule,
    "codex": Reading.codex,
    "codex global": Reading.whole,
    "codex summary": Reading.codex_summary,
    "codex memory": Reading.on_demand,
    "codex generated": Reading.generated,
    "gemini": Reading.gemini,
    "cursor": Reading.cursor,
    "cursor rule": Reading.cursor_rule,
    "on demand": Reading.on_demand,
    "other": Reading.other,
}
