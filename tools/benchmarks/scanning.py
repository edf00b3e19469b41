"""What the detectors cost once the vectors are cached."""

import time

from threadpoolctl import threadpool_limits

from tools.benchmarks.bench import record
from tools.benchmarks.table import ratio


def _timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def scanning(bench):
    with bench.core() as core:
        core.scanner.cache.clear()
        with threadpool_limits(1):  # As the command sets it.
            whole = _timed(core.scan)
        matrix = core.text_tools.matrix([tracked.entry.full_text for tracked in core.queues().entries])
        other = matrix.T.copy()
        for cores, name in (
            (2, "whole scan / one all-pairs product"),
            (1, "  with the product on one core too"),
        ):
            with threadpool_limits(cores):
                ratio(name, whole, min(_timed(lambda: matrix @ other) for _ in range(3)), 5)
        core.text_tools.vectors.query("so that the model has started")
        bench.records.append(record(len(bench.records) + 1, "The nightly export skips cancelled orders."))
        bench.stage().replace(bench.store)
        core.workspace.refresh()
        ratio("scan after one new entry / whole scan", _timed(core.scan), whole)
