"""`memtui setup`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.action import Outcome
from memtui.actions.setup import Setup, settings_of, wanted_settings
from memtui.cli.outcome import announce
from memtui.cli.unified_diff import UnifiedDiff, wants_colour
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.review.file_diff import FileDiff, hunks_between
from memtui.stores.base import Store
from memtui.stores.entry_files import lines_of


def setup(core: Core, arguments: Namespace) -> int:
    action = Setup(arguments.agent, arguments.remove, arguments.status_line)
    settings = settings_of(core.workspace, arguments.agent)
    if settings.error:
        raise MemtuiError(
            f"{settings.error}. It was left as it is, since memtui writes only plain JSON, without comments. "
            f"Make it that and run this again, or {_by_hand(settings.store, arguments)}"
        )
    path, plan = str(settings.store.path), core.runner.try_out(action, core.queues())
    before, after = (
        lines_of(path, each.image.get(path)) for each in (settings.snapshot, plan.drafts[settings.identity])
    )
    file = FileDiff(
        settings.identity, path, "changed", before, after, hunks_between(before, after)
    ).shown_through(masked)
    printer = UnifiedDiff(wants_colour() and not arguments.json)
    shown = (
        "\n".join([*printer.header(path if before else None, path), *printer.hunks(file)])
        if file.hunks
        else ""
    )
    if shown and not arguments.json:
        print(shown)
    outcome = (
        Outcome(action, "nothing was written: this was a dry run") if arguments.dry_run else core.run(action)
    )
    return announce(core, arguments, outcome, path=path, diff=shown, changed=outcome.number is not None)


def _by_hand(store: Store, arguments: Namespace) -> str:
    if arguments.remove:
        return "delete by hand each entry whose command has `memtui hook` in it"
    if arguments.json:
        return "run it without --json to see what to add by hand"
    print(wanted_settings(store, arguments.agent, arguments.status_line), end="", flush=True)
    return "merge the settings above into it by hand"
