"""Everything that a command prints passes through here, so that memory text stays text."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from typing import Any, TextIO

from memtui.core import Desk
from memtui.detectors.mask import masked
from memtui.ledger.states import Item
from memtui.text.safe import visible
from memtui.workspace.scope import Choice

SCHEMA = 1


def choice_of(arguments: Namespace) -> Choice:
    return Choice(tuple(arguments.store), arguments.all_projects, arguments.offline, arguments.force)


def _print(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(visible(text).encode(encoding, "replace").decode(encoding), file=stream)


def say(text: str = "") -> None:
    _print(text, sys.stdout)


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


def reference(desk: Desk, item: Item) -> dict[str, str]:
    return {"store": str(desk.shelf(item.store).store.path), "id": item.id}


def store_errors(desk: Desk) -> int:
    """Names each store that cannot be read, and gives the exit status."""
    broken = [shelf for shelf in desk.shelves if shelf.error]
    for shelf in broken:
        offer = f"; `memtui repair --store PATH` would {shelf.repair}" if shelf.repair else ""
        tell(masked(f"{shelf.error}{offer}"))
    return 2 if broken else 0


def wait_for_tools(desk: Desk) -> None:
    """Load the tokenizer and the model, unless there is nothing to use them on."""
    needed = any(shelf.items for shelf in desk.shelves)
    desk.wait_for_tools(_progress, model=needed)
    if needed and not desk.meaning.vectors.ready:
        tell(f"working on keywords, so the scan is partial: {desk.meaning.vectors.problem}")


def scan(desk: Desk, now: float | None = None) -> None:
    wait_for_tools(desk)
    for step in desk.scan_steps(now):
        _progress(step)
    _progress("")


def _progress(step: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{step[:60]:<60}\r", end="", file=sys.stderr, flush=True)
