"""The real `@modelcontextprotocol/server-memory`, on files that memtui wrote."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from threading import Timer

import pytest

from memtui.formats.mcp_memory import McpMemory
from memtui.model import Add, Delete, Update
from tests.formats.examples import mcp_memory as example
from tests.support.environment import DOWNLOADS, scratch_environment
from tests.support.stores import load, named, save, serve

pytestmark = pytest.mark.peer

REQUIRED = bool(os.environ.get("MEMTUI_REQUIRE_PEERS"))
SCRIPT = DOWNLOADS / "npm/node_modules/@modelcontextprotocol/server-memory/dist/index.js"


@contextmanager
def server_on(path, home):
    """Gives a function that calls one of the server's tools over standard input and output."""
    if not (SCRIPT.exists() and shutil.which("node")):
        (pytest.fail if REQUIRED else pytest.skip)(f"needs node and {SCRIPT}")
    environment = {**scratch_environment(home), "MEMORY_FILE_PATH": str(path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", SCRIPT], env=environment, **pipes) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

        def ask(method, **params):
            send(id=1, method=method, params=params)
            return json.loads(process.stdout.readline())["result"]

        watchdog = Timer(120, process.kill)
        watchdog.start()
        try:
            client = {"name": "memtui-tests", "version": "0"}
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            yield lambda tool, **arguments: ask("tools/call", name=tool, arguments=arguments)
        finally:
            watchdog.cancel()
            process.kill()


def text_of(result):
    assert not result.get("isError"), result
    return result["content"][0]["text"]


def test_the_server_serves_memtuis_edits_as_previewed(home, project):
    store = McpMemory(example.build(home, project))
    before = load(store)
    save(
        store,
        before,
        Update(named(before, "9100"), "The label printer moved to port 9200 🥐"),
        Update(named(before, "grams"), title="Inés Roca"),
        Delete(named(before, "Fridays")),
        Add("Runs ten degrees hot", title="oven-2"),
    )
    with server_on(store.path, home) as call:
        graph = text_of(call("read_graph"))
        assert "port 9200 🥐" in graph and '"from": "Inés Roca"' in graph and "Fridays" not in graph
        assert graph == serve(store).text
        for query in ("9200", "INÉS", "machine", "nothing like this"):
            assert text_of(call("search_nodes", query=query)) == serve(store, query).text
        text_of(call("add_observations", observations=[{"entityName": "oven-2", "contents": ["Serviced"]}]))
    assert [entry.text for entry in load(store).entries if entry.title == "oven-2"] == [
        "Runs ten degrees hot",
        "Serviced",
    ]


def test_the_server_fails_where_memtui_says_so_and_works_after_the_repair(home):
    store = McpMemory(home / "memory.jsonl")
    sound = example.line(example.GRAPH[2])
    faulty = [
        "\ufeff" + sound,
        sound + sound[:-9],
        sound + "\nnull",
        '{"type":"entity","name":"van","entityType":"vehicle"}',
        '{"type":"entity","name":"van","entityType":"vehicle","observations":[5]}',
        '{"type":"relation","from":"van","to":"mill"}',
    ]
    with server_on(store.path, home) as call:
        for text in faulty:
            store.path.write_text(text)
            assert call("read_graph").get("isError"), text
            store.path.write_bytes(store.repair(store.read())[str(store.path)])
            assert text_of(call("read_graph")) == serve(store).text
