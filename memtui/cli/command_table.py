"""One record for each command. It imports nothing heavy, so that `--help` is instant."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from typing import Any, NamedTuple


class Argument(NamedTuple):
    """What `add_argument` takes."""

    names: tuple[str, ...]
    options: dict[str, Any]


class Subcommand(NamedTuple):
    summary: str
    handler: str | None
    """As `module:name`, imported when it runs. None for the commands that `main` runs itself."""
    arguments: Sequence[Argument]
    widens: bool = False
    """Outside any project it covers all projects. So does any command that is given an id or a file."""
    in_bulk: bool = False
    """It can act on all entries at once, so it says when it has left other projects alone."""
    may_create: bool = False
    """`--store` may name a store that does not exist yet."""
    only_reports: bool = False
    """It writes nothing, so it goes on past a `--store` that does not exist, and ends with status 2."""


def argument(*names: str, **options: Any) -> Argument:
    return Argument(names, options)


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


_IDS = argument("ids", nargs="+", metavar="ID")
_EXPECT = argument("--expect", metavar="FINGERPRINT", help="refuse if the entry has changed since")
_FILE = argument("--file", action="append", default=[], metavar="PATH", help="all that changed in this file")
_PROPOSE = argument(
    "--propose", metavar="WHY", help="change nothing: file it for the person, with this evidence"
)
_NUMBERS = argument("numbers", nargs="+", type=_count, metavar="N")
_AGENT = argument("agent", choices=("claude-code", "codex", "gemini"), type=str.lower)
_FOR = argument(
    "--for",
    dest="for_agent",
    metavar="AGENT",
    type=str.lower,
    help="only what this agent gets here: claude-code, codex, gemini, opencode, or a format's name",
)
_BASE = argument("--base", metavar="REV", help="count what git has at this revision as reviewed")
_TYPE = argument("--type", metavar="T", help="the type of memory")
_TITLE = argument("--title", metavar="T", help="the title, in stores that have titles")
REVEAL = argument("--reveal", action="store_true", help="show secrets instead of masking them")
_AS_OF = argument("--as-of", type=_time, metavar="TIME", help="as it will be at this ISO 8601 time")
_REVIEWED_ONLY = argument(
    "--reviewed-only", action="store_true", help="under memtui's rules, serve only approved text"
)
_BUDGET = argument("--budget", type=_count, metavar="N", help="tokens; never passed")
_RULES = argument(
    "--rules", choices=("owner", "memtui"), type=str.lower, help="whose rules to follow (default: owner)"
)
_ASKING = (
    argument("-k", type=_count, metavar="N", help="the most entries to give"),
    _BUDGET,
    argument("--min-score", type=_score, metavar="X", help="leave out what scores less"),
    argument("--no-decay", action="store_true", help="ignore age"),
    _RULES,
    _AS_OF,
    _REVIEWED_ONLY,
    REVEAL,
)
COMMON = (
    argument(
        "--store", action="append", default=[], metavar="PATH", help="open only this store (repeatable)"
    ),
    argument("--all-projects", action="store_true", help="open every project that an agent has worked in"),
    argument("--json", action="store_true", help="print one JSON document"),
    argument("--offline", action="store_true", help="never use the network"),
    argument("--force", action="store_true", help="write to a store that its owner may undo or drop"),
)

COMMANDS = {
    "demo": Subcommand("try the app on a throw-away night of memory", None, [REVEAL]),
    "stores": Subcommand(
        "list the stores found, and who reads each",
        "memtui.cli.commands.stores:stores",
        [argument("--verbose", action="store_true", help="limits, abilities, and where memtui looked")],
        widens=True,
        only_reports=True,
    ),
    "report": Subcommand(
        "print what the app shows",
        "memtui.cli.commands.report:report",
        [
            _AS_OF,
            argument(
                "--fail-on",
                choices=("flagged", "unreviewed"),
                type=str.lower,
                help="exit with 1 if there are any",
            ),
            argument("--markdown", action="store_true", help="as a Markdown message"),
            argument("--all", action="store_true", help="list reviewed entries too"),
            _BASE,
            REVEAL,
        ],
        widens=True,
        only_reports=True,
    ),
    "diff": Subcommand(
        "what changed since the last review, by file",
        "memtui.cli.commands.diff:diff",
        [
            argument("paths", nargs="*", metavar="PATH", help="only these files, folders or projects"),
            argument("--stat", action="store_true", help="only count the changed lines"),
            _BASE,
            REVEAL,
        ],
        widens=True,
        only_reports=True,
    ),
    "summary": Subcommand(
        "one line for a prompt or a status bar",
        "memtui.cli.commands.summary:summary",
        [],
        widens=True,
        only_reports=True,
    ),
    "recall": Subcommand(
        "what an agent would get for a query",
        "memtui.cli.commands.recall:recall",
        [argument("query", metavar="QUERY"), _TYPE, *_ASKING],
        only_reports=True,
    ),
    "boot": Subcommand(
        "what an agent gets at the start of a run",
        "memtui.cli.commands.recall:recall",
        [argument("query", nargs="?", default="", metavar="TASK"), _FOR, *_ASKING],
        only_reports=True,
    ),
    "add": Subcommand(
        "save a memory as an agent would",
        "memtui.cli.commands.add:add",
        [
            argument("text", metavar="TEXT"),
            _TYPE,
            _TITLE,
            argument("--agent", default="", metavar="A", help="the author"),
        ],
        may_create=True,
    ),
    "approve": Subcommand(
        "mark entries as reviewed",
        "memtui.cli.commands.approve:approve",
        [
            argument("ids", nargs="*", metavar="ID"),
            argument("--all", action="store_true", help="all that are not flagged"),
            _FILE,
            _EXPECT,
        ],
        in_bulk=True,
    ),
    "dismiss": Subcommand(
        "call an entry's findings false alarms", "memtui.cli.commands.dismiss:dismiss", [_IDS, _EXPECT]
    ),
    "edit": Subcommand(
        "change an entry",
        "memtui.cli.commands.edit:edit",
        [
            argument("ids", nargs=1, metavar="ID"),
            argument("--text", metavar="T", help="the new text"),
            _TITLE,
            _TYPE,
            argument(
                "--field",
                action="append",
                default=[],
                metavar="NAME=VALUE",
                help="another field, such as tags",
            ),
            _EXPECT,
            _PROPOSE,
        ],
    ),
    "merge": Subcommand(
        "merge entries into the first",
        "memtui.cli.commands.merge:merge",
        [_IDS, argument("--text", metavar="T", help="the merged text"), _PROPOSE],
    ),
    "split": Subcommand(
        "make notes of the sections of a long note, or of the index",
        "memtui.cli.commands.split:split",
        [
            argument("ids", nargs=1, metavar="ID"),
            argument("--at", nargs="+", action="extend", required=True, metavar="HEADING"),
            _EXPECT,
        ],
    ),
    "fit": Subcommand(
        "bring a store under its load limit, dropping no text",
        "memtui.cli.commands.fit:fit",
        [argument("--dry-run", action="store_true", help="only show the plan")],
    ),
    "promote": Subcommand(
        "make a note a section of CLAUDE.md or AGENTS.md",
        "memtui.cli.commands.promote:promote",
        [_IDS, argument("--to", metavar="PATH", help="the file (default: the project's)"), _EXPECT],
    ),
    "pin": Subcommand(
        "guard entries, and favour them where the agent allows",
        "memtui.cli.commands.pin:pin",
        [_IDS, _EXPECT],
    ),
    "unpin": Subcommand("take pins away", "memtui.cli.commands.pin:unpin", [_IDS, _EXPECT]),
    "supersede": Subcommand(
        "retire an entry in favour of another",
        "memtui.cli.commands.supersede:supersede",
        [
            argument("ids", nargs=1, metavar="OLD"),
            argument("--by", metavar="ID", help="the entry that replaces it"),
            argument("--text", metavar="T", help="the text that replaces it"),
            _EXPECT,
            _PROPOSE,
        ],
    ),
    "move": Subcommand(
        "move entries to another store",
        "memtui.cli.commands.move:move",
        [_IDS, argument("--to", required=True, metavar="PATH"), _EXPECT, _PROPOSE],
    ),
    "delete": Subcommand(
        "take entries out of their store",
        "memtui.cli.commands.delete:delete",
        [
            _IDS,
            argument("--purge", action="store_true", help="erase every copy; cannot be undone"),
            _EXPECT,
            _PROPOSE,
        ],
    ),
    "sweep": Subcommand(
        "delete unpinned entries that have faded",
        "memtui.cli.commands.sweep:sweep",
        [argument("--below", type=_score, metavar="X", help="the decay score (default: 0.25)")],
        in_bulk=True,
    ),
    "tidy": Subcommand(
        "apply the remedies that the Fading list offers, in one step",
        "memtui.cli.commands.tidy:tidy",
        [
            argument("ids", nargs="*", metavar="ID", help="only these entries"),
            argument("--kind", action="append", metavar="KIND", help="only this kind, such as finished"),
            argument("--dry-run", action="store_true", help="list what would be done, and write nothing"),
        ],
        in_bulk=True,
    ),
    "redact": Subcommand(
        "take secrets out of entries and every earlier copy",
        "memtui.cli.commands.redact:redact",
        [_IDS, _EXPECT],
    ),
    "revert": Subcommand(
        "return entries to their approved content",
        "memtui.cli.commands.revert:revert",
        [
            argument("ids", nargs="*", metavar="ID"),
            _FILE,
            argument("--run", metavar="ID", help="all that this run wrote, as blame names it"),
            _EXPECT,
        ],
    ),
    "audit": Subcommand(
        "print a brief that sends your agent to check the notes in doubt",
        "memtui.cli.commands.audit:audit",
        [],
        only_reports=True,
    ),
    "proposals": Subcommand(
        "list what agents propose to change",
        "memtui.cli.commands.proposals:proposals",
        [REVEAL],
        widens=True,
        only_reports=True,
    ),
    "accept": Subcommand(
        "carry out proposals as your own action",
        "memtui.cli.commands.proposals:accept",
        [_NUMBERS, argument("--text", metavar="T", help="your text in place of the agent's")],
        widens=True,
    ),
    "reject": Subcommand(
        "drop proposals for good", "memtui.cli.commands.proposals:reject", [_NUMBERS], widens=True
    ),
    "relink": Subcommand(
        "carry a moved project's memory and review state to its new folder",
        "memtui.cli.commands.relink:relink",
        [argument("old", metavar="OLD"), argument("new", metavar="NEW")],
    ),
    "undo": Subcommand(
        "take back your last action",
        "memtui.cli.commands.undo:undo",
        [argument("number", nargs="?", type=_count, metavar="N", help="an action from the history")],
        widens=True,
    ),
    "redo": Subcommand("do again what undo took back", "memtui.cli.commands.undo:redo", [], widens=True),
    "blame": Subcommand(
        "which run wrote each part of an entry, and what it had read",
        "memtui.cli.commands.blame:blame",
        [argument("id", metavar="ID"), REVEAL],
        only_reports=True,
    ),
    "log": Subcommand(
        "what agents wrote, version by version",
        "memtui.cli.commands.log:log",
        [argument("id", nargs="?", metavar="ID"), REVEAL],
        widens=True,
        only_reports=True,
    ),
    "history": Subcommand("list your actions", "memtui.cli.commands.history:history", [], widens=True),
    "repair": Subcommand(
        "mend a store that its agent cannot load", "memtui.cli.commands.repair:repair", [], widens=True
    ),
    "restore": Subcommand(
        "put the approved entries back in a wiped or corrupt store",
        "memtui.cli.commands.repair:restore",
        [],
        widens=True,
    ),
    "watch": Subcommand(
        "save a query with the entries that must answer it",
        "memtui.cli.commands.watch:watch",
        [
            argument("query", nargs="?", metavar="QUERY"),
            argument("ids", nargs="*", metavar="ID"),
            argument("--forget", action="store_true", help="drop the saved query"),
            _RULES,
            _BUDGET,
        ],
    ),
    "setup": Subcommand(
        "add memtui's hooks to an agent's settings",
        "memtui.cli.commands.setup:setup",
        [
            _AGENT,
            argument("--remove", action="store_true", help="take them out again"),
            argument("--status-line", action="store_true", help="only the status line, beside the plugin"),
            argument("--dry-run", action="store_true", help="only show the change"),
        ],
    ),
    "hook": Subcommand("answer an agent's hook; `setup` has the agent run it", None, [_AGENT]),
    "mcp": Subcommand(
        "serve reviewed memory over MCP on standard input and output",
        None,
        [_REVIEWED_ONLY],
        may_create=True,
    ),
    "completion": Subcommand(
        "print a shell completion script", None, [argument("shell", choices=("bash", "zsh", "tcsh"))]
    ),
}

EVERY_MORNING = ("diff", "approve", "revert", "undo", "boot")
"""`--help` describes these, and only names the others."""
GROUPS = {
    "Begin": ("demo", "stores", "setup", "completion"),
    "Look": ("report", "summary", "recall", "watch", "blame", "log", "history"),
    "Change": ("add", "edit", "delete", "pin", "unpin", "supersede", "move", "dismiss", "redact", "redo"),
    "Clean up": ("merge", "split", "promote", "fit", "tidy", "sweep"),
    "Mend": ("repair", "restore", "relink"),
    "Agents": ("audit", "proposals", "accept", "reject", "mcp", "hook"),
}
