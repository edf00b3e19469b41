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
    with bench.desk() as desk:
        desk.scanner.cache.clear()
        with threadpool_limits(1):  # As the command sets it.
            whole = _timed(desk.scan)
        matrix = desk.meaning.matrix([item.entry.gist for item in desk.board().items])
        other = matrix.T.copy()
        for cores, name in (
            (2, "whole scan / one all-pairs product"),
            (1, "  with the product on one core too"),
        ):
            with threadpool_limits(cores):
                ratio(name, whole, min(_timed(lambda: matrix @ other) for _ in range(3)), 5)
        desk.meaning.vectors.query("so that the model has started")
        bench.records.append(record(len(bench.records) + 1, "The nightly export skips cancelled orders."))
        bench.stage().replace(bench.store)
        desk.refresh()
        ratio("scan after one new entry / whole scan", _timed(desk.scan), whole)
