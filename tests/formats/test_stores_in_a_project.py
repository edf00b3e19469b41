"""Stores that lie in a project though their agent usually keeps them elsewhere, or that have no agent."""

import json

import pytest

from tests.agents.test_agent_files import write
from tests.support.commands import done, entry_with, run


def formats(*flags):
    return [store["format"] for store in done("stores", *flags)["stores"]]


def test_a_projects_own_hermes_and_openclaw_homes_are_found(home, project):
    write(home / ".hermes/memories/MEMORY.md", "The user's.")
    write(project / ".hermes/memories/MEMORY.md", "The project's.")
    write(project / ".openclaw/workspace/MEMORY.md")
    own = ["hermes (project, MEMORY.md)", "openclaw (project, workspace)"]
    assert [store["label"] for store in done("stores")["stores"]] == [*own, "hermes (MEMORY.md)"]
    assert [store["label"] for store in done("stores", "--store", ".")["stores"]] == own


def test_their_links_and_settings_lead_nowhere_outside_the_project(home, project):
    private = write(home / "private/memories/MEMORY.md", "- Private.\n")
    (project / ".hermes").symlink_to(private.parents[1])
    settings = {"agents": {"defaults": {"workspace": str(private.parent)}}}
    write(project / ".openclaw/openclaw.json", json.dumps(settings))
    (project / ".openclaw/workspace").symlink_to(private.parent)
    report = run("report", "--json").json
    assert not report["entries"]
    assert ["link out of the project" in store["error"] for store in report["stores"]] == [True, True]


@pytest.mark.parametrize(
    "names",
    ["2026/clay.md", "clay.markdown", "a/clay.md a/1.png a/2.png 3.pdf", ".git/HEAD clay.md a/glaze.md"],
)
def test_a_named_folder_of_markdown_is_a_store_and_fails_the_gate(home, names):
    for name in names.split():
        write(home / "lore" / name, "- Clay comes on Mondays.\n")
    assert formats("--store", "lore") == ["markdown-folder"]
    assert run("report", "--store", "lore", "--fail-on", "unreviewed").status == 1


def test_a_project_or_a_folder_of_projects_is_not_taken_for_notes(home):
    for name in ("shop/README.md", "shop/docs/api.md", "shop/a.py", "work/todo.md", "work/one/CLAUDE.md"):
        write(home / name)
    done("add", "A fact.", "--store", "shop")
    assert formats("--store", "shop") == ["agent-memory"]
    assert formats("--store", "work") == ["instruction-files"]
    assert "1 Markdown file in no store, such as todo.md" in run("report", "--store", "work").stderr
    for name in ("book/.git/HEAD", "book/README.md", "book/one.md", "book/two.md"):
        write(home / name)
    assert formats("--store", "book") == ["agent-memory"]


def test_a_refused_path_is_named_and_fails_the_gate_and_the_others_are_shown(project):
    write(project / "CLAUDE.md")
    write(project / "odd.bin", "\0")
    result = run("report", "--json", "--store", "odd.bin", "--store", "CLAUDE.md", "--fail-on", "flagged")
    assert (result.status, len(result.json["entries"])) == (2, 1)
    assert "odd.bin: not a memory store" in result.json["unread"][0]


def test_a_graph_with_no_types_is_explained_and_repaired(project):
    write(project / "CLAUDE.md")
    row = '{"name":"Shop","entityType":"project","observations":["Uses pnpm"]}'
    graph = write(project / "memory.jsonl", row)
    result = run("report", "--json", "--store", "CLAUDE.md", "--store", graph)
    assert (result.status, len(result.json["entries"])) == (2, 1)
    assert "drops them at its next write" in result.json["stores"][1]["error"]
    done("repair", "--store", graph)
    assert graph.read_text() == '{"type":"entity",' + row[1:]
    assert entry_with("pnpm", "--store", graph)["title"] == "Shop"
