"""`memtui report`."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say, scan, store_errors
from memtui.cli.report_json import report_document
from memtui.cli.report_text import ReportText
from memtui.core import Core


def report(core: Core, arguments: Namespace) -> int:
    scan(core, arguments.as_of)
    queues = core.queues(arguments.as_of)
    if arguments.json:
        emit(report_document(core, queues, arguments.reveal))
    else:
        say("\n".join(ReportText(core, queues, arguments).lines()))
    failing = {"flagged": queues.flagged, "unreviewed": queues.inbox}.get(arguments.fail_on)
    return store_errors(core) or int(bool(failing))
