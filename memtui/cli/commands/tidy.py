"""`memtui tidy`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.sweep import Tidy
from memtui.cli.outcome import announce, named_entries
from memtui.cli.output import emit, say, scan, store_errors, tell
from memtui.cli.report_json import upkeep_document
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.review.remedies import StoreFit
from memtui.review.upkeep import KINDS
from memtui.text.safe import one_line


def tidy(core: Core, arguments: Namespace) -> int:
    if unknown := sorted(set(arguments.kind or ()) - set(KINDS)):
        raise MemtuiError(f"there is no kind {unknown[0]!r}; these have remedies: {', '.join(KINDS)}")
    named = {tracked.ref for tracked in named_entries(core, arguments.ids)}
    scan(core, None)
    queues = core.queues()
    # `finished` is a guess whose remedy deletes, so it has to be asked for.
    kinds = arguments.kind or (None if named else [kind for kind in KINDS if kind != "finished"])
    rows = [
        row
        for row in core.upkeep.rows(queues, kinds)
        if row.tracked and row.remedy
        if (row.tracked.ref in named if named else not row.tracked.pinned)
    ]
    for row in core.upkeep.rows(queues):
        if row.remedy and not (row.tracked or named):
            command = "fit" if isinstance(row.remedy, StoreFit) else "repair"
            tell(
                one_line(
                    f"{queues.open_stores[row.store].store.label}: `memtui {command}` will {row.remedy.label}"
                )
            )
    if not arguments.dry_run:
        return announce(core, arguments, core.run(Tidy(rows))) or store_errors(core)
    documents = [upkeep_document(core, queues, row) for row in rows]
    if arguments.json:
        emit({"upkeep": documents})
    else:
        lines = (one_line(masked(f"{each['id']}: {each['remedy']} ({each['why']})")) for each in documents)
        say("\n".join(lines) or "Nothing to tidy.")
    return store_errors(core)
