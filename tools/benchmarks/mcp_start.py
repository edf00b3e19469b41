"""The time until `memtui mcp` answers `initialize`, against a server with one tool on the same SDK."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.environment import model_folder, scratch_environment
from tests.support.tokenizer import install_table
from tools.benchmarks.bench import record, sentence
from tools.benchmarks.table import Took, compare

ROUNDS = 9
MEMTUI = str(Path(sys.executable).with_name("memtui"))
BARE = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("bare")
@server.tool()
def echo(text: str) -> str:
    return text
server.run("stdio")
"""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}


def _handshake(words, environment, project):
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    began, pipe = time.perf_counter(), subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, env=environment, cwd=project, text=True) as server:
        print(request, file=server.stdin, flush=True)
        assert "serverInfo" in json.loads(server.stdout.readline())["result"]
        took = Took(time.perf_counter() - began, sum(psutil.Process(server.pid).cpu_times()[:2]))
        server.communicate()
    return took


def mcp_start(sizes=(200, 10_000)):
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            home, chance = Path(folder).resolve(), random.Random(size)
            environment = scratch_environment(home) | {
                "TIKTOKEN_CACHE_DIR": str(install_table(home / "table"))
            }
            project, cache = home / "project", Path(environment["MEMTUI_CACHE"])
            for made in (project / ".git", project / ".agent_memory", cache):
                made.mkdir(parents=True)
            (cache / "models").symlink_to(model_folder())
            entries = [record(number, sentence(chance)) for number in range(1, size + 1)]
            document = {"format": 2, "embedder": "HashingEmbedder", "dim": 512, "entries": entries}
            (project / ".agent_memory/store.json").write_text(json.dumps(document, indent=2))
            servers = ([MEMTUI, "mcp"], [sys.executable, "-c", BARE])
            rounds = [
                [_handshake(words, environment, project) for words in servers] for _ in range(ROUNDS + 1)
            ]
        compare(f"mcp initialize, {size:,} entries / bare server", *zip(*rounds[1:], strict=True), 1.3)
