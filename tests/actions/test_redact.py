"""Redacting and purging where the secret has spread beyond one entry's text."""

import pytest

from memtui.actions.purge import Purge
from memtui.actions.undo import Undo
from memtui.core import Core
from memtui.embeddings.vector_cache import key_of
from memtui.workspace.scope import Scope
from tests.conformance.specimen import traces
from tests.formats.examples import claude_code, gortex, openchamber, openclaw
from tests.support.commands import done, entry_with, refused
from tests.support.notebook import KEY, waiting
from tests.support.patience import no_waiting  # noqa: F401

PIECE = KEY[4:12]


def test_a_secret_in_a_heading_goes_and_the_entries_under_it_stay_approved(home, project):
    text = f"# Deploys with {KEY}\r\n\r\n- Vans leave at six.\r\n- Orders close at noon."
    (file := project / "CLAUDE.md").write_bytes(text.encode())
    done("approve", *waiting())
    done("redact", entry_with("Vans")["id"])
    assert file.read_bytes() == text.replace(KEY, "[redacted]").encode()
    assert (traces(home, PIECE), waiting()) == ([], {})


def test_a_summary_that_was_cut_within_the_secret_is_mended_too(home, project):
    topic = f"---\nname: deploys\ndescription: Deploys use {KEY[:14]}…\n---\nDeploys use {KEY} at night.\n"
    index = f"- [deploys](deploys.md) — Deploys use {KEY[:14]}…\n"
    claude_code.write(claude_code.folder_of(home, project), {"MEMORY.md": index, "deploys.md": topic})
    done("approve", "deploys.md")
    done("redact", "deploys.md")
    assert (traces(home, PIECE), waiting()) == ([], {})


def test_redacting_approves_nothing(notebook):
    name = notebook.save(f"Deploys use {KEY} at night.")
    done("redact", name)
    assert waiting() == {name: "new"}


def test_a_removed_entry_comes_back_without_its_secret(notebook, home):
    done("approve", name := notebook.save(f"Deploys use {KEY} at night."))
    notebook.forget(name)
    done("redact", name)
    assert traces(home, PIECE) == []
    done("revert", name)
    assert notebook.texts()[name] == "Deploys use [redacted] at night."


def test_copies_out_of_reach_are_named(notebook, home, project):
    workspace = openclaw.record(openclaw.workspace(home, project), "MEMORY.md")
    (workspace / "USER.md").write_text(f"- Logs in with {KEY}\n")
    (broken := openchamber.build_global(home, project)).write_text(f'{{"entries": ["{KEY}')
    remarks = "\n".join(done("redact", notebook.save(f"Deploys use {KEY} at night."))["remarks"])
    for named in (
        f"{workspace}, which is read-only",
        f"{broken}, which cannot be read",
        "git history",
        "Rotate",
    ):
        assert named in remarks


def test_earlier_actions_can_still_be_undone_and_bring_no_secret_back(home, project):
    gortex.write_gob(home / ".gortex" / "memories" / gortex.KEY / "memories.gob.gz")
    name = done("add", f"Deploys use {KEY} at night.")["id"]
    done("delete", entry_with("scale driver")["id"])
    done("edit", name, "--text", f"Deploys use {KEY} by day.")
    done("redact", name)
    assert "from the history" in refused("undo")
    done("undo", 3)
    done("undo", 2)
    assert entry_with("scale driver")
    assert entry_with("Deploys")["text"] == "Deploys use [redacted] at night."
    assert traces(home, PIECE) == []


@pytest.mark.parametrize("words", [["redact"], ["delete", "--purge"]])
def test_the_vector_of_an_erased_text_goes_from_the_cache(notebook, home, with_model, words):
    def cached(text):
        files = (path for path in (home / ".memtui-cache").iterdir() if path.is_file())
        return any(key_of(text) in path.read_bytes() for path in files)

    name = notebook.save(text := f"Deploys use {KEY} at night.")
    done("report")
    assert cached(text)
    done(*words, name)
    assert not cached(text)
    assert cached(notebook.texts()["mem_0001"])


def test_a_bulk_purge_spares_pins_and_the_history_of_an_undone_merge(notebook):
    done("merge", "mem_0001", "mem_0002", "--text", "Seedlings are priced in pence.")
    done("undo")
    done("pin", "mem_0003")
    done("delete", "mem_0002")
    with Core(Scope()) as core:
        deletion = core.workspace.history()[0]
        core.run(Purge([core.workspace.find("mem_0001"), core.workspace.find("mem_0003")]))
        core.run(Undo(deletion))
    assert list(notebook.texts())[:2] == ["mem_0002", "mem_0003"]
    assert notebook.texts()["mem_0002"].startswith("Prices are whole pence")
