"""The part of the scan that reads transcripts. It runs only when asked, never before the first frame."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.scan.findings import ScanResults
from memtui.workspace.open_store import OpenStore
from memtui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memtui.provenance.tracer import Tracer

_SETTLING_SECONDS = 15
"""An agent writes a file first, and records the call a little later."""


class OriginScan:
    def __init__(self, results: ScanResults, workspace: Workspace) -> None:
        self._results, self._workspace = results, workspace
        self._images: list[object] | None = None
        self._changed_at = -float("inf")
        self.is_due = False
        """A store changed so shortly before the last scan that its transcript may have lagged."""

    @cached_property
    def tracer(self) -> Tracer:
        from memtui.provenance.tracer import Tracer

        return Tracer(self._workspace)

    def close(self) -> None:
        if "tracer" in vars(self):
            self.tracer.close()

    def steps(self, open_stores: Sequence[OpenStore]) -> Iterator[str]:
        images: list[object] = [open_store.snapshot for open_store in open_stores]
        if self._images not in (None, images):
            self._changed_at = time.monotonic()
        self._images, self.is_due = images, time.monotonic() - self._changed_at < _SETTLING_SECONDS
        shown = ""
        for share in self.tracer.steps(open_stores):
            if (step := f"reading transcripts {share:.0%}") != shown:
                yield (shown := step)
        self.publish()

    def publish(self) -> None:
        if self.tracer.traces != self._results.findings.traces:
            self._results.findings = replace(self._results.findings, traces=self.tracer.traces)

    def run(self) -> None:
        for _ in self.steps(self._workspace.open_stores):
            pass
