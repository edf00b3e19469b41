"""Entries that would go along with another: the relations of an entity."""

import pytest

from tests.formats.examples import mcp_memory
from tests.support.commands import done, refused
from tests.support.pottery import write_notes


@pytest.fixture
def graph(home, project):
    return mcp_memory.build(home, project)


def ids_in(graph):
    """Of the empty entity, and of the relation that names it."""
    by_text = {entry["text"]: entry["id"] for entry in done("report", "--store", graph)["entries"]}
    return by_text[""], by_text["bakehouse -> controls -> oven-2"]


def test_a_delete_names_what_goes_with_it(graph):
    entity, relation = ids_in(graph)
    assert f"also removed {relation}, to match" in done("delete", entity, "--store", graph)["remarks"]


def test_a_pinned_relation_holds_its_entity(graph):
    entity, relation = ids_in(graph)
    done("pin", relation, "--store", graph)
    before = graph.read_bytes()
    assert f"{relation}, which is pinned" in refused("delete", entity, "--store", graph)
    assert graph.read_bytes() == before


def test_a_move_drops_nothing(graph, project):
    entity, relation = ids_in(graph)
    notes = write_notes(project)
    before = graph.read_bytes(), notes.read_bytes()
    assert relation in refused("move", entity, "--to", notes, "--store", graph)
    assert (graph.read_bytes(), notes.read_bytes()) == before
    done("move", entity, relation, "--to", notes, "--store", graph)


def test_recall_shows_an_empty_entity_by_its_name(graph):
    entity, _ = ids_in(graph)
    hits = done("recall", "oven-2", "--rules", "memtui", "--store", graph)["hits"]
    assert {hit["id"]: hit["text"] for hit in hits}[entity].startswith("oven-2")
