"""The command line. Building it imports nothing heavy, so that `--help` is instant."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from typing import Any, NoReturn

from memtui import __version__
from memtui.errors import MemtuiError

Argument = tuple[tuple[str, ...], dict[str, Any]]

_SHIELD = "\0"
"""No word of a real command line holds it."""


def _arg(*names: str, **options: Any) -> Argument:
    return names, options


def _time(text: str) -> float:
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(text.strip().upper())
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not an ISO 8601 time, such as 2026-12-24T12:00Z"
        ) from None


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _score(text: str) -> float:
    try:
        if math.isfinite(score := float(text)):
            return score
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number")


_IDS = _arg("ids", nargs="+", metavar="ID")
_EXPECT = _arg("--expect", metavar="FINGERPRINT", help="refuse if the entry has changed since")
_TYPE = _arg("--type", metavar="T", help="the type of memory")
_TITLE = _arg("--title", metavar="T", help="the title, in stores that have titles")
_REVEAL = _arg("--reveal", action="store_true", help="show secrets instead of masking them")
_AS_OF = _arg("--as-of", type=_time, metavar="TIME", help="as it will be at this ISO 8601 time")
_REVIEWED_ONLY = _arg(
    "--reviewed-only", action="store_true", help="under memtui's rules, serve only approved text"
)
_BUDGET = _arg("--budget", type=_count, metavar="N", help="tokens; never passed")
_RULES = _arg(
    "--rules", choices=("owner", "memtui"), type=str.lower, help="whose rules to follow (default: owner)"
)
_ASKING = (
    _arg("-k", type=_count, metavar="N", help="the most entries to give"),
    _BUDGET,
    _arg("--min-score", type=_score, metavar="X", help="leave out what scores less"),
    _arg("--no-decay", action="store_true", help="ignore age"),
    _RULES,
    _AS_OF,
    _REVIEWED_ONLY,
    _REVEAL,
)
_COMMON = (
    _arg("--store", action="append", default=[], metavar="PATH", help="open only this store (repeatable)"),
    _arg("--all-projects", action="store_true", help="also open what agents saved for other projects"),
    _arg("--json", action="store_true", help="print one JSON document"),
    _arg("--offline", action="store_true", help="never use the network"),
    _arg("--force", action="store_true", help="write to a store that its owner may undo or drop"),
)

COMMANDS: dict[str, tuple[str, Sequence[Argument]]] = {
    "demo": ("try the app on a throw-away night of memory", [_REVEAL]),
    "stores": ("list the stores found, and where memtui looked", []),
    "report": (
        "print what the app shows",
        [
            _AS_OF,
            _arg(
                "--fail-on",
                choices=("flagged", "unreviewed"),
                type=str.lower,
                help="exit with 1 if there are any",
            ),
            _arg("--markdown", action="store_true", help="as a Markdown message"),
            _arg("--all", action="store_true", help="list reviewed entries too"),
            _REVEAL,
        ],
    ),
    "summary": ("one line for a prompt or a status bar", []),
    "recall": ("what an agent would get for a query", [_arg("query", metavar="QUERY"), _TYPE, *_ASKING]),
    "boot": (
        "what an agent gets at the start of a run",
        [_arg("query", nargs="?", default="", metavar="TASK"), *_ASKING],
    ),
    "add": (
        "save a memory as an agent would",
        [
            _arg("text", metavar="TEXT"),
            _TYPE,
            _TITLE,
            _arg("--agent", default="", metavar="A", help="the author"),
        ],
    ),
    "approve": (
        "mark entries as reviewed",
        [
            _arg("ids", nargs="*", metavar="ID"),
            _arg("--all", action="store_true", help="all that are not flagged"),
            _EXPECT,
        ],
    ),
    "dismiss": ("call an entry's findings false alarms", [_IDS, _EXPECT]),
    "edit": (
        "change an entry",
        [
            _arg("ids", nargs=1, metavar="ID"),
            _arg("--text", metavar="T", help="the new text"),
            _TITLE,
            _TYPE,
            _arg(
                "--field",
                action="append",
                default=[],
                metavar="NAME=VALUE",
                help="another field, such as tags",
            ),
            _EXPECT,
        ],
    ),
    "merge": ("merge entries into the first", [_IDS, _arg("--text", metavar="T", help="the merged text")]),
    "pin": ("guard entries, and favour them where the agent allows", [_IDS, _EXPECT]),
    "unpin": ("take pins away", [_IDS, _EXPECT]),
    "supersede": (
        "retire an entry in favour of another",
        [
            _arg("ids", nargs=1, metavar="OLD"),
            _arg("--by", metavar="ID", help="the entry that replaces it"),
            _arg("--text", metavar="T", help="the text that replaces it"),
            _EXPECT,
        ],
    ),
    "move": ("move entries to another store", [_IDS, _arg("--to", required=True, metavar="PATH"), _EXPECT]),
    "delete": (
        "take entries out of their store",
        [_IDS, _arg("--purge", action="store_true", help="erase every copy; cannot be undone"), _EXPECT],
    ),
    "sweep": (
        "delete unpinned entries that have faded",
        [_arg("--below", type=_score, metavar="X", help="the decay score (default: 0.25)")],
    ),
    "redact": ("take secrets out of entries and every earlier copy", [_IDS, _EXPECT]),
    "revert": ("return entries to their approved content", [_IDS, _EXPECT]),
    "undo": (
        "take back your last action",
        [_arg("number", nargs="?", type=_count, metavar="N", help="an action from the history")],
    ),
    "redo": ("do again what undo took back", []),
    "history": ("list your actions", []),
    "repair": ("mend a store that its agent cannot load", []),
    "restore": ("put the approved entries back in a wiped or corrupt store", []),
    "watch": (
        "save a query with the entries that must answer it",
        [
            _arg("query", nargs="?", metavar="QUERY"),
            _arg("ids", nargs="*", metavar="ID"),
            _arg("--forget", action="store_true", help="drop the saved query"),
            _RULES,
            _BUDGET,
        ],
    ),
    "mcp": ("serve reviewed memory over MCP on standard input and output", [_REVIEWED_ONLY]),
    "completion": ("print a shell completion script", [_arg("shell", choices=("bash", "zsh", "tcsh"))]),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MemtuiError(f"{message.replace(_SHIELD, '')} (see `{self.prog} --help`)")


def _fill(parser: argparse.ArgumentParser, arguments: Sequence[Argument]) -> argparse.ArgumentParser:
    for names, options in (*arguments, *_COMMON):
        action = parser.add_argument(*names, **options)
        if options.get("metavar") == "PATH":
            vars(action)["complete"] = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
    return parser


def command_parser(name: str) -> argparse.ArgumentParser:
    summary, arguments = COMMANDS[name]
    return _fill(_Parser(f"memtui {name}", description=summary, allow_abbrev=False), arguments)


def app_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<12}{summary}" for name, (summary, _) in COMMANDS.items())
    parser = _Parser(
        "memtui",
        "memtui [PATH ...] [options]\n       memtui COMMAND [options]",
        "Code review for the memory of coding agents. With no command, opens the app.",
        f"commands:\n{listing}\n\n`memtui COMMAND --help` tells more.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    paths = _arg(
        "paths", nargs="*", metavar="PATH", help="stores or project folders (default: all that it finds)"
    )
    return _fill(
        parser, [paths, _REVEAL, _arg("--version", action="version", version=f"memtui {__version__}")]
    )


def completion_parser() -> argparse.ArgumentParser:
    """The whole tree, which only a completion script needs."""
    parser = _fill(argparse.ArgumentParser("memtui"), [])
    commands = parser.add_subparsers()
    for name, (summary, arguments) in COMMANDS.items():
        _fill(commands.add_parser(name, help=summary), arguments)
    return parser


def parse(words: Sequence[str]) -> argparse.Namespace:
    command = words[0] if words and words[0] in COMMANDS else None
    parser, rest = (command_parser(command), words[1:]) if command else (app_parser(), words)
    flags = (*(COMMANDS[command][1] if command else ()), *_COMMON)
    arguments = parser.parse_intermixed_args(_shielded(rest, flags))
    for name, value in vars(arguments).items():
        setattr(arguments, name, [*map(_bare, value)] if isinstance(value, list) else _bare(value))
    arguments.command = command
    return arguments


def _shielded(words: Sequence[str], arguments: Sequence[Argument]) -> list[str]:
    """Hide the dash of what is no flag: all that follows `--`, and a text such as `--text -Werror`."""
    flags = {names[0]: options for names, options in arguments if names[0].startswith("-")}
    shielded: list[str] = []
    ended = False
    for word in words:
        last = flags.get(shielded[-1], {}) if shielded else {}
        is_text = "metavar" in last and "type" not in last and word.partition("=")[0] not in flags
        if word == "--" and not ended:
            ended = True
        else:
            shielded.append(_SHIELD + word if (ended or is_text) and word.startswith("-") else word)
    return shielded


def _bare(value: Any) -> Any:
    return value.removeprefix(_SHIELD) if isinstance(value, str) else value
