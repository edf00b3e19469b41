from pkgutil import resolve_name

from memtui.cli.command_table import COMMANDS, EVERY_MORNING, GROUPS
from tests.support.commands import run
from tests.support.projects import RULES, remember, write


def test_every_handler_can_be_imported():
    handlers = {name: command.handler for name, command in COMMANDS.items() if command.handler}
    assert COMMANDS.keys() - handlers.keys() == {"demo", "completion", "hook", "mcp"}
    assert all(callable(resolve_name(handler)) for handler in handlers.values())


def test_help_names_each_command_once_and_leads_with_those_of_every_morning():
    assert sorted([*EVERY_MORNING, *(name for names in GROUPS.values() for name in names)]) == sorted(
        COMMANDS
    )
    lines = run("--help").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert lines.index("Every morning:") < 6


def test_stores_gives_a_line_for_each_and_the_places_searched_on_request(project):
    memory = remember(project, kiln="The kiln is gas.")
    write(project, {"CLAUDE.md": RULES})
    groups = [group.splitlines() for group in run("stores").stdout.split("\n\n")[:-1]]
    assert groups[0][0].endswith("read by Claude Code")
    rows = [row.split()[::2] for group in groups for row in group[1:]]
    assert rows == [["1", str(memory)], ["3", str(project / "CLAUDE.md")]]
    assert "AGENTS.md" not in run("stores").stdout
    assert "AGENTS.md" in run("stores", "--verbose").stdout.partition("Looked in")[2]
