"""`memory.jsonl` as the server's forks write it."""

import json

import pytest

from memtui.formats.mcp_memory import McpMemory
from memtui.model import Add, Delete, Restore, Update
from tests.formats.examples.mcp_memory import GRAPH, MARKER, SAVED, build_fork, entity, relation, write
from tests.support.commands import done, entry_with, refused
from tests.support.stores import load, named, save, serve


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_edits_keep_the_forks_keys_and_spelling(home, project):
    store = McpMemory(build_fork(home, project))
    before = load(store)
    assert before.owner_error is None
    assert named(before, "grams").created == 1_770_112_800
    save(
        store,
        before,
        Update(named(before, "grams"), "Wants weights in ounces", "Inés Roca", "baker"),
        Update(named(before, "-> reads ->"), "bakehouse -> polls -> flour-feed"),
        Add("Is green", title="van"),
    )
    written = records(store.path)
    kept = {"createdAt": SAVED, "v": "KEEPME"}
    assert written[0] == MARKER
    assert written[2] | {"observations": written[2]["observations"][1]} == {
        "type": "entity",
        "name": "Inés Roca",
        "entity_type": "baker",
        **kept,
        "observations": {"content": "Wants weights in ounces", "timestamp": SAVED},
    }
    assert written[5] == {
        "type": "entity",
        "name": "van",
        "entity_type": "note",
        "observations": ["Is green"],
    }
    assert written[6:] == [
        {"type": "relation", "from": "Inés Roca", "to": "bakehouse", "relation_type": "maintains", **kept},
        {"type": "relation", "from": "bakehouse", "to": "flour-feed", "relation_type": "polls", **kept},
        {"type": "relation", "from": "bakehouse", "to": "oven-2", "relation_type": "controls", **kept},
        GRAPH[-1] | kept,
    ]
    served = serve(store, "OUNCES")
    assert "Wants weights in ounces" in [hit.text for hit in served.hits]
    assert "fork" in served.inexact


def test_the_marker_stays_the_first_line_and_comes_back_with_a_wiped_file(project):
    store = McpMemory(write(project / ".aim/memory.jsonl", [MARKER, entity("van", "vehicle", "Is green")]))
    before = load(store)
    assert not before.warnings
    emptied = save(store, before, Delete(before.entries[0]))
    assert [store["entries"] for store in done("stores")["stores"]] == [0]
    save(store, emptied, Add("Is red", title="bike"))
    assert records(store.path) == [MARKER, entity("bike", "note", "Is red")]
    store.path.unlink()
    save(store, load(store), Restore(before.entries[0]))
    assert records(store.path) == [MARKER, entity("van", "vehicle", "Is green")]


def test_a_revert_keeps_the_keys_that_the_fork_has_added_since(project):
    path = write(project / ".aim/memory.jsonl", [MARKER, relation("van", "serves", "the old mill")])
    done("approve", "--all")
    write(path, [MARKER, relation("van", "served", "the old mill") | {"version": 2}])
    done("revert", entry_with("served")["id"])
    assert records(path)[1] == relation("van", "serves", "the old mill") | {"version": 2}


def test_a_repair_leaves_observations_that_are_objects(home, project):
    path = build_fork(home, project)
    sound = records(path)
    path.write_text(path.read_text().replace('}\n{"type":"relation"', '}{"type":"relation"', 1))
    done("repair")
    assert records(path) == sound


@pytest.mark.parametrize(
    "server",
    [
        {"command": "npx", "args": ["-y", "mcp-knowledge-graph", "--memory-path", "graphs"]},
        {"command": ["npx", "mcp-knowledge-graph", "--memory-path=${workspaceFolder}/graphs"]},
        {"args": ["@itseasy21/mcp-knowledge-graph"], "env": {"MEMORY_FILE_PATH": "graphs"}},
    ],
)
def test_a_forks_folder_is_found_with_its_named_graphs(project, server):
    paths = [write(project / "graphs" / name, [MARKER]) for name in ("memory.jsonl", "memory-work.jsonl")]
    write(project / "graphs/memory-log.jsonl", [{"event": "start"}])
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": {"memory": server}}))
    assert [store["path"] for store in done("stores")["stores"]] == list(map(str, paths))


def test_a_projects_settings_lead_to_no_graph_outside_it(home, project):
    write(home / "graphs/memory.jsonl", [MARKER])
    (project / ".aim").symlink_to(home / "graphs")
    (project / ".mcp.json").write_text(
        json.dumps({"mcpServers": {"m": {"args": ["--memory-path", "../graphs"]}}})
    )
    assert done("stores")["stores"] == []


def test_wrapped_records_are_named_and_left_alone(project):
    path = write(project / "memory.jsonl", [{"type": "entity", "data": {"name": "van", "observations": []}}])
    before = path.read_bytes()
    assert 'wrapped its records in "data"' in refused("report", "--store", path)
    refused("repair", "--store", path)
    assert path.read_bytes() == before


def test_an_object_that_was_approved_as_its_json_is_still_approved(project):
    observation = {"content": "Is green", "durability": "permanent"}
    # Earlier releases read such an observation as this text.
    as_json = json.dumps(observation, separators=(",", ":"))
    path = write(project / ".aim/memory.jsonl", [entity("van", "vehicle", as_json)])
    done("approve", "--all")
    write(path, [entity("van", "vehicle", observation)])
    assert [(entry["text"], entry["state"]) for entry in done("report")["entries"]] == [
        ("Is green", "reviewed")
    ]
    write(path, [entity("van", "vehicle", observation | {"durability": "temporary"})])
    assert "reviewed" not in {entry["state"] for entry in done("report")["entries"]}
