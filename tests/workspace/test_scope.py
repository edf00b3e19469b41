"""Which stores open, and which of them may be written."""

import json
import os
import shutil
from pathlib import Path

import pytest

from memtui.actions.allow import AllowWrites
from memtui.core import Core
from memtui.workspace.scope import Scope
from tests.formats.examples import agent_memory, claude_code, gortex, hermes, openchamber, openclaw
from tests.support.commands import done, entry_with, refused, run
from tests.support.gortex_stand_in import running_daemon
from tests.support.notebook import waiting
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.projects import write


def write_settings(text):
    path = Path(os.environ["MEMTUI_HOME"], "settings.toml")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def paths(*flags):
    return [Path(store["path"]) for store in done("stores", *flags)["stores"]]


@pytest.mark.parametrize("rule", ["hermes", "HERMES", "~/.hermes", "~/.hermes/", "*/MEMORY.md"])
def test_the_settings_add_and_hide_stores(home, project, rule):
    hidden = hermes.build_notes(home, project)
    added = agent_memory.write_store(home / "team [old]" / "store.json", 2)
    write_settings(f'\ufeff[stores]\r\nadd = ["~/team [old]"]\r\nhide = ["{rule}"]')
    assert paths() == [added]
    assert done("stores")["hidden"] == [str(hidden)]
    assert paths("--store", hidden) == [hidden]
    write_settings('[stores]\nadd = ["~/team [old]"]\nhide = ["~/team [old]"]')
    assert paths() == [hidden]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[stores\n", "line 1"),
        ("colour = 1", "unknown setting 'colour'"),
        ('[stores]\nadd = "x"', "must be a list"),
        ("[stores]\nhide = [1]", "text in quotes"),
        ('[stores]\nadd = ["a\\u0000"]', "text in quotes"),
        ('[[patterns]]\nregex = "("', "not valid"),
        ('[[patterns]]\nregex = "a"\nseverity = "grave"', "high, medium, low"),
        ("version = 2", "newer memtui"),
    ],
)
def test_bad_settings_are_named_with_the_cause(project, text, cause):
    path = write_settings(text)
    message = refused("report")
    assert str(path) in message
    assert cause in message


def test_an_added_path_that_is_no_store_does_not_hide_the_rest(notebook, home):
    (home / "photo.png").write_bytes(b"\x89PNG\0")
    write_settings('[stores]\nadd = ["~/photo.png"]')
    result = run("stores", "--json")
    assert [store["path"] for store in result.json["stores"]] == [str(notebook.path)]
    assert "photo.png" in result.stderr


def test_a_misspelt_added_path_is_named_and_takes_no_writes(home, project):
    write_settings('[stores]\nadd = ["~/timy"]')
    assert "timy does not exist" in run("add", "Kilns cool overnight.").stderr
    assert paths() == [project / ".agent_memory" / "store.json"]
    assert not (home / "timy").exists()


def test_all_projects_shows_a_stranded_store_whose_entries_can_move(home, project):
    stranded = openchamber.build_project(home, home / "renamed")
    assert paths() == []
    (store,) = done("stores", "--all-projects")["stores"]
    assert (store["path"], store["project_gone"]) == (str(stranded), True)
    assert "its project is gone" in run("stores", "--all-projects").stdout
    names = list(waiting("--all-projects"))
    done("move", *names, "--all-projects", "--to", openchamber.project_file(home, project))
    assert len(waiting()) == len(names)


def test_a_project_folder_opens_its_stores_and_not_the_users(home, project, monkeypatch):
    own = {claude_code.topics(home, project), agent_memory.EXAMPLES["format2"](home, project)}
    hermes.build_notes(home, project)
    monkeypatch.chdir(home)
    assert set(paths("--store", project)) == own


def test_a_folder_one_level_too_high_opens_the_stores_inside_and_adds_to_none_of_them(home):
    for name in ("monday", "tuesday"):
        agent_memory.write_store(home / "copies" / name / "store.json", 2)
    (home / "copies" / "elsewhere").symlink_to(
        agent_memory.write_store(home / "far" / "store.json", 2).parent
    )
    result = run("report", "--json", "--store", "copies")
    assert [Path(store["path"]).parent.name for store in result.json["stores"]] == ["monday", "tuesday"]
    assert "these are from: monday, tuesday" in result.stderr
    added = done("add", "Jars are stored upside down.", "--store", "copies")
    assert added["store"] == str(home / "copies" / ".agent_memory" / "store.json")


def test_a_path_that_is_not_there_is_said_to_be_missing_until_something_is_added():
    assert "stroe.json does not exist" in run("report", "--store", "stroe.json").stderr
    assert "does not exist" not in run("add", "Jars are stored upside down.", "--store", "stroe.json").stderr


def test_a_new_store_never_has_another_formats_file_name(home):
    done("add", "Jars are stored upside down.", "--store", "graph.jsonl")
    assert json.loads((home / "graph.jsonl").read_text())["observations"] == ["Jars are stored upside down."]
    assert "only its agent can create" in refused("add", "Jars.", "--store", "swarm.db")
    assert not (home / "swarm.db").exists()


def test_a_wiped_store_is_restored_without_naming_it(notebook):
    texts = notebook.texts()
    shutil.rmtree(notebook.path.parent)
    assert waiting() == dict.fromkeys(texts, "removed")
    done("restore")
    assert notebook.texts() == texts


def test_a_wiped_store_troubles_no_other_project_and_can_be_let_go(notebook, home, project, monkeypatch):
    notebook.path.unlink()
    assert paths("--all-projects") == [notebook.path]
    (home / "other" / ".git").mkdir(parents=True)
    monkeypatch.chdir(home / "other")
    assert paths() == []
    monkeypatch.chdir(project)
    done("approve", "--all")
    assert paths() == []


def test_a_wiped_index_is_rebuilt_beside_its_topics(home, project):
    folder = claude_code.topics(home, project)
    done("approve", "--all")
    (folder / "MEMORY.md").unlink()
    done("restore")
    assert waiting() == {}
    assert len(list(folder.rglob("*.md"))) == 1 + len(claude_code.TOPICS)


def test_a_running_gortex_that_is_not_on_the_path_makes_its_store_read_only(home, project):
    gortex.write_database(home / ".gortex" / "sidecar.sqlite")
    name = entry_with("scale driver")["id"]
    with running_daemon(home):
        assert not done("stores")["stores"][0]["writable"]
        assert "gortex daemon stop" in refused("delete", name)
        done("approve", name)
        done("delete", name, "--force")
        assert "gortex daemon stop" in refused("undo")
    done("undo")
    assert entry_with("scale driver")["state"] == "reviewed"


def test_openclaw_is_read_only_until_the_person_allows_writes(home, project):
    openclaw.record(openclaw.workspace(home, project), "MEMORY.md")
    name = entry_with("port 6544")["id"]
    assert "--force" in refused("edit", name, "--text", "The depot database listens on port 7000.")
    done("edit", name, "--text", "The depot database listens on port 7000.", "--force")
    assert "untrusted" in refused("delete", name)
    assert done("pin", name)["remarks"] == ["only memtui guards it"]
    with Core(Scope()) as core:
        core.run(AllowWrites(core.workspace.open_stores[0]))
    done("delete", name)


@pytest.mark.parametrize(
    ("build", "key"), [(agent_memory.EXAMPLES["format3"], "format"), (openchamber.build_global, "version")]
)
def test_a_newer_version_can_be_reviewed_but_not_written_even_by_force(home, project, build, key):
    path = build(home, project)
    path.write_text(json.dumps({**json.loads(path.read_text()), key: 9}))
    before, name = path.read_bytes(), next(iter(waiting()))
    for words in (["delete", name], ["add", "Vans leave at six."], ["delete", "--purge", name]):
        assert "read-only" in refused(*words, "--force")
    done("approve", name)
    assert name not in waiting()
    assert path.read_bytes() == before


@pytest.mark.parametrize("link", ["CLAUDE.md", ".agent_memory"])
def test_a_link_out_of_the_project_is_not_followed(home, project, link):
    private = home / "private"
    agent_memory.write_store(private / ".agent_memory" / "store.json", 2)
    (private / "CLAUDE.md").write_text("- Fernway is for sale.\n")
    before = {path: path.read_bytes() for path in private.rglob("*") if path.is_file()}
    (project / link).symlink_to(private / link)
    for flags in ((), ("--store", project)):
        result = run("report", "--json", *flags)
        assert "Fernway" not in result.stdout
        assert "link out of the project" in result.stderr
        run("add", "Vans leave at six.", *flags)
    assert {path: path.read_bytes() for path in private.rglob("*") if path.is_file()} == before
    assert entry_with("Fernway", "--store", private / link)


def test_a_shared_id_is_told_apart_by_the_folder_that_was_named(home):
    for name in ("mon", "monday"):
        agent_memory.write_store(home / name / "store.json", 2)
    pinned = done("pin", "mon:mem_0001", "--store", "mon", "--store", "monday")
    assert pinned["store"] == str(home / "mon" / "store.json")


def test_a_file_that_a_folder_store_holds_is_not_opened_a_second_time(project):
    folder = project / ".openclaw" / "workspace"
    write(folder, {"MEMORY.md": "- Vans leave at six.\n", "AGENTS.md": "- Be brief.\n"})
    assert entry_with("Be brief")["store"] == str(folder)
