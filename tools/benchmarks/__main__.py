"""python -m tools.benchmarks [SIZE ...]"""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from tests.support.environment import scratch_environment
from tools.benchmarks import app, memory_store, projects
from tools.benchmarks.bench import Bench
from tools.benchmarks.hooks import hooks
from tools.benchmarks.report import report
from tools.benchmarks.scanning import scanning
from tools.benchmarks.table import absolute
from tools.benchmarks.transcripts import transcripts

costs = {}
for size in map(int, sys.argv[1:] or (200, 10_000, 100_000)):
    print(f"\n{size:,} entries", flush=True)
    bench = Bench(size)
    costs[size] = app.launch(bench), app.session(bench)
    if size == 200:
        app.commands(bench)
        hooks()
    if size == 10_000:
        scanning(bench)
        with (
            tempfile.TemporaryDirectory() as home,
            patch.dict(os.environ, scratch_environment(Path(home)), clear=True),
        ):
            memory_store.report()
    if size // 10 in costs:
        for name, now, then in zip(("launch", "memory"), costs[size], costs[size // 10], strict=True):
            absolute(f"{name}, against a tenth of the entries", now / then, "x", 10)
if not sys.argv[1:]:
    projects.many_projects()
    projects.many_notes()
    report()
    transcripts()
