"""One inbox for every project from the home folder, and a count of the others from inside one."""

import json
import os
import re
import sqlite3
from contextlib import chdir, closing
from pathlib import Path

import pytest

from memtui.core import Core
from memtui.workspace.scope import Scope
from tests.formats.examples import agent_memory
from tests.support.commands import done, entry_with, refused, run
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.projects import memory_of, remember, repository, states, write

SHOP, BLOG = "The shop's tills close at six.", "Drafts of the blog are kept a year."


@pytest.fixture
def shop(home):
    folder = repository(
        home / "work" / "shop", {"CLAUDE.md": "- Use pnpm.\n", "AGENTS.md": "- Tag on main.\n"}
    )
    remember(folder, habits=SHOP)
    return folder


@pytest.fixture
def blog(home):
    folder = repository(home / "sites" / "blog", {"CLAUDE.md": "- Use pnpm.\n"})
    remember(folder, habits=BLOG)
    return folder


@pytest.mark.parametrize("where", [".", "work", "Downloads"])
def test_outside_any_project_all_projects_wait_with_their_own_files(home, shop, blog, where):
    (home / where).mkdir(exist_ok=True)
    with chdir(home / where):
        assert run("report", "--fail-on", "unreviewed").status == 1
        assert done("summary")["to_review"] == 5
        stores = {Path(store["path"]): store["project"] for store in done("report")["stores"]}
        assert {file["project"] for file in done("diff")["files"]} == {str(shop), str(blog)}
    assert stores == {
        **dict.fromkeys([memory_of(shop), shop / "CLAUDE.md", shop / "AGENTS.md"], str(shop)),
        **dict.fromkeys([memory_of(blog), blog / "CLAUDE.md"], str(blog)),
    }


def test_a_home_folder_under_git_is_still_no_project(home, shop):
    (home / ".git").mkdir()
    assert SHOP in states()


def test_a_project_without_git_is_a_project(home, shop):
    with chdir(write(home / "notes", {"CLAUDE.md": "- Write in English.\n"})):
        assert list(states()) == ["Write in English."]


def _opencode(home, folder):
    (home / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as database, database:
        database.execute("CREATE TABLE session (id, directory)")
        database.execute("INSERT INTO session VALUES (1, ?)", (str(folder),))


def _ledger(home, folder):
    with chdir(folder):
        done("pin", entry_with("pnpm")["id"])


RECORDS = {
    "claude-state": lambda home, at: write(home, {".claude.json": json.dumps({"projects": {str(at): {}}})}),
    "claude-folder": lambda home, at: memory_of(at).parent.mkdir(parents=True),
    "codex-config": lambda home, at: write(home, {".codex/config.toml": f'[projects."{at}"]\n'}),
    "codex-rollout": lambda home, at: write(
        home, {".codex/sessions/2026/01/02/rollout-1.jsonl": json.dumps({"payload": {"cwd": str(at)}})}
    ),
    "gemini-list": lambda home, at: write(
        home, {".gemini/projects.json": json.dumps({"projects": {str(at): "api"}})}
    ),
    "gemini-folder": lambda home, at: write(home, {".gemini/tmp/api/.project_root": f"{at}\n"}),
    "serena": lambda home, at: write(
        home, {".serena/serena_config.yml": f"projects:\r\n# known\r\n- '{at}'\r\nlog_level: 20\r\n"}
    ),
    "opencode": _opencode,
    "ledger": _ledger,
}


@pytest.mark.parametrize("record", RECORDS)
def test_a_project_is_known_from_any_record_of_it(home, record):
    folder = repository(home / "far" / "my api", {"AGENTS.md": "- Use pnpm.\n"})
    assert states() == {}
    RECORDS[record](home, folder)
    assert list(states()) == ["Use pnpm."]


def test_damaged_records_hide_no_other_project(home, shop):
    names = (".claude.json", ".codex/config.toml", ".gemini/projects.json", ".serena/serena_config.yml")
    write(home, dict.fromkeys((*names, ".local/share/opencode/opencode.db"), '{"projects": [\0'))
    assert "Tag on main." in states()


def test_a_neighbour_counts_if_it_holds_an_agents_memory(home, shop):
    repository(home / "work" / "cloned", {"CLAUDE.md": "- Nobody has worked here.\n"})
    agent_memory.write_store(home / "work" / "api" / ".agent_memory" / "store.json", 2)
    projects = {store["project"] for store in done("stores")["stores"]}
    assert projects == {str(shop), str(home / "work" / "api")}


def test_ids_printed_at_home_work_there_though_projects_share_them(shop, blog):
    printed = re.findall(r"(?m)^  new +(\S+)", run("report").stdout)
    assert sorted(printed) == sorted(entry["unique_id"] for entry in done("report")["entries"])
    assert "work/shop:habits.md" in printed
    assert "as PATH:habits.md" in refused("approve", "habits.md")
    for name in printed:
        done("approve", name)
    assert set(states().values()) == {"reviewed"}
    done("edit", "sites/blog:habits.md", "--text", "Drafts are never kept.")
    assert "never kept" in (memory_of(blog) / "habits.md").read_text()
    done("undo")
    assert BLOG in (memory_of(blog) / "habits.md").read_text()


def test_bulk_actions_and_agents_commands_never_widen_by_themselves(home, shop):
    assert "--all-projects" in run("approve", "--all").stderr
    assert set(states().values()) == {"new"}
    assert "--all-projects" in run("sweep").stderr
    assert done("boot")["hits"] == done("recall", "tills close", "--rules", "memtui")["hits"] == []
    done("approve", "--all", "--all-projects")
    assert set(states().values()) == {"reviewed"}


def test_add_never_writes_to_another_project_even_if_that_is_the_only_store(home):
    remember(repository(home / "work" / "api", {}), habits=SHOP)
    added = done("add", "Vans leave at six.", "--all-projects")
    assert added["store"] == str(home / ".agent_memory" / "store.json")


def test_a_project_says_what_waits_elsewhere_and_follows_every_change(shop, blog):
    def elsewhere():
        with chdir(shop):
            return done("summary")["elsewhere"]

    with chdir(shop):
        done("approve", "--all")
        assert run("summary").stdout == "none here; 2 to review in 1 other project\n"
        result = run("report", "--fail-on", "unreviewed")
        assert result.status == 0 and "Elsewhere: 2 to review in 1 other project" in result.stdout
        assert len(states("--all-projects")) == 4
    with chdir(blog):
        done("approve", "--all")
    assert elsewhere() == {"to_review": 0, "projects": 0, "unreadable": 0}
    remember(blog, images="Images are resized on upload.")
    assert elsewhere()["to_review"] == 1
    write(blog, {".claude/rules/style.md": "- Short titles.\n"})
    assert elsewhere()["to_review"] == 2
    (blog / "CLAUDE.md").unlink()
    assert elsewhere()["to_review"] == 3
    (blog / "AGENTS.md").write_bytes(b"\xff\0")
    assert elsewhere() == {"to_review": 3, "projects": 1, "unreadable": 1}
    Path(os.environ["MEMTUI_CACHE"], "elsewhere-1.json").write_text("{")
    assert elsewhere()["to_review"] == 3


def test_a_project_that_cannot_be_listed_is_counted(shop, blog, monkeypatch):
    access = os.access  # Root may list anything.
    monkeypatch.setattr(os, "access", lambda path, mode: path != blog and access(path, mode))
    result = run("report")
    assert (result.status, str(blog) in result.stderr, "Not counted: 1" in result.stdout) == (2, True, True)
    assert run("summary", "--json").json["unreadable"] == 1


def test_the_app_opens_projects_gradually_widens_and_finds_new_ones(home, shop, blog, monkeypatch):
    def projects(core):
        return {open_store.project for open_store in core.workspace.open_stores}

    with Core(Scope(folder=shop)) as core:
        assert projects(core) == {shop} and core.workspace.elsewhere()
        core.workspace.widen()
        assert projects(core) == {shop, blog} and not core.workspace.elsewhere()
        remember(api := repository(home / "api"), habits="Tokens last an hour.")
        core.workspace.rediscover()
        core.workspace.refresh()
        assert api / "CLAUDE.md" in [open_store.store.path for open_store in core.workspace.open_stores]
    monkeypatch.setattr("time.thread_time", iter(n * 0.02 for n in range(99)).__next__)
    with Core(Scope(widens=True), gradual=True) as core:
        assert (projects(core), core.workspace.unopened) == ({api}, 2)
        while core.workspace.unopened:
            core.workspace.open_more()
        assert projects(core) == {api, shop, blog}


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("report --fail-on flagged", "Tag on main."),
        ("diff", "Tag on main."),
        ("boot --for codex", ""),
        ("stores", "AGENTS.md"),
        ("summary", "1 to review"),
    ],
)
def test_a_store_that_does_not_exist_is_an_error_that_hides_no_other(shop, command, shown):
    result = run(*command.split(), "--store", "CLAUD.md", "--store", shop / "AGENTS.md")
    assert result.status == 2 and shown in result.stdout
    assert result.stderr.count("CLAUD.md does not exist") == 1


def test_no_action_runs_beside_a_store_that_does_not_exist(shop):
    assert "CLAUD.md does not exist" in refused("approve", "--all", "--store", shop, "--store", "CLAUD.md")
    assert states("--store", shop / "AGENTS.md") == {"Tag on main.": "new"}
    assert "a.md does not exist; b.md does not" in refused("report", "--store", "a.md", "--store", "b.md")


def test_a_misspelt_markdown_name_makes_no_json_store(home):
    assert "misspelt" in refused("add", "Vans leave at six.", "--store", "CLAUDE.mdd")
    assert not (home / "CLAUDE.mdd").exists()


def test_a_wiped_store_that_the_ledger_knows_can_be_named(shop):
    done("approve", "--all", "--store", shop / "AGENTS.md")
    (shop / "AGENTS.md").unlink()
    assert states("--store", shop / "AGENTS.md") == {"Tag on main.": "removed"}


def test_a_path_that_is_no_store_is_an_error_that_hides_no_other(home, shop):
    (home / "photo.png").write_bytes(b"\x89PNG\0")
    write(home / "jottings", {"monday.md": "- Buy milk.\n", "a.py": "", "b.py": ""})
    for name in ("photo.png", "jottings"):
        result = run("report", "--json", "--store", shop / "AGENTS.md", "--store", name)
        assert (result.status, len(result.json["entries"]), len(result.json["unread"])) == (2, 1, 1)
        assert name in refused("report", "--store", name)
