import json

from tests.agents.test_agent_files import found, opened, write
from tests.support.commands import done
from tests.support.stores import serve


def test_only_the_users_own_settings_can_name_a_file_outside_the_project(home, project):
    own, mine, docs = (
        write(home / name) for name in (".config/opencode/AGENTS.md", "notes/a.md", "project/docs/a.md")
    )
    write(home / "private/b.md")
    write(own.with_name("opencode.json"), json.dumps({"instructions": ["~/notes/*.md"]}))
    write(project / "opencode.json", json.dumps({"instructions": ["docs/*.md", "~/private/b.md"]}))
    assert {path: store.scope for path, store in found(project).items()} == {
        own: "user",
        mine: "user",
        docs: "project",
    }
    assert {tuple(store["read_by"]) for store in done("stores")["stores"]} == {("opencode",)}


def test_the_global_file_is_not_cut_as_codex_would_cut_its_name(home):
    path = write(home / ".config/opencode/AGENTS.md", "- A rule.\n" * 4000)
    assert len(serve(opened(path)).hits) == 4000
