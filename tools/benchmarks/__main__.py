"""python -m tools.benchmarks [PART ...] [SIZE ...]"""

import sys

from tools.benchmarks import app, memory_store, preview, projects
from tools.benchmarks.bench import Bench
from tools.benchmarks.hooks import hooks
from tools.benchmarks.mcp_start import mcp_start
from tools.benchmarks.report import report
from tools.benchmarks.scanning import scanning
from tools.benchmarks.transcripts import transcripts

ON_A_STORE = {
    "launch": (app.launch, (200, 10_000)),
    "keys": (app.keys, (200, 10_000)),
    "typing": (app.typing, (200, 10_000)),
    "watching": (app.watching, (200, 10_000)),
    "commands": (app.commands, (200,)),
    "scan": (scanning, (10_000,)),
}
"""The parts that are given a store, each with its sizes where none is named."""

OTHERS = {
    "hooks": hooks,
    "mcp": mcp_start,
    "memory-store": memory_store.report,
    "preview": preview.report,
    "projects": projects.many_projects,
    "notes": projects.many_notes,
    "report": report,
    "transcripts": transcripts,
}

sizes = [int(word) for word in sys.argv[1:] if word.isdigit()]
parts = [word for word in sys.argv[1:] if not word.isdigit()] or [*ON_A_STORE, *(() if sizes else OTHERS)]
if unknown := set(parts) - {*ON_A_STORE, *OTHERS}:
    sys.exit(f"no part is called {', '.join(unknown)}; choose from {', '.join([*ON_A_STORE, *OTHERS])}")
for part in parts:
    if part in OTHERS:
        print(f"\n{part}", flush=True)
        OTHERS[part]()
        continue
    measure, usual_sizes = ON_A_STORE[part]
    for size in sizes or usual_sizes:
        print(f"\n{part}, {size:,} entries", flush=True)
        measure(Bench(size))
