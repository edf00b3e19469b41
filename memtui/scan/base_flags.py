"""For `--base`: leaves out the flags on passages that the revision already had."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from memtui.model import Entry, Finding
from memtui.scan.findings import ScanResults
from memtui.workspace.open_store import OpenStore


def drop_flags_of_base(results: ScanResults, open_stores: Sequence[OpenStore]) -> None:
    """After a scan, drop each finding that the approved text has too, on the same lines."""
    flags = results.findings.flags
    entries = [tracked for open_store in open_stores for tracked in open_store.entries]
    at_base = [tracked.before or tracked.entry for tracked in entries if tracked.state != "new"]
    known = {_flagged(entry, finding) for entry in at_base for finding in flags.get(entry.fingerprint, ())}
    new = {
        entry.fingerprint: tuple(
            each for each in flags[entry.fingerprint] if _flagged(entry, each) not in known
        )
        for entry in (tracked.entry for tracked in entries)
        if flags.get(entry.fingerprint)
    }
    results.findings = replace(results.findings, flags={**flags, **new})


def _flagged(entry: Entry, finding: Finding) -> tuple[str, str]:
    """Return a finding's kind and the whole lines that it points at."""
    text = dict(entry.readable()).get(finding.field, "")
    start, end = text.rfind("\n", 0, finding.start) + 1, text.find("\n", max(finding.start, finding.end - 1))
    return finding.kind, text[start : end if end >= 0 and finding.end else None]
