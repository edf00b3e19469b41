import json
import sqlite3
from contextlib import closing
from hashlib import sha256

FILES = {
    "MEMORY.md": """\
# Long-term memory

## Orchard
- The depot database listens on port 6544.
- Weigh crates before loading them. <!-- trigger: loading, crates --> <!-- importance: 8 -->

<!-- KEEPME: ask Ines before changing the depot list -->

## Promoted From Short-Term Memory (2026-05-04)

<!-- openclaw-memory-promotion:memory:memory/2026-05-02.md:4:4 -->
- Vans leave at six. [score=0.811 recalls=2 avg=0.640 source=memory/2026-05-02.md:4-4]
""",
    "USER.md": """\
# About Ines

<!-- observed: 2026-01-05 | status: superseded -->

- Wants invoices as spreadsheets.

<!-- observed: 2026-04-11 | status: active -->

- Sends every bill as a PDF.
""",
    "memory/2026-05-02.md": """\
# 2026-05-02

## Depot
- The north gate was repainted.

## Light Sleep
<!-- openclaw:dreaming:light:start -->
- Candidate: pears bruise above four layers.
<!-- openclaw:dreaming:light:end -->
""",
    "memory/suppliers.md": "# Suppliers\n\n- Quinces come from Aldmoor farm.\n",
    "memory/dreaming/light.md": "- KEEPME\n",
    "SOUL.md": "Be brief. KEEPME\n",
}


def workspace(home, project):
    folder = home / ".openclaw/workspace"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def record(folder, name, origin="agent"):
    """Note, as OpenClaw does, that its agent has just written this file."""
    database = folder.parent / "state/openclaw.sqlite"
    database.parent.mkdir(exist_ok=True)
    key = ":".join(sha256(text.encode()).hexdigest() for text in (str(folder.resolve()), name))
    value = {"version": 1, "relativePath": name, "originClass": origin}
    value["fileHash"] = sha256((folder / name).read_bytes()).hexdigest()
    with closing(sqlite3.connect(database)) as connection, connection:
        columns = "plugin_id, namespace, entry_key PRIMARY KEY, value_json"
        connection.execute(f"CREATE TABLE IF NOT EXISTS plugin_state_entries ({columns})")
        row = ("core:memory-artifact-provenance", "workspace-files", key, json.dumps(value))
        connection.execute("REPLACE INTO plugin_state_entries VALUES (?, ?, ?, ?)", row)
    return folder


EXAMPLES = {"workspace": workspace}
MALFORMED = {"not-utf8": ("MEMORY.md", b"- caf\xe9\n"), "nul": ("memory/2026-05-02.md", b"- one\n\0\0")}
