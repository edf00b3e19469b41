"""`memtui fit`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.fit import FitStore, can_fit, fit_preview, is_over_limit
from memtui.cli.outcome import announce
from memtui.cli.output import emit, say, store_errors, tell
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import Refused
from memtui.text.safe import one_line


def fit(core: Core, arguments: Namespace) -> int:
    open_stores = core.workspace.open_stores
    over = [each for each in open_stores if is_over_limit(each.snapshot)]
    chosen = [each for each in over if can_fit(each)]
    for stuck in (each for each in over if each not in chosen):
        try:
            fit_preview(stuck)
        except Refused as why:
            if not chosen:
                raise
            tell(one_line(str(why)))
    previews = [fit_preview(each) for each in chosen or open_stores if each.snapshot.gauges]
    plan = [
        masked(line)
        for preview in previews
        for line in (f"{preview.summary[0].upper()}{preview.summary[1:]}.", *preview.lines)
    ] or ["Nothing to do: no store here has a load limit."]
    for line in () if arguments.json else plan:
        say("  " * line.startswith(" ") + one_line(line.strip()))
    if chosen and not arguments.dry_run:
        return announce(core, arguments, core.run(FitStore(*chosen)), plan=plan) or store_errors(core)
    summary = "nothing was written" if chosen else "nothing to do"
    if arguments.json:
        emit({"action": "fit", "summary": summary, "plan": plan, "entries": [], "remarks": []})
    elif chosen:
        say("Nothing was written.")
    return store_errors(core)
