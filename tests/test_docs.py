"""The manual names every command and key, and its links and examples work."""

import re

import pytest

from memtui.cli.command_table import COMMANDS
from memtui.settings import load_settings, settings_path
from memtui.ui import command_table as commands
from memtui.ui.keymap import Keymap
from tests.support.environment import REPOSITORY

REFERENCE = (REPOSITORY / "docs" / "commands.md").read_text()
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]


def test_every_command_and_flag_is_in_the_reference():
    arguments = [argument for command in COMMANDS.values() for argument in command.arguments]
    flags = {name for argument in arguments for name in argument.names if name.startswith("-")}
    assert [
        name for name in [*(f"memtui {name}" for name in COMMANDS), *flags] if name not in REFERENCE
    ] == []


def test_every_key_is_in_the_reference():
    listed = [f"{command.name} `{command.keys}`" for command in commands.COMMANDS.values()]
    assert [entry for entry in listed if entry not in REFERENCE] == []


def test_the_example_settings_load():
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(re.search(r"```toml\n(.*?)```", REFERENCE, re.DOTALL)[1])
    settings = load_settings()
    assert (settings.theme, settings.patterns[0].severity) == ("light", "high")
    defaults = {name: command.keys for name, command in commands.COMMANDS.items()}
    assert Keymap(defaults, settings.keys).commands_for("ctrl+d", None) == ["delete"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
