"""`memtui mcp`."""

from argparse import Namespace

from memtui.cli.output import scope_of, tell
from memtui.mcp.server import serve


def mcp(arguments: Namespace) -> int:
    serve(scope_of(arguments), arguments.reviewed_only, tell)
    return 0
