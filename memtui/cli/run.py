"""Runs a command line: reads the arguments first, and only then imports what the command needs."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from memtui.cli.command_table import COMMANDS
from memtui.cli.parser import completion_parser, parse
from memtui.errors import MemtuiError


def run(words: Sequence[str] | None) -> int:
    """The exit status: 0 done, 1 `--fail-on` matched, 2 an error."""
    if words is None:
        atexit.register(gc.freeze)  # Python's last collection would be a tenth of a quick command's time.
        # On matrices this small numpy's threads mostly spin: a query took seven times the CPU.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = _run(parse(sys.argv[1:] if words is None else words))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (MemtuiError, OSError, MemoryError) as error:
        from memtui.cli.output import complain

        complain(error)
        return 2
    return status


def _run(arguments: Namespace) -> int:
    # Reading a store makes many objects and next to no garbage.
    gc.set_threshold(100_000, 20, 100)
    if arguments.command == "completion":
        import shtab

        print(shtab.complete(completion_parser(), arguments.shell))
        return 0
    if arguments.command == "mcp":
        from memtui.cli.commands.mcp import mcp

        return mcp(arguments)
    if arguments.command == "demo":
        from memtui.cli.demo import demo_home

        with demo_home() as stores:
            arguments.store, arguments.offline = stores, True
            return _open(arguments)
    if arguments.command is None:
        _refuse_misspelt_command(arguments.paths)
        arguments.store = [*arguments.paths, *arguments.store]
        return _open(arguments)
    return _command(arguments.command, arguments)


def _refuse_misspelt_command(paths: Sequence[str]) -> None:
    for path in paths:
        if path in COMMANDS and not os.path.exists(path):
            raise MemtuiError(f"flags follow the command: memtui {path} --store PATH")
        if path.isalpha() and not os.path.exists(path):
            from difflib import get_close_matches

            guess = "".join(
                f"; did you mean `memtui {name}`?" for name in get_close_matches(path.lower(), COMMANDS, 1)
            )
            raise MemtuiError(f"{path} is neither a command nor a file or folder{guess}")


def _open(arguments: Namespace) -> int:
    if arguments.json or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return _command("report", Namespace(**vars(parse(["report"])) | vars(arguments)))
    from memtui.cli.output import scope_of
    from memtui.ui.launch import run_app

    return run_app(scope_of(arguments), arguments.reveal)


def _command(name: str, arguments: Namespace) -> int:
    from pkgutil import resolve_name

    from memtui.cli.output import scope_of, tell
    from memtui.core import Core
    from memtui.workspace.named_stores import missing

    command = resolve_name(str(COMMANDS[name].handler))
    with Core(scope_of(arguments)) as core:
        try:
            status: int = command(core, arguments)
        finally:
            for notice in core.workspace.take_notices():
                tell(notice)
        if COMMANDS[name].in_bulk and core.workspace.is_outside_projects and not core.workspace.is_wide:
            tell("this folder is in no project, so no project was touched; --all-projects covers them all")
    for path in arguments.store:
        if not os.path.exists(os.path.expanduser(path)) and missing(path) not in core.workspace.unread:
            tell(f"{missing(path)}, so it reads as empty")
    return status
