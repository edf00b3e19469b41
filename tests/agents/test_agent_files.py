import json

import pytest

from memtui.agents.codex import CodexProjectFile
from memtui.agents.store import AgentFile
from memtui.errors import Refused, Unreadable
from memtui.model import Add, Pin, Update
from memtui.stores.places import Places
from tests.support.stores import load, named, save, serve


def write(path, text="- A rule.\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def found(folder, all_projects=False):
    return {store.path: store for store in AgentFile.discover(Places.around(folder, all_projects))}


def opened(path):
    (store,) = AgentFile.recognise(path)
    return store


def reasons(store):
    return {left.entry.text: left.why for left in serve(store).left_out}


def test_discovery_takes_the_known_places_down_to_the_working_folder(home, project):
    users = [".claude/CLAUDE.md", ".claude/rules/a/b.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"]
    users += ["CLAUDE.md"]
    projects = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "api/AGENTS.md"]
    projects += ["GEMINI.md", ".cursorrules", ".cursor/rules/x/y.mdc"]
    wanted = {write(home / name): "user" for name in users} | {
        write(project / n): "project" for n in projects
    }
    for other in (project / "README.md", home / ".codex/memories/raw_memories.md"):
        write(other)
    stores = found(project / "api")
    assert {path: store.scope for path, store in stores.items()} == wanted
    assert stores[project / "api/AGENTS.md"].label == "api/AGENTS.md (project)"
    assert len({store.label for store in stores.values()}) == len(stores)
    assert all(opened(path).path == path for path in stores)


def test_a_linked_file_is_listed_once_and_written_through(project):
    agents = write(project / "AGENTS.md")
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    (store,) = found(project).values()
    save(store, load(store), Add("Another."))
    assert (store.path, type(store.rule)) == (agents, CodexProjectFile)
    assert (project / "CLAUDE.md").is_symlink() and agents.read_text() == "- A rule.\n- Another.\n"


def test_imports_are_stores_for_four_hops_and_never_from_code(project):
    write(project / "CLAUDE.md", "See @docs/1.md, not `@docs/span.md`.\n\n```\n@docs/fence.md\n```\n")
    for name in ("span", "fence", 1, 2, 3, 4, 5):
        write(project / f"docs/{name}.md", f"@{name + 1}.md @../CLAUDE.md" if isinstance(name, int) else "x")
    assert [path.stem for path in found(project)] == ["CLAUDE", "1", "2", "3", "4"]


def test_nothing_in_a_project_leads_outside_it(home, project):
    private = write(home / "private/notes.md")
    write(project / "CLAUDE.md", f"@~/private/notes.md @{private} @../private/notes.md @link.md")
    write(project / ".gemini/settings.json", json.dumps({"context": {"fileName": "../private/notes.md"}}))
    (project / "link.md").symlink_to(private)
    (project / ".claude").mkdir()
    (project / ".claude/rules").symlink_to(private.parent)
    assert list(found(project)) == [project / "CLAUDE.md"]
    (project / "AGENTS.md").symlink_to(private)
    for store in (found(project)[project / "AGENTS.md"], next(iter(AgentFile.recognise(project)))):
        with pytest.raises(Unreadable, match="link out of the project"):
            load(store)


def test_a_managed_file_is_read_only(home, project, monkeypatch):
    monkeypatch.setenv("MEMTUI_SYSTEM_ROOT", str(home / "root"))
    path = write(home / "root/etc/claude-code/CLAUDE.md")
    store = found(project)[path]
    assert store.label == "CLAUDE.md (managed)"
    with pytest.raises(Refused, match="organisation"):
        save(store, load(store), Add("Mine."))


def test_claude_is_not_given_comments_scoped_rules_or_excluded_files(project):
    claude = write(project / "CLAUDE.md", "<!-- private -->\n<!-- a --> public\n\n```\n<!-- code -->\n```\n")
    rule = write(project / ".claude/rules/c.md", '---\npaths:\n  - "src/*.c"\n---\n- Use tabs.\n')
    local = write(project / "CLAUDE.local.md")
    write(project / ".claude/settings.json", json.dumps({"claudeMdExcludes": ["**/*.local.md"]}))
    stores = found(project)
    assert serve(stores[claude]).text == "public\n\n```\n<!-- code -->\n```"
    assert reasons(stores[claude]) == {"<!-- private -->": "a comment"}
    assert reasons(stores[rule])["Use tabs."] == "only for files that match src/*.c"
    assert reasons(stores[local]) == {"A rule.": "claudeMdExcludes names it"}


def test_codex_spends_one_budget_on_the_whole_chain_and_a_pin_gets_an_entry_in(home, project):
    write(home / ".codex/config.toml", "project_doc_max_bytes = 30")
    write(project / "AGENTS.md")
    deep = write(project / "api/AGENTS.md", "- First one.\n- Half is lost.\n- Last.\n")
    store = found(project / "api")[deep]
    assert [hit.text for hit in serve(store).hits] == ["First one.", "Half"]
    assert reasons(store) == {"Last.": "past Codex's budget of 30 bytes"}
    before = load(store)
    after = save(store, before, Pin(named(before, "Last")))
    assert before.abilities.pin == "moves" and not named(after, "Last").advice


def test_a_write_that_would_pass_the_budget_is_refused(project):
    store = opened(write(project / "AGENTS.md"))
    before = load(store)
    with pytest.raises(Refused, match="32,768 bytes"):
        save(store, before, Update(before.entries[0], "word " * 7000))


def test_an_override_switches_agents_md_off(project):
    write(project / "AGENTS.override.md")
    assert reasons(opened(write(project / "AGENTS.md"))) == {
        "A rule.": "Codex loads AGENTS.override.md instead"
    }


def test_gemini_memories_go_under_their_heading_and_private_notes_are_found(home, project):
    path = write(home / ".gemini/GEMINI.md", "## Gemini Added Memories\n- Old.\n\n## Mine\nText.\n")
    write(home / ".gemini/projects.json", json.dumps({"projects": {str(project): "p", "/gone": "g"}}))
    notes, gone = (write(home / f".gemini/tmp/{name}/memory/MEMORY.md") for name in "pg")
    stores = found(project)
    save(stores[path], load(stores[path]), Add("New."))
    assert path.read_text() == "## Gemini Added Memories\n- Old.\n- New.\n\n## Mine\nText.\n"
    assert list(stores) == [path, notes] and gone in found(project, all_projects=True)


@pytest.mark.parametrize(
    ("matter", "why"),
    [
        ("globs: **/*.ts\nalwaysApply: true", None),
        ("globs: **/*.ts,*.js\nalwaysApply: false", "only for files that match **/*.ts, *.js"),
        ("description: Styling\nglobs:", "only when the agent picks it by its description"),
        ("alwaysApply: false", "only when you mention the rule"),
    ],
)
def test_cursor_gives_only_the_rules_that_always_apply(project, matter, why):
    assert reasons(opened(write(project / "a.mdc", f"---\n{matter}\n---\n- A rule.\n"))).get("A rule.") == why


def test_any_markdown_file_can_be_named_even_a_missing_one(project):
    for name in ("CLAUDE.md.sample", "notes.TXT", ".cursorrules", "a.markdown"):
        assert load(opened(write(project / name))).entries
    store = opened(project / "new.md")
    assert [entry.text for entry in save(store, load(store), Add("First.")).entries] == ["First."]
    for other in (write(project / "a.json"), project / "missing.txt", project / ".git"):
        assert not AgentFile.recognise(other)
