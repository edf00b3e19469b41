"""Runs the parts of the scan in order, over the open stores."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.embeddings.text_tools import TextTools
from memtui.scan.entry_vectors import EntryVectors
from memtui.scan.findings import Findings, ScanResults
from memtui.scan.findings_cache import FindingsCache
from memtui.scan.flag_scan import FlagScan
from memtui.scan.older_entries import OlderEntries
from memtui.scan.origin_scan import OriginScan
from memtui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memtui.scan.pair_scan import PairScan
    from memtui.scan.upkeep_scan import UpkeepScan


class Scanner:
    def __init__(self, workspace: Workspace, text_tools: TextTools) -> None:
        self._workspace, self._text_tools = workspace, text_tools
        self.results = ScanResults()
        self.cache = FindingsCache()
        self.vectors = EntryVectors(text_tools)
        self.flags = FlagScan(self.results, self.cache, workspace.settings.patterns)
        self.older = OlderEntries(self.cache, self.flags)
        self.origins = OriginScan(self.results, workspace)

    # These are imported on first use, which keeps them out of the time to the first frame.
    @cached_property
    def pairs(self) -> PairScan:
        from memtui.scan.pair_scan import PairScan

        return PairScan(self.results, self.cache, self._text_tools, self.vectors)

    @cached_property
    def upkeep(self) -> UpkeepScan:
        from memtui.scan.upkeep_scan import UpkeepScan

        return UpkeepScan(self.results)

    @property
    def findings(self) -> Findings:
        return self.results.findings

    def steps(self, now: float | None = None, cancelled: Callable[[], bool] = lambda: False) -> Iterator[str]:
        """Run the whole scan, yielding its progress. What is done is kept if the caller stops early."""
        open_stores = self._workspace.open_stores
        yield from self.flags.find_flags(open_stores)
        self.older.note(open_stores)
        # Before the comparison, which takes far longer on a first run.
        self.upkeep.find_stale(open_stores, now or time.time())
        yield from self.pairs.compare(open_stores, cancelled)
        self.find_came_back()

    def find_came_back(self) -> None:
        """Quick unless something was thrown out. Until the model is loaded it goes by the words alone."""
        from memtui.scan.came_back import find_came_back

        workspace = self._workspace
        came_back = find_came_back(workspace.ledger, workspace.open_stores, self._text_tools)
        self.results.findings = replace(self.findings, came_back=came_back)

    def forget_texts(self, texts: Sequence[str]) -> None:
        """Take erased texts out of the caches. A hash or a vector can betray a text too."""
        from memtui.hooks.status import status_folder

        self._text_tools.vectors.forget(texts)
        self.cache.clear()
        shutil.rmtree(status_folder(), ignore_errors=True)  # A file's name can be made of its text.
