"""The command line. Building it imports nothing heavy, so that `--help` is instant."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from memtui import __version__
from memtui.cli.command_table import COMMANDS, COMMON, EVERY_MORNING, GROUPS, REVEAL, Argument, argument
from memtui.errors import MemtuiError

_NOT_A_FLAG = "\0"
"""Put before a text that starts with a dash. No word of a real command line holds it."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MemtuiError(f"{message.replace(_NOT_A_FLAG, '')} (see `{self.prog} --help`)")


def _fill(parser: argparse.ArgumentParser, arguments: Sequence[Argument]) -> argparse.ArgumentParser:
    for names, options in (*arguments, *COMMON):
        action = parser.add_argument(*names, **options)
        if options.get("metavar") == "PATH":
            vars(action)["complete"] = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
    return parser


def command_parser(name: str) -> argparse.ArgumentParser:
    command = COMMANDS[name]
    return _fill(
        _Parser(f"memtui {name}", description=command.summary, allow_abbrev=False), command.arguments
    )


def app_parser() -> argparse.ArgumentParser:
    overview = (
        "Code review for the memory of coding agents.\n\nEvery morning:",
        f"  {'memtui':<16}open the app; in your home folder it covers all projects",
        *(f"  {'memtui ' + name:<16}{COMMANDS[name].summary}" for name in EVERY_MORNING),
        "\nOther commands (`memtui COMMAND --help` tells more):",
        *(f"  {title:<10}{' '.join(names)}" for title, names in GROUPS.items()),
    )
    parser = _Parser(
        "memtui",
        "memtui [PATH ...] [options]\n       memtui COMMAND [options]",
        "\n".join(overview),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    paths = argument(
        "paths", nargs="*", metavar="PATH", help="stores or project folders (default: all that it finds)"
    )
    return _fill(
        parser, [paths, REVEAL, argument("--version", action="version", version=f"memtui {__version__}")]
    )


def completion_parser() -> argparse.ArgumentParser:
    """The whole tree, which only a completion script needs."""
    parser = _fill(argparse.ArgumentParser("memtui"), [])
    commands = parser.add_subparsers()
    for name, command in COMMANDS.items():
        _fill(commands.add_parser(name, help=command.summary), command.arguments)
    return parser


def parse(words: Sequence[str]) -> argparse.Namespace:
    command = words[0] if words and words[0] in COMMANDS else None
    parser, rest = (command_parser(command), words[1:]) if command else (app_parser(), words)
    flags = (*(COMMANDS[command].arguments if command else ()), *COMMON)
    arguments = parser.parse_intermixed_args(_with_texts_marked(rest, flags))
    for name, value in vars(arguments).items():
        setattr(arguments, name, [*map(_bare, value)] if isinstance(value, list) else _bare(value))
    arguments.command = command
    return arguments


def _with_texts_marked(words: Sequence[str], arguments: Sequence[Argument]) -> list[str]:
    """Hide the dash of what is no flag: all that follows `--`, and a text such as `--text -Werror`."""
    flags = {names[0]: options for names, options in arguments if names[0].startswith("-")}
    marked: list[str] = []
    ended = False
    for word in words:
        last = flags.get(marked[-1], {}) if marked else {}
        is_text = "metavar" in last and "type" not in last and word.partition("=")[0] not in flags
        if word == "--" and not ended:
            ended = True
        else:
            marked.append(_NOT_A_FLAG + word if (ended or is_text) and word.startswith("-") else word)
    return marked


def _bare(value: Any) -> Any:
    return value.removeprefix(_NOT_A_FLAG) if isinstance(value, str) else value
