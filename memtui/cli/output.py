"""Everything that a command prints passes through here, so that memory text stays text."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from typing import Any, TextIO

from memtui.cli.command_table import COMMANDS
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.ledger.states import TrackedEntry
from memtui.text.safe import visible
from memtui.workspace.scope import Scope

SCHEMA = 1
_NOT_FOUND = 127
"""The shell's status for a program that is not there."""


def scope_of(arguments: Namespace) -> Scope:
    given, command = vars(arguments), COMMANDS.get(arguments.command)
    return Scope(
        tuple(arguments.store),
        arguments.all_projects,
        arguments.offline,
        arguments.force,
        widens=not command or command.widens or bool(given.get("ids") or given.get("file")),
        may_create=bool(command and command.may_create),
        only_reports=not command or command.only_reports,
        base=given.get("base"),
        for_agent=arguments.command == "mcp",
    )


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(visible(text).encode(encoding, "replace").decode(encoding), file=stream)


def say(text: str = "") -> None:
    _print(text, sys.stdout)


def page(lines: Iterable[str]) -> None:
    """Print lines that are already safe and may be coloured: on a terminal, through the pager."""
    import shutil
    import subprocess

    encoding = sys.stdout.encoding or "utf-8"
    data = "".join(f"{line}\n" for line in lines).encode(encoding, "replace")
    pager = os.environ.get("PAGER", "less" if shutil.which("less") else "") if sys.stdout.isatty() else ""
    environment = {"LESS": "FRX", **os.environ}  # less keeps the colours, and quits if one screen holds all.
    if not pager or subprocess.run(pager, shell=True, input=data, env=environment).returncode == _NOT_FOUND:
        print(data.decode(encoding), end="")


def tell(text: str) -> None:
    """Progress and notices."""
    _print(f"memtui: {text}", sys.stderr)


def complain(error: BaseException) -> None:
    if isinstance(error, OSError) and error.strerror:
        tell(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    else:
        tell(masked(str(error)) or "there is not enough memory")


def emit(document: dict[str, Any]) -> None:
    """ASCII only, so that no control or direction character reaches a terminal as itself."""
    print(json.dumps({"schema": SCHEMA, **document}).replace("\x7f", "\\u007f"))


def reference(core: Core, tracked: TrackedEntry) -> dict[str, str]:
    return {"store": str(core.workspace.open_store(tracked.store).store.path), "id": tracked.id}


def store_errors(core: Core) -> int:
    """Names each store that cannot be read, and gives the exit status."""
    broken = [open_store for open_store in core.workspace.open_stores if open_store.error]
    for open_store in broken:
        offer = f"; `memtui repair --store PATH` would {open_store.repair}" if open_store.repair else ""
        tell(masked(f"{open_store.error}{offer}"))
    for why in core.workspace.unread:
        tell(masked(why))
    return 2 if broken or core.workspace.unread else 0


def wait_for_tools(core: Core) -> None:
    """Load the tokenizer and the model, unless there is nothing to use them on."""
    needed = any(open_store.entries for open_store in core.workspace.open_stores)
    core.wait_for_tools(_progress, model=needed)
    if needed and not core.text_tools.vectors.ready:
        tell(f"working on keywords, so the scan is partial: {core.text_tools.vectors.problem}")


def scan(core: Core, now: float | None = None) -> None:
    wait_for_tools(core)
    for step in core.scanner.steps(now):
        _progress(step)
    _progress("")


def trace(core: Core) -> None:
    """Read what is new in the agents' transcripts. If that fails, the command goes on without them."""
    try:
        for step in core.scanner.origins.steps(core.workspace.open_stores):
            _progress(step)
    except MemtuiError as error:
        complain(error)
    _progress("")


def _progress(step: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{step[:60]:<60}\r", end="", file=sys.stderr, flush=True)
