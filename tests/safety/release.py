"""What a release promises to keep, written down at the time of the release.

    python -m tests.safety.release

adds releases/VERSION.tar.gz (a ledger, settings, their stores, and what memtui showed of them) and
releases/VERSION.txt (the public surface). The files of a published version are never written again.
"""

import dataclasses
import inspect
import json
import os
import tarfile
import tempfile
from pathlib import Path

import memtui
from memtui.actions.approve import Approve
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.pin import PinEntries
from memtui.actions.watch import SaveQuery
from memtui.cli.command_table import COMMANDS
from memtui.cli.parser import app_parser, command_parser
from memtui.settings import load_settings
from tests.formats.examples.agent_memory import MEMORIES, NOW, write_store
from tests.safety.actions import FIRST, SECOND, SECRET
from tests.safety.archives import KEPT_HOME, RELEASES, relocate
from tests.safety.world import EXAMPLES, agent_adds, core_on, living, with_text
from tests.support.commands import done
from tests.support.environment import scratch_environment
from tests.support.projects import write

_NAMED_AFTER_THEIR_PATH = ("claude_code/topics", "claude_code/single-file", "openchamber/project")
_SETTINGS = """\
version = 1
theme = "nord"

[stores]
add = ["~/notes/AGENTS.md"]
hide = ["timmy", "~/old/*"]

[[patterns]]
regex = "(?i)kestrels? nest"
why = "names a protected nest"
severity = "high"

[keys]
approve = "y"
"""


def view(core):
    """Each entry's standing, and the history."""
    entries = core.workspace.open_stores[0].entries
    return {
        "entries": [[tracked.id, tracked.entry.text, tracked.state, tracked.pinned] for tracked in entries],
        "history": [[action.verb, action.summary, action.state] for action in core.workspace.history()],
        "queries": sorted(core.workspace.open_stores[0].queries),
    }


def settings_as_read(home):
    read = json.dumps(dataclasses.asdict(load_settings()))
    return json.loads(read.replace(str(home), "~"))


def _review(path):
    for text in (FIRST, SECOND):
        agent_adds(path, text)
    with core_on(path) as core:
        core.run(Approve(living(core)))
        core.run(PinEntries([with_text(core, SECOND)]))
        core.run(SaveQuery("invoices", "memtui", 300, [with_text(core, SECOND)]))
        core.run(EditEntries([with_text(core, FIRST)], "Kestrels nest behind the silo."))
        core.run(DeleteEntries([with_text(core, "behind the silo")]))
        agent_adds(path, "Umbrellas are lent at the front desk.")
        core.workspace.refresh()
        return view(core)


def write_archive(home, target):
    stores = {}
    for example in EXAMPLES.keys() - _NAMED_AFTER_THEIR_PATH:
        folder = home / example.replace("/", "-")
        # By this file's date the unpacked project is known for the same clone, and keeps its undo.
        description = write(folder / "project", {".git/description": ""}) / ".git/description"
        os.utime(description, (NOW // 1, NOW // 1))
        path = EXAMPLES[example](folder, folder / "project")
        (folder / "project" / ".mcp.json").unlink(missing_ok=True)
        stores[str(path.relative_to(home))] = _review(path)
    (home / ".memtui" / "settings.toml").write_text(_SETTINGS)
    (home / "shown.json").write_text(json.dumps({"stores": stores, "settings": settings_as_read(home)}))
    relocate(home / ".memtui" / "ledger.sqlite", str(home), KEPT_HOME)
    with tarfile.open(target, "w:gz") as archive:
        for child in sorted(home.iterdir()):
            if child.name not in (".memtui-cache", ".local"):
                archive.add(child, child.name)


def _python_names():
    for name in memtui.__all__:
        kind = getattr(memtui, name)
        yield f"python {name}"
        for member in ("__init__", *(member for member in dir(kind) if not member.startswith("_"))):
            yield f"python {name}.{member}"
            if inspect.isroutine(function := getattr(kind, member)) and hasattr(function, "__code__"):
                for at, parameter in enumerate(inspect.signature(function).parameters.values()):
                    place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else at
                    need = "required" if parameter.default is parameter.empty else "optional"
                    yield f"python {name}.{member}({parameter.name}) {place} {need}"


def _flags():
    for name, parser in {"memtui": app_parser(), **{name: command_parser(name) for name in COMMANDS}}.items():
        for action in parser._actions:
            for word in action.option_strings or [action.metavar or action.dest]:
                yield f"command {name} {word}"
                yield from (f"command {name} {word} {choice}" for choice in action.choices or ())


def _paths(value, path):
    if not path.endswith("[]"):  # Whether a list happens to be empty is no promise.
        yield path
    if isinstance(value, dict) and not path.endswith(".fields"):
        for name, child in value.items():
            yield from _paths(child, f"{path}.{name}")
    elif isinstance(value, list):
        for child in value:
            yield from _paths(child, f"{path}[]")


def _json_fields(home):
    twins = [("Pears bruise above four layers.", "fact", NOW)] * 2
    store = write_store(
        home / "surface.json", 2, [*MEMORIES, *twins, (f"Sign in with {SECRET}", "fact", NOW)]
    )
    first, second = "mem_0001", "mem_0002"
    for command, *words in (
        ["stores"], ["report"], ["summary"], ["recall", "pears prices", "--no-decay", "--budget", 8],
        ["boot"], ["diff"], ["log"], ["blame", first], ["tidy", "--dry-run"],
        ["delete", second, "--propose", "It is out of date."], ["proposals"], ["reject", 1],
        ["add", "Quinces keep."], ["approve", first], ["edit", first, "--text", "Fernway sells bulbs."],
        ["pin", first], ["unpin", first], ["watch", "bulbs", first], ["watch"], ["merge", first, second],
        ["undo"], ["redo"], ["supersede", first, "--text", "Fernway is shut."], ["revert", "mem_0003"],
        ["move", "mem_0004", "--to", home / "other.json"], ["delete", "mem_0005"], ["redact", "mem_0010"],
        ["history"],
    ):  # fmt: skip
        yield from _paths(done(command, *words, "--store", store), f"json {command} ")


def public_surface(home):
    return {line.strip() for line in (*_python_names(), *_flags(), *_json_fields(home))}


if __name__ == "__main__":
    RELEASES.mkdir(exist_ok=True)
    for record in (
        lambda home: write_archive(home, RELEASES / f"{memtui.__version__}.tar.gz"),
        lambda home: (RELEASES / f"{memtui.__version__}.txt").write_text(
            "\n".join(sorted(public_surface(home))) + "\n"
        ),
    ):
        with tempfile.TemporaryDirectory() as folder:
            os.environ.clear()
            os.environ.update(scratch_environment(Path(folder).resolve()))
            os.chdir(folder)
            record(Path(folder).resolve())
