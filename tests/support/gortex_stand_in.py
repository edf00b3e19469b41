"""A stand-in for the `gortex` program, written from how its daemon is known to treat memories.

As a daemon it reads the rows once, and writes a whole row from its cache whenever it changes or surfaces it.
Run as a script, it is the program; imported, it starts one.
"""

import json
import os
import socket
import sqlite3
import struct
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

SOCKET = "daemon.sock"
TEXTS = ("title", "kind", "source", "superseded_by")


@contextmanager
def running_daemon(home, monkeypatch=None):
    """Start a daemon on `~/.gortex`. With `monkeypatch`, the program is on the PATH too. Gives its `call`."""
    program = home / "bin" / "gortex"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!{sys.executable} -S\n{Path(__file__).read_text()}")
    program.chmod(0o755)
    if monkeypatch:
        monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    with subprocess.Popen([program, "daemon"], stdout=subprocess.PIPE) as daemon:
        try:
            daemon.stdout.readline()
            yield lambda tool, **arguments: _ask(tool, arguments)
        finally:
            daemon.kill()


def _ask(tool, arguments):
    with socket.socket(socket.AF_UNIX) as connection:
        before = Path.cwd()
        os.chdir(Path.home() / ".gortex/cache")  # A socket's path may be only some 100 bytes long.
        connection.connect(SOCKET)
        os.chdir(before)
        connection.sendall(json.dumps([tool, arguments]).encode() + b"\n")
        return json.loads(connection.makefile("rb").readline())


class Memories:
    def __init__(self, path):
        self.path, self.rows = path, {}
        if path.exists():
            with closing(sqlite3.connect(path)) as connection:
                connection.row_factory = sqlite3.Row
                rows = [dict(row) for row in connection.execute("SELECT * FROM memories")]
            self.rows = {row["id"]: row for row in rows if row["repo_key"] == rows[0]["repo_key"]}

    def save(self, row):
        with closing(sqlite3.connect(self.path, timeout=5)) as connection, connection:
            marks = ", ".join("?" * len(row))
            connection.execute(f"REPLACE INTO memories ({', '.join(row)}) VALUES ({marks})", [*row.values()])

    def store_memory(self, given):
        if not (row := self.rows.get(given.get("id"))):
            return {"error": f'update memory: memory "{given.get("id")}" not found'}
        values = {name: given.get(name, "").strip() for name in TEXTS}
        values |= {name: given.get(name) for name in ("body", "importance")}
        values["confidence"] = struct.unpack("f", struct.pack("f", given.get("confidence", 0)))[0]
        for name in ("tags", "symbol_ids", "file_paths"):
            listed = given.get(name, "").lower() if name == "tags" else given.get(name, "")
            items = list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
            values[name] = items and json.dumps(items, separators=(",", ":"))
        if given.get("body") and not given.get("no_autolink"):
            values["auto_links"] = '["found.go::InTheBody"]'
        row |= {name: value for name, value in values.items() if value}
        row |= {"pinned": int(given.get("pinned", row["pinned"])), "updated_at": time.time_ns()}
        self.save(row)
        return row

    def surface_memories(self, given):
        shown = [row for row in self.rows.values() if not row["superseded_by"]]
        for row in shown:
            row["access_count"] += 1
            self.save(row)
        return {row["id"]: row for row in shown}


def _serve():
    folder = Path.home() / ".gortex"
    stores = {
        None: Memories(folder / "sidecar.sqlite"),
        "global": Memories(folder / "memories/sidecar.sqlite"),
    }
    (folder / "cache").mkdir(parents=True, exist_ok=True)
    os.chdir(folder / "cache")
    Path("daemon.pid").write_text(str(os.getpid()))
    Path(SOCKET).unlink(missing_ok=True)
    with socket.create_server(SOCKET, family=socket.AF_UNIX) as server:
        print(flush=True)
        while True:
            with server.accept()[0] as connection:
                tool, arguments = json.loads(connection.makefile("rb").readline())
                answer = getattr(stores[arguments.get("scope")], tool)(arguments)
                connection.sendall(json.dumps(answer).encode() + b"\n")


def _call(tool, *options):
    with (Path.home() / "gortex-calls").open("a") as log:
        print(json.dumps(sys.argv[1:]), file=log)
    options = dict(zip(options[::2], options[1::2], strict=True))
    config = Path.home() / ".gortex/config.yaml"
    if options["--json"] != "-" or not (
        config.exists() and f"path: {options['--index']}\n" in config.read_text()
    ):
        sys.exit(f"Error: the daemon does not track {options['--index']}")
    print(f"note: {tool} writes to your working tree / graph", file=sys.stderr)
    if "error" in (answer := _ask(tool, json.load(sys.stdin))):
        sys.exit(f"Error: {answer['error']}")
    print(json.dumps(answer))


if __name__ == "__main__":
    _serve() if sys.argv[1] == "daemon" else _call(*sys.argv[2:])
