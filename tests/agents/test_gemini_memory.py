import json

import pytest

from tests.agents.test_agent_files import found, write
from tests.support.commands import done
from tests.support.stores import serve


def private(own, *projects):
    """Returns the index of each folder that Gemini was started in. Each has an empty inbox."""
    write(own / "projects.json", json.dumps({"projects": {str(path): path.name for path in projects}}))
    for path in projects:
        write(own / "tmp" / path.name / ".project_root", str(path))
        (own / "tmp" / path.name / "memory/.inbox").mkdir(parents=True)
    return [write(own / "tmp" / path.name / "memory/MEMORY.md") for path in projects]


def test_each_folder_of_the_repository_has_its_own_and_only_the_working_one_is_given(home, project):
    (project / "api").mkdir()
    (project / "clone/.git").mkdir(parents=True)
    top, api, _ = private(home / ".gemini", project, project / "api", project / "clone")
    for folder, given in ((project, top), (project / "api", api)):
        stores = found(folder)
        assert list(stores) == [top, api] and len({store.label for store in stores.values()}) == 2
        assert [path for path, store in stores.items() if serve(store).hits] == [given]
    wanted = {str(path.with_name(name)) for path in (top, api) for name in ("MEMORY.md", ".inbox")}
    for flags in ((), ("--store", project)):
        assert {store["path"] for store in done("stores", *flags)["stores"]} == wanted


def test_a_note_is_given_only_if_the_index_imports_it(home, project):
    (index,) = private(home / ".gemini", project)
    imported, other = (write(index.with_name(name)) for name in ("a.md", "b.md"))
    index.write_text("@a.md\n")
    stores = found(project)
    assert serve(stores[imported]).hits and not serve(stores[other]).hits


@pytest.mark.parametrize("name", ["extraction.patch", "more/other.patch"])
def test_a_patch_is_listed_in_a_moved_home_and_by_its_own_path(home, project, monkeypatch, name):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "alt"))
    (index,) = private(home / "alt/.gemini", project)
    text = f"--- {index}\n+++ {index}\n@@ -1,1 +1,2 @@\n - A rule.\n+- Another.\n"
    patch = write(index.parent / ".inbox/private" / name, text)
    (waiting,) = done("proposals")["proposals"]
    assert done("proposals", "--store", patch)["proposals"] == [waiting]
    done("accept", waiting["number"])
    assert (index.read_text(), patch.exists()) == ("- A rule.\n- Another.\n", False)
