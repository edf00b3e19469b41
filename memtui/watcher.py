"""The threads that keep slow work away from the keys. They never touch a widget."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from memtui.core import Core
from memtui.review.overview import Overview, opening_overview
from memtui.text.plural import counted

if TYPE_CHECKING:
    from memtui.review.overview import Alert
    from memtui.workspace.elsewhere import Elsewhere
    from memtui.workspace.open_store import OpenStore
    from memtui.workspace.stranded import Stranded

Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_POLL_SHARE = 0.002
"""Of one core: with many files to watch, polling slows down to stay within it."""
_REDISCOVER_SECONDS = 10.0
_PUBLISH_SECONDS = 0.4
_DRAWING_SECONDS = 0.15
"""After an action, the other threads leave the processor to its frame for so long."""


class LatestJob:
    """Runs only the newest job that it has been given. A daemon, so that quitting never waits for it."""

    def __init__(self, name: str, on_fault: Callable[[Exception], None]) -> None:
        self._on_fault = on_fault
        self._changed = threading.Condition()
        self._job: Callable[[], None] | None = None
        self._due = 0.0
        self._running = self._stopped = False
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)

    @property
    def busy(self) -> bool:
        with self._changed:
            return self._running or self._job is not None

    @property
    def overtaken(self) -> bool:
        """Whether a newer job waits for the running one."""
        return self._job is not None or self._stopped

    def run(self, job: Callable[[], None], delay: float = 0.0) -> None:
        with self._changed:
            self._job, self._due = job, time.monotonic() + delay
            if self._thread.ident is None:
                self._thread.start()
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._running = False
                while not self._stopped and (self._job is None or time.monotonic() < self._due):
                    self._changed.wait(self._due - time.monotonic() if self._job else None)
                if self._stopped or self._job is None:
                    return
                job, self._job, self._running = self._job, None, True
            try:
                job()
            except Exception as fault:
                if not self._stopped:
                    self._on_fault(fault)


class Watcher:
    """Watches the stores, carries out actions in order, and scans. Reports through the callbacks."""

    def __init__(
        self,
        core: Core,
        on_overview: Callable[[Overview, bool], None],
        on_progress: Callable[[str], None],
        on_fault: Callable[[Exception], None],
    ) -> None:
        self._core = core
        self._on_overview, self._on_progress, self._on_fault = on_overview, on_progress, on_fault
        self._actions: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._watch, name="watch", daemon=True)
        self._scanner = LatestJob("scan", on_fault)
        self._loader = LatestJob("load", on_fault)
        self._surveyor = LatestJob("survey", on_fault)
        self._elsewhere: Elsewhere | None = None
        self._stranded: Sequence[Stranded] = ()
        self._publishing = threading.Lock()
        self._alerts: Sequence[Alert] = ()
        self._scanned: Sequence[OpenStore] | None = None
        self._download = ""
        self._stopping = self._acting = self._has_recorded = False

    @property
    def busy(self) -> bool:
        return self._loader.busy or self._scanner.busy or self._surveyor.busy or self._writer.ident is None

    def start(self) -> None:
        if self._writer.ident is not None:
            return
        self._download = "loading the model"
        if any(open_store.is_partial for open_store in self._core.workspace.open_stores):
            self._loader.run(self._open_older_entries)
        else:
            self._load_and_scan()
        self._writer.start()

    def _load_and_scan(self, delay: float = 0.0) -> None:
        self._loader.run(self._load, delay)
        self._scanner.run(self._scan, delay)

    def stop(self) -> None:
        """Stop the threads, once the actions already asked for are saved."""
        self._stopping = True
        self._scanner.stop()
        self._loader.stop()
        self._surveyor.stop()
        self._actions.put(None)
        if self._writer.ident is not None:
            self._writer.join()

    def act(self, action: Callable[[], Result]) -> Future[Result]:
        """Queue an action. By the time the future is done, the overview after it has been reported."""
        future: Future[Result] = Future()

        def job() -> None:
            self._acting = True
            try:
                try:
                    result = action()
                finally:
                    self._changed(by_person=True)
                future.set_result(result)
            except Exception as fault:
                future.set_exception(fault)

        self.start()  # A key typed ahead can come before the first frame.
        self._actions.put(job)
        return future

    def _watch(self) -> None:
        pause, searched_at, last_fault = _POLL_SECONDS, time.monotonic(), ""
        while True:
            try:
                if (job := self._actions.get(timeout=pause)) is None:
                    return
                job()
                continue
            except queue.Empty:
                pass
            try:
                if time.monotonic() - searched_at > _REDISCOVER_SECONDS:
                    searched_at = time.monotonic()
                    self._core.workspace.rediscover()
                    self._surveyor.run(self._survey)
                    scanner = self._core.scanner
                    is_free = not self._scanner.busy
                    if is_free and scanner.upkeep.checkout_has_moved(self._core.workspace.open_stores):
                        self._scanner.run(self._scan)
                    elif is_free and scanner.origins.is_due and not self._loader.busy:
                        self._scanner.run(self._trace_again)
                began = time.thread_time()
                if self._core.workspace.refresh() or self._is_scan_behind():
                    self._changed(by_person=False)
                    self._record_versions()
                else:
                    pause = min(
                        max(_POLL_SECONDS, (time.thread_time() - began) / _POLL_SHARE), pause * 1.2, 2.0
                    )
            except Exception as fault:
                if str(fault) != last_fault:
                    last_fault = str(fault)
                    self._on_fault(fault)

    def _is_scan_behind(self) -> bool:
        """Whether other work, such as recording versions, has read a write that no scan has seen."""
        is_idle = self._scanned is not None and not self._scanner.busy
        return is_idle and self._scanned is not self._core.workspace.open_stores

    def _record_versions(self) -> None:
        from memtui.actions.record import record_versions

        record_versions(self._core.workspace)

    def _changed(self, by_person: bool) -> None:
        if not self._stopping:
            self._publish(by_person)
            delay = _DRAWING_SECONDS if by_person else 0.0
            self._surveyor.run(self._survey, delay)
            self._scanner.run(self._scan, delay)

    def _publish(self, by_person: bool = False) -> None:
        with self._core.workspace.mutex, self._publishing:
            # An action's own overview must show its effect first, or that would pass for an agent's.
            if self._acting and not by_person:
                return
            self._acting = False
            self._on_overview(self._overview(), by_person)

    def _overview(self) -> Overview:
        workspace, queues = self._core.workspace, self._core.queues()
        queues.work_out()
        if workspace.is_wide and self._elsewhere:
            self._elsewhere = workspace.elsewhere()  # They have just been opened, so this is nothing.
        return replace(
            opening_overview(workspace, queues),
            alerts=self._alerts,
            complete=True,
            upkeep=self._core.upkeep.rows(queues),
            elsewhere=self._elsewhere,
            stranded=self._stranded,
        )

    def _survey(self) -> None:
        """Count what waits in other projects, find stranded memory, and date the entries."""
        workspace = self._core.workspace
        elsewhere, stranded = workspace.elsewhere(), workspace.stranded()
        if (elsewhere, stranded) != (self._elsewhere, self._stranded):
            self._elsewhere, self._stranded = elsewhere, stranded
            self._publish()
        if not self._stopping and workspace.ages.update(workspace.open_stores):
            self._publish()

    def _open_older_entries(self) -> None:
        """Keys wait for this, so it shows only the inbox, and all other work comes after it."""
        core = self._core
        try:
            with core.workspace.mutex:
                core.workspace.refresh()
                core.scanner.flags.load_cached(core.workspace.open_stores)
                self._on_overview(opening_overview(core.workspace, core.queues()), False)
        finally:
            self._load_and_scan(_DRAWING_SECONDS)

    def _load(self) -> None:
        text_tools = self._core.text_tools

        def downloading(step: str) -> None:
            self._download = step
            self._on_progress(step)

        text_tools.vectors.load(downloading)
        self._download = ""
        text_tools.vectors.warm()
        self._scanner.run(self._scan)
        text_tools.tokens.load()
        self._publish()

    def _trace_again(self) -> None:
        """Read what the transcripts have gained. Most often that is nothing, and then nothing is drawn."""
        scanner = self._core.scanner
        shown = scanner.findings
        scanner.origins.run()
        if scanner.findings is not shown:
            self._publish()

    def _scan(self) -> None:
        core = self._core
        while core.workspace.unopened and not self._stopping:
            self._on_progress(f"opening {counted(core.workspace.unopened, 'more project')}")
            core.workspace.open_more(_PUBLISH_SECONDS)
            self._publish()
        if not self._has_recorded:
            self._has_recorded = True
            self._surveyor.run(self._survey)
            self._record_versions()
        self._scanned = core.workspace.open_stores
        published_at, shown = time.monotonic(), core.queues().findings
        for steps in (
            core.scanner.steps(cancelled=lambda: self._stopping),
            core.scanner.origins.steps(core.workspace.open_stores),
            core.scanner.vectors.embed_entries(
                core.workspace.open_stores
            ),  # For the preview: a cached scan loads no vectors.
        ):
            for done, step in enumerate(steps):
                if done and self._scanner.overtaken:
                    return
                self._on_progress(self._download or step)
                if core.scanner.findings is not shown and (
                    not done or time.monotonic() - published_at > _PUBLISH_SECONDS
                ):
                    shown = core.scanner.findings
                    self._publish()
                    published_at = time.monotonic()
        queues = core.queues()
        self._alerts = (
            core.preview.alerts(queues)
            if any(open_store.queries for open_store in core.workspace.open_stores)
            else ()
        )
        self._publish()
        self._on_progress(self._download)
