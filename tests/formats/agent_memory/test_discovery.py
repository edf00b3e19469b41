import pytest

from memtui.errors import Refused, Unreadable
from memtui.formats.agent_memory import AgentMemory, default_path
from memtui.stores.places import Places
from tests.formats.examples.agent_memory import write_store


def test_the_owners_path_is_the_variable_then_the_repository_then_home(home, project, monkeypatch):
    (project / "src").mkdir()
    assert default_path(Places.around(project / "src")) == project / ".agent_memory/store.json"
    assert default_path(Places.around(home)) == home / ".agent_memory/store.json"
    monkeypatch.setenv("AGENT_MEMORY_PATH", "~/notes.json")
    assert default_path(Places.around(project)) == home / "notes.json"


def test_discovery_gives_the_named_the_projects_and_the_global_store_once_each(home, project, monkeypatch):
    def found():
        return [(store.path, store.scope) for store in AgentMemory.discover(Places.around(project))]

    assert found() == []
    own, user = (write_store(folder / ".agent_memory/store.json", 2) for folder in (project, home))
    monkeypatch.setenv("AGENT_MEMORY_PATH", str(write_store(home / "team.json", 2)))
    assert found() == [(home / "team.json", "user"), (own, "project"), (user, "user")]
    monkeypatch.setenv("AGENT_MEMORY_PATH", str(own))
    assert found() == [(own, "project"), (user, "user")]


def test_in_the_home_folder_the_global_store_is_not_also_a_projects(home):
    write_store(home / ".agent_memory/store.json", 2)
    assert [store.scope for store in AgentMemory.discover(Places.around(home))] == ["user"]


def test_a_cloned_link_out_of_the_project_is_neither_read_nor_locked(home, project):
    outside = write_store(home / "private/store.json", 2).parent
    (project / ".agent_memory").symlink_to(outside)
    (store,) = AgentMemory.discover(Places.around(project))
    with pytest.raises(Unreadable, match="link out"):
        store.read()
    with pytest.raises(Refused, match="link out"):
        store.lock()
    assert [path.name for path in outside.iterdir()] == ["store.json"]


@pytest.mark.parametrize(
    ("name", "content", "claimed"),
    [
        ("store.json", "\0 damaged", True),
        ("new.json", None, True),
        ("cut.json", '{"format": 2, "emb', True),
        ("copy.bak", '{"embedder": "HashingEmbedder", "dim": 512, "entries": []}', True),
        ("package.json", '{"name": "shop", "entries": []}', False),
        ("index.json", '[{"id": "a"}]', False),
        ("notes.md", None, False),
    ],
)
def test_which_files_are_claimed(home, name, content, claimed):
    if content:
        (home / name).write_text(content)
    assert [store.path for store in AgentMemory.recognise(home / name)] == [home / name] * claimed


def test_which_folders_are_claimed(home, project):
    copy = write_store(home / "copy/store.json", 3)
    assert [store.path for store in AgentMemory.recognise(copy.parent)] == [copy]
    (store,) = AgentMemory.recognise(project / ".agent_memory")
    assert (store.path, store.project) == (project / ".agent_memory/store.json", project)
    assert not AgentMemory.recognise(project)
