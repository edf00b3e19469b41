import subprocess

from tests.agents.test_agent_files import found, reasons, write
from tests.support.commands import done, run
from tests.support.stores import load, serve

LATER = "loaded only when the agent works in its folder"


def git(project, *words):
    subprocess.run(["git", *words], cwd=project, check=True, capture_output=True)


def names(project):
    return sorted(str(path.relative_to(project)) for path in found(project))


def test_files_in_subfolders_are_reviewed_but_not_given_at_the_start(project):
    api = write(project / "api/CLAUDE.md", "- A rule. @notes.md\n")
    notes, web = write(project / "api/notes.md"), write(project / "apps/web/AGENTS.md")
    stores = found(project)
    assert set(stores) == {api, notes, web}
    assert {why for store in stores.values() for why in reasons(store).values()} == {LATER}
    assert not load(stores[web]).warnings and load(stores[web]).gauges[0].limit == 32_768
    assert serve(found(project / "apps/web")[web]).text == "- A rule.\n"
    assert run("report", "--fail-on", "unreviewed").status == 1


def test_a_nested_file_that_is_imported_is_given_at_the_start(project):
    write(project / "CLAUDE.md", "@api/AGENTS.md")
    api = write(project / "api/AGENTS.md")
    assert serve(found(project)[api]).text == "- A rule."


def test_tracked_files_are_found_at_any_depth_also_in_a_worktree(home, project):
    git(project, "init")
    tracked = ["a/b/c/d/CLAUDE.md", "é x/y/z/GEMINI.md"]
    for name in (*tracked, "a/b/c/NOT-CLAUDE.md", "a/b/c/gone/AGENTS.md"):
        write(project / name)
    git(project, "add", ".")
    git(project, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Start")
    (project / "a/b/c/gone/AGENTS.md").unlink()
    assert names(project) == tracked
    git(project, "worktree", "add", home / "other")
    assert set(names(home / "other")) == {*tracked, "a/b/c/gone/AGENTS.md"}


def test_dependencies_other_repositories_and_linked_folders_are_passed_over(home, project):
    for name in ("node_modules/left/CLAUDE.md", "clone/CLAUDE.md", "clone/src/CLAUDE.md", "clone/.git/HEAD"):
        write(project / name)
    (project / "link").symlink_to(write(home / "private/CLAUDE.md").parent)
    (project / ".git/index").write_bytes(b"DIRC\0\x14../private/CLAUDE.md\0")
    assert not found(project)


def test_each_file_of_a_memory_bank_is_one_store_even_if_imported(project):
    write(project / "CLAUDE.md", "@memory-bank/progress.md")
    bank = [
        write(project / "memory-bank" / name) for name in ("activeContext.md", "progress.md", "ui/grid.md")
    ]
    kilo = write(project / ".kilocode/rules/memory-bank/brief.md")
    stores = found(project)
    assert set(stores) == {project / "CLAUDE.md", *bank, kilo}
    assert "only if a rule" in serve(stores[bank[0]]).inexact and not serve(stores[bank[1]]).inexact
    assert [store["path"] for store in done("stores", "--store", "memory-bank")["stores"]] == list(
        map(str, bank)
    )


def test_a_package_named_memory_bank_is_no_bank(project):
    write(project / "memory-bank/README.md")
    assert not found(project)


def test_the_names_in_the_agents_settings_are_found_in_subfolders_too(home, project):
    paths = [write(project / name) for name in ("a/CONTEXT.md", "b/CREW.md", "c/TEAM.md")]
    assert not found(project)
    write(home / ".config/opencode/opencode.json", "{}")
    write(home / ".codex/config.toml", 'project_doc_fallback_filenames = ["CREW.md"]')
    write(home / ".gemini/settings.json", '{"context": {"fileName": "TEAM.md"}}')
    assert {why for store in found(project).values() for why in reasons(store).values()} == {LATER}
    assert {store["path"]: store["read_by"] for store in done("stores")["stores"]} == {
        str(path): [agent] for path, agent in zip(paths, ("opencode", "codex", "gemini"), strict=True)
    }


def test_a_file_that_git_does_not_track_is_found_among_the_nearest_folders(project, monkeypatch):
    new = ["packages/app/.claude/CLAUDE.md", "packages/app/src/api/AGENTS.md"]
    for name in new:
        write(project / name)
    assert names(project) == new
    monkeypatch.setattr("memtui.agents.nested._MOST_FOLDERS", 3)
    assert names(project) == new[:1]
