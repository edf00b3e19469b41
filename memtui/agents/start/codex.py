"""Codex's start: the memory summary, the skills, one global file, then one file for each folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from memtui.agents.settings import strings
from memtui.agents.start.start import BOM, Span, Start, has_start_hook, table, whole
from memtui.formats.codex.layout import (
    FOLDERS,
    HANDBOOK,
    SUMMARY,
    SUMMARY_BYTES,
    version_in_use,
    why_not_given,
)
from memtui.stores.agent_folders import codex_folder
from memtui.stores.markdown.load_limit import fitting, units

NAMES = ("AGENTS.override.md", "AGENTS.md")
BUDGET_BYTES = 32_768
_NOT_APPLIED = (
    "profile",
    "developer_instructions",
    "instructions",
    "model_instructions_file",
    "plugins",
)


class CodexSettings:
    """The user's settings, with those of each trusted folder of the project laid over them."""

    def __init__(self, start: Start) -> None:
        own = self.folder = codex_folder(start.places)
        config = users = start.settings(own / "config.toml")
        markers = users.get("project_root_markers")
        self.chain = start.project_chain([".git"] if markers is None else strings(markers))
        for folder in self.chain:
            if folder / ".codex" != own and _trust(start, users, folder, self.chain[0]) == "trusted":
                config = _laid_over(config, start.settings(folder / ".codex/config.toml"))
        self.config, self.is_untrusted = config, _trust(start, users, start.places.cwd) == "untrusted"
        self.names = list(dict.fromkeys([*NAMES, *strings(config.get("project_doc_fallback_filenames"))]))
        budget = config.get("project_doc_max_bytes")
        self.budget = budget if type(budget) is int and budget >= 0 else BUDGET_BYTES


def present_in(folder: Path, names: Sequence[str]) -> list[Path]:
    """Return a folder's instruction files. The first hides the others, even if it is empty."""
    return [folder / name for name in names if os.path.isfile(folder / name)]


def load(start: Start) -> None:
    settings = CodexSettings(start)
    own, chain, config, names = settings.folder, settings.chain, settings.config, settings.names
    _give_summary(start, own, config)
    if not start.files_only:
        from memtui.agents.start.codex_skills import give_skills  # Late, for start-up time.

        give_skills(start, own, chain, config)
        _note_doubts(start, [own, *(folder / ".codex" for folder in chain)], config)
    count = len(start.parts)
    _give_global(start, own)
    has_global = len(start.parts) > count
    if settings.is_untrusted:
        for path in (folder / name for folder in chain for name in names):
            start.leave_out(path, "Codex's settings call the project untrusted")
    else:
        _give_chain(start, chain, names, settings.budget)
    if given := start.parts[count:]:
        place = f" for {start.places.cwd}" if len(given) > has_global else ""
        opening = f"# AGENTS.md instructions{place}\n\n<INSTRUCTIONS>\n"
        for at, part in enumerate(given):
            before = "\n\n--- project-doc ---\n\n" if has_global and at == 1 else "\n\n" if at else opening
            after = "\n</INSTRUCTIONS>\n" if at == len(given) - 1 else ""
            start.parts[count + at] = part._replace(text=before + part.text + after)


def _trust(start: Start, config: dict[str, Any], *folders: Path) -> object:
    """Return the trust level of the first that has one: these folders, and then the main checkout."""
    levels = (
        table(config, "projects", str(folder)).get("trust_level")
        for folder in (*folders, start.places.main_checkout)
    )
    return next(filter(None, levels), None) if "projects" in config else None


def _laid_over(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    tables = (key for key in over if isinstance(over[key], dict) and isinstance(under.get(key), dict))
    return under | over | {key: _laid_over(under[key], over[key]) for key in tables}


def _give_summary(start: Start, own: Path, config: dict[str, Any]) -> None:
    if version_in_use(own, config) not in FOLDERS:
        start.doubt("memtui knows only the versions v1 and v2 of Codex's memories")
    for folder in FOLDERS.values():
        path = own / folder / SUMMARY
        if why := why_not_given(own / folder, config):
            start.leave_out(path, why)
            continue
        start.leave_out(path.with_name(HANDBOOK), "read only when the agent looks for it", later=True)
        text = start.text(path) or ""
        body, spans = text.strip(), whole(text)
        if (size := units(body, "utf-8")) > SUMMARY_BYTES:
            head = fitting(body, SUMMARY_BYTES // 2, "utf-8")
            tail = len(body) - fitting(body, SUMMARY_BYTES // 2, "utf-8", from_end=True)
            lead = len(text) - len(text.lstrip())
            spans = [Span(0, lead + head), Span(lead + tail, len(text))]
            body = f"{body[:head]}…{-((SUMMARY_BYTES - size) // 4)} tokens truncated…{body[tail:]}"
            start.cut(path, "in the middle that Codex cuts at 2,500 tokens")
        if body:
            rule = "========= MEMORY_SUMMARY {} =========\n"
            start.give(path, "summary", f"{rule.format('BEGINS')}{body}\n{rule.format('ENDS')}\n", spans)


def _note_doubts(start: Start, folders: Sequence[Path], config: dict[str, Any]) -> None:
    for name in filter(config.get, _NOT_APPLIED):
        start.doubt(f"Codex's setting `{name}` is not applied")
    if any(map(has_start_hook, (config, *(start.settings(folder / "hooks.json") for folder in folders)))):
        start.doubt("a SessionStart hook can add text")


def _give_global(start: Start, own: Path) -> None:
    for name in NAMES:
        text = (start.data(own / name) or b"").decode("utf-8", "replace")
        if text.strip():
            start.give(own / name, "instructions", text.strip(), whole(text.removeprefix(BOM)))
            for other in NAMES[NAMES.index(name) + 1 :]:
                start.leave_out(own / other, f"Codex loads {name} instead")
            return


def _give_chain(start: Start, chain: Sequence[Path], names: Sequence[str], budget: int) -> None:
    room = budget
    for folder in chain:
        present = present_in(folder, names)
        for other in present[1:]:
            start.leave_out(other, f"Codex loads {present[0].name} instead")
        for path in present[:1]:
            data = start.data(path) or b""
            if len(data) > room:
                start.cut(path, f"past Codex's budget of {budget:,} bytes")
            text = data[:room].decode("utf-8", "replace")
            if text.strip():
                start.give(path, "instructions", text, whole(text.removeprefix(BOM)))
                room -= len(data[:room])
