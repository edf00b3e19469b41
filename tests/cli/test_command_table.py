from pkgutil import resolve_name

from memtui.cli.command_table import COMMANDS


def test_every_handler_can_be_imported():
    handlers = {name: command.handler for name, command in COMMANDS.items() if command.handler}
    assert COMMANDS.keys() - handlers.keys() == {"demo", "completion", "hook", "mcp"}
    assert all(callable(resolve_name(handler)) for handler in handlers.values())
