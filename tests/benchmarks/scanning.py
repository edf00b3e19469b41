"""What the detectors cost once the vectors are cached."""

import time

from tests.benchmarks.bench import record
from tests.benchmarks.table import ratio


def _timed(work):
    """Seconds on the clock, and of processor time."""
    began, used = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - used


def scanning(bench):
    with bench.desk() as desk:
        desk.scanner.cache.clear()
        whole, whole_work = _timed(desk.scan)
        matrix = desk.meaning.matrix([item.entry.gist for item in desk.board().items])
        other = matrix.T.copy()
        product, product_work = min(_timed(lambda: matrix @ other) for _ in range(3))
        ratio("whole scan / one all-pairs product", whole, product, 5)
        ratio("  the same, in processor time", whole_work, product_work)
        desk.meaning.vectors.query("so that the model has started")
        bench.records.append(record(len(bench.records) + 1, "The nightly export skips cancelled orders."))
        bench.stage().replace(bench.store)
        desk.refresh()
        ratio("scan after one new entry / whole scan", _timed(desk.scan)[0], whole)
