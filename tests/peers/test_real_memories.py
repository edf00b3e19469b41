"""What the real Codex and Gemini CLI send after memtui has changed their memories."""

import json

import pytest

from tests.formats.examples import codex
from tests.support.commands import done, entry_with
from tests.support.real_clients import run_client, shell_call


def act(path, edited, deleted, merged, superseded):
    """One action of each kind. Returns the texts that the agent must get, and those that it must not."""
    names = {words: entry_with(words)["id"] for words in (edited, deleted, *merged, superseded)}
    new = [f"Zebra {number} is written by memtui." for number in range(4)]
    done("edit", names[edited], "--text", new[0])
    done("delete", names[deleted])
    done("merge", *(names[words] for words in merged), "--text", new[1])
    done("supersede", names[superseded], "--text", new[2])
    done("pin", done("add", new[3], "--store", path)["id"])
    done("edit", names[edited], "--text", "Quokka is taken back.")
    done("undo")
    return new, [*names, "Quokka"]


@pytest.mark.parametrize("layout", codex.EXAMPLES)
def test_codex_gives_the_mended_summary_and_its_consolidation_gets_the_corrections(home, project, layout):
    path = codex.EXAMPLES[layout](home, project)
    new, old = act(path, "night shift", "rye starter", ("Flour is", "Answers should"), "make proof")
    diff = path.with_name("phase2_workspace_diff.md")
    wait = shell_call("codex", f"for n in $(seq 200); do test -s {diff} && break; sleep 0.1; done")
    requests = run_client("codex", "Hello", [wait]).requests
    told = next(sent for sent in map(json.dumps, requests) if "MEMORY_SUMMARY BEGINS" in sent)
    assert [text for text in (*new, *old, "Salt is") if text in told] == new
    assert "+Removed:\n+```\n+The rye starter is fed at six.\n" in diff.read_text()
    assert [folder.name for folder in home.glob(".codex/memories*/")] == [path.parent.name]
