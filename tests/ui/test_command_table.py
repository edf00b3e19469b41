"""The table of commands."""

import inspect
from pkgutil import resolve_name

import pytest

from memtui.ui.command_table import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_each_handler_exists_and_takes_its_arguments(name):
    command = COMMANDS[name]
    handler = resolve_name(command.handler)
    assert inspect.iscoroutinefunction(handler)
    inspect.signature(handler).bind("window", *command.arguments)
