"""The patches in Gemini CLI's own inbox, as proposals."""

import json

import pytest

from tests.safety.world import files_in
from tests.support.commands import done, entry_with, refused, run


@pytest.fixture
def memory(home, project):
    folder = home / ".gemini/tmp/project/memory"
    for kind in ("private", "global"):
        (folder / ".inbox" / kind).mkdir(parents=True)
    (folder.parent / ".project_root").write_text(str(project))
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(project): "project"}}))
    (folder / "MEMORY.md").write_bytes(
        b"# Ferry\r\n\r\n- Fares are in pence.\r\n- Tides are fetched at dawn.\r\n"
    )
    done("approve", "--all")
    return folder


def propose(memory, patch, kind="private"):
    (memory / ".inbox" / kind / "extraction.patch").write_text(patch)
    (waiting,) = done("proposals")["proposals"]
    return waiting


def adding(path):
    return f"--- {path}\n+++ {path}\n@@ -9,7 +9,1 @@\n - Fares are in pence.\n+- Dogs travel free.\n"


def creating(path):
    return f"--- /dev/null\n+++ {path}\n@@ -0,0 +1,1 @@\n+Ask the bosun first.\n"


def test_accepting_writes_every_file_and_deletes_the_patch_in_one_undo_step(memory):
    waiting = propose(memory, adding(memory / "MEMORY.md") + creating(memory / "crew-rota.md"))
    before = files_in(memory)
    assert "+- Dogs travel free." in run("proposals").stdout and "1 proposal" in run("summary").stdout
    done("accept", waiting["number"])
    after = files_in(memory)
    assert (after.keys(), after["crew-rota.md"]) == ({"MEMORY.md", "crew-rota.md"}, b"Ask the bosun first.\n")
    assert (
        b"pence.\r\n- Dogs travel free.\r\n- Tides" in after["MEMORY.md"]
        and b"crew-rota.md" in after["MEMORY.md"]
    )
    assert entry_with("Dogs")["state"] == entry_with("bosun")["state"] == "reviewed"
    done("undo")
    assert files_in(memory) == before


def test_a_global_patch_changes_the_global_file(memory, home):
    done("accept", propose(memory, creating(home / ".gemini/GEMINI.md"), "global")["number"])
    assert (home / ".gemini/GEMINI.md").read_text() == "Ask the bosun first.\n"


def test_rejecting_only_deletes_it(memory):
    before = files_in(memory)
    done("reject", propose(memory, adding(memory / "MEMORY.md"))["number"])
    assert files_in(memory) == before


@pytest.mark.parametrize(
    "patch",
    [
        lambda memory: adding(memory / "MEMORY.md").replace("pence", "cents"),
        lambda memory: creating(memory / "MEMORY.md"),
        lambda memory: creating(memory / "../../../../.bashrc.md"),
        lambda memory: creating(memory / "run.sh"),
        lambda memory: "no patch at all\0",
    ],
)
def test_one_that_does_not_fit_or_leaves_its_folder_cannot_be_accepted(memory, home, patch):
    waiting = propose(memory, patch(memory))
    before = files_in(memory)
    assert waiting["outdated"] and "out of date" in refused("accept", waiting["number"])
    assert files_in(memory) == before and not (home / ".bashrc.md").exists()


def test_the_named_memory_folder_has_its_inbox(memory):
    propose(memory, adding(memory / "MEMORY.md"))
    assert len(done("proposals", "--store", memory)["proposals"]) == 1
    assert done("add", "Bikes go aft.", "--store", memory)["store"] == str(memory / "MEMORY.md")
