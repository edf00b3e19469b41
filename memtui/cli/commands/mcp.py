"""`memtui mcp`."""

from argparse import Namespace

from memtui.cli.output import tell
from memtui.core import Core
from memtui.mcp.server import serve


def mcp(core: Core, arguments: Namespace) -> int:
    serve(core, arguments.reviewed_only, tell)
    return 0
