"""`memtui report`."""

from __future__ import annotations

from argparse import Namespace

from memtui.cli.output import emit, say, scan, store_errors, trace
from memtui.cli.report_json import report_document
from memtui.cli.report_text import ReportText
from memtui.core import Core
from memtui.scan.base_flags import drop_flags_of_base


def report(core: Core, arguments: Namespace) -> int:
    scan(core, arguments.as_of)
    if core.workspace.scope.base is not None:
        drop_flags_of_base(core.scanner.results, core.workspace.open_stores)
    else:
        trace(core)
    queues = core.queues(arguments.as_of)
    core.workspace.ages.update(core.workspace.open_stores, ask_git=arguments.json)
    if arguments.json:
        emit(report_document(core, queues, arguments.reveal))
    else:
        say("\n".join(ReportText(core, queues, arguments).lines()))
    failing = {"flagged": queues.flagged, "unreviewed": queues.inbox}.get(arguments.fail_on)
    return store_errors(core) or int(bool(failing))
