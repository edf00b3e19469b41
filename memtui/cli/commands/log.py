"""`memtui log`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from memtui.actions.record import record_versions
from memtui.cli.commands.blame import run_document
from memtui.cli.output import emit, page, say, store_errors, trace
from memtui.cli.unified_diff import UnifiedDiff, wants_colour
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.ledger.versions import Version
from memtui.provenance.version_runs import writes_of_versions
from memtui.review.file_diff import FileDiff, hunks_between
from memtui.text.safe import one_line
from memtui.text.times import iso_time, local_time
from memtui.workspace.log import version_log

_EXCERPT = 80


def log(core: Core, arguments: Namespace) -> int:
    record_versions(core.workspace)
    versions = version_log(core.workspace.ledger, core.workspace.open_stores, arguments.id)
    trace(core)
    versions = _with_runs(core, versions)
    show: Callable[[str], str] = str if arguments.reveal else masked
    if arguments.json:
        emit({"versions": [_document(core, version, show) for version in versions]})
    elif not versions:
        say("No versions are recorded. The open app records them, and so do the hooks of `memtui setup`.")
    else:
        page(_with_diffs(versions, show) if arguments.id else (_line(version, show) for version in versions))
    return store_errors(core)


def _with_runs(core: Core, versions: Sequence[Version]) -> list[Version]:
    """A transcript's answer is fuller than a hook's, and takes its place unless they disagree."""
    writes = writes_of_versions(core.scanner.findings.traces, core.workspace.open_stores, versions)
    return [
        version._replace(run=run_document(write))
        if write and (not version.run or version.run["id"] == write.run.id)
        else version
        for version, write in zip(versions, writes, strict=True)
    ]


def _document(core: Core, version: Version, show: Callable[[str], str]) -> dict[str, Any]:
    return {
        "store": str(core.workspace.open_store(version.store).store.path),
        "id": version.id,
        "time": iso_time(version.time),
        "change": version.change,
        "text": show(version.entry.text),
        "run": version.run,
    }


def _line(version: Version, show: Callable[[str], str]) -> str:
    when = local_time(version.time)
    by = (
        f"  {'by' if version.run.get('certain', True) else 'likely by'} {version.run['agent']}"
        if version.run
        else ""
    )
    return (
        f"{when}  {version.change:<7}  "
        + one_line(f"{version.id}{by}")
        + f"  {one_line(show(version.entry.full_text))[:_EXCERPT]}"
    )


def _with_diffs(versions: Sequence[Version], show: Callable[[str], str]) -> Iterator[str]:
    """Each version of one entry, newest first, against the one before it."""
    texts = [[] if each.change == "removed" else each.entry.text.split("\n") for each in versions]
    for version, after, before in zip(versions, texts, [*texts[1:], []], strict=True):
        before = version.entry.text.split("\n") if version.change == "removed" else before
        file = FileDiff(version.store, version.id, "changed", before, after, hunks_between(before, after))
        yield _line(version, show)
        yield from UnifiedDiff(wants_colour()).hunks(file.shown_through(show))
        yield ""
