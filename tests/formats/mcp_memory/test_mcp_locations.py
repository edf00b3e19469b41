import json

import pytest

from memtui.formats.mcp_memory import McpMemory
from memtui.stores.places import Places
from tests.formats.examples.mcp_memory import GRAPH, write

DIST = "node_modules/@modelcontextprotocol/server-memory/dist"


def found(project, **options):
    return [(s.path, s.scope, s.boundary) for s in McpMemory.discover(Places.around(project, **options))]


def servers(value, table="mcpServers"):
    return {table: {"memory": {"env": {"MEMORY_FILE_PATH": str(value)}}}}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".claude.json", json.dumps(servers("${HOME}/graph.json"))),
        (".cursor/mcp.json", json.dumps(servers("${NOT_SET:-PLACE}"))),
        (
            ".config/Code/User/mcp.json",
            "// mine\n" + json.dumps(servers("${userHome}/graph.json", "servers")),
        ),
        (".codex/config.toml", '[mcp_servers.memory.env]\nMEMORY_FILE_PATH = "PLACE"'),
    ],
)
def test_a_clients_settings_lead_to_the_graph(home, project, file, text):
    graph = write(home / "graph.json", GRAPH)
    put(home / file, text.replace("PLACE", str(graph)))
    assert found(project) == [(graph, "user", None)]


def test_the_environment_and_the_npx_cache(home, project, monkeypatch):
    default = write(home / ".npm/_npx/0a1b2c3d" / DIST / "memory.jsonl", GRAPH)
    relative = write(default.with_name("work.jsonl"), GRAPH)
    monkeypatch.setenv("MEMORY_FILE_PATH", "work.jsonl")
    assert [path for path, _, _ in found(project)] == [relative, default]
    assert McpMemory(default).label == "mcp-memory (npx 0a1b2c)"


def test_other_projects_graphs_are_found_only_on_request(home, project):
    graph = write(home / "mill" / "memory.jsonl", GRAPH)
    put(home / ".claude.json", json.dumps({"projects": {str(graph.parent): servers(graph)}}))
    assert found(project) == []
    assert found(project, all_projects=True) == [(graph, "project", graph.parent)]


def test_a_projects_settings_cannot_lead_outside_it(home, project):
    outside, inside = write(home / "memory.jsonl", GRAPH), write(project / "graph.jsonl", GRAPH)
    (project / "link.jsonl").symlink_to(outside)
    for value in (outside, "${workspaceFolder}/../memory.jsonl", project / "link.jsonl", "a\0b"):
        put(project / ".mcp.json", json.dumps(servers(value)))
        assert found(project) == []
    put(project / ".mcp.json", json.dumps(servers("${workspaceFolder}/graph.jsonl")))
    assert found(project) == [(inside, "project", project)]


@pytest.mark.parametrize(
    "text", ['{"MEMORY_FILE_PATH', '["MEMORY_FILE_PATH"]', '{"mcp": {"MEMORY_FILE_PATH": 1}}']
)
def test_broken_settings_are_passed_over(home, project, text):
    put(home / ".claude.json", text)
    assert found(project) == []


def test_a_graph_is_known_by_its_content_not_its_name(home):
    old_name = write(home / "a" / "memory.json", GRAPH)
    assert [store.path for store in McpMemory.recognise(old_name.parent)] == [old_name]
    assert McpMemory.recognise(put(home / "emptied.jsonl", ""))
    assert not McpMemory.recognise(put(home / "memory.jsonl", '{"role": "user", "type": "message"}'))
    assert not McpMemory.recognise(put(home / "AGENTS.md", "Like this:\n" + old_name.read_text()))
