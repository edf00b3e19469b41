"""Files that people and agents really wrote."""

import pytest

from tests.conformance.specimen import files_under
from tests.support.commands import done
from tests.support.environment import SHARED

REAL = sorted(path.name for path in SHARED.glob("real/*") if path.is_dir())
SAMPLES = {
    "agent-memory/format1": "store.json",
    "agent-memory/format2": "store.json",
    "agent-memory/format3": "store.json",
    "claude-code/projects/-home-ada-src-tidepool": "memory/MEMORY.md",
    "claude-code/projects/-home-ada-src-harbour-ci/memory": "MEMORY.md",
    "claude-code/agent-memory/code-reviewer": "MEMORY.md",
    "gortex/sqlite": "sidecar.sqlite",
    "gortex/gob": "559185fdcd4c_latest/memories.gob.gz",
    "hermes/typical": "memories/MEMORY.md",
    "hermes/blocked-entry": "memories/MEMORY.md",
    "mcp-memory": "memory.jsonl",
    "mimi/json": ".mimi/memory/index.json",
    "mimi/markdown": ".mimi/MEMORY.md",
    "openchamber/config": "memory.json",
    "openclaw/workspace": "MEMORY.md",
    "timmy/project": "MEMORY.md",
}


@pytest.mark.parametrize("name", REAL)
def test_a_real_file_survives_an_edit_and_its_undo(shared, name):
    folder = shared(f"real/{name}")
    for sample in folder.glob("*.sample"):
        sample.rename(sample.with_suffix(""))
    flags = ("--store", folder, "--force")
    before = files_under(folder)
    entries = [entry for entry in done("report", "--reveal", *flags)["entries"] if entry["text"]]
    prose = [entry for entry in entries if entry["text"][0].isalnum() and entry["type"] != "relation"]
    for entry in (prose[0], prose[len(prose) // 2], prose[-1]):
        done("edit", entry["id"], "--text", f"Edited: {entry['text'][8:]}", *flags)
        assert files_under(folder) != before
        done("undo", *flags)
        assert files_under(folder) == before


@pytest.mark.parametrize("folder", SAMPLES)
def test_a_sample_opens_by_its_folder_and_by_its_file(shared, folder):
    copy = shared(f"samples/{folder}")
    before = files_under(copy)
    (by_file,) = done("stores", "--store", copy / SAMPLES[folder])["stores"]
    by_folder = done("stores", "--store", copy)["stores"]
    assert by_file["format"] == folder.split("/")[0]
    assert by_file["entries"] > 0
    assert (by_file["path"], by_file["entries"]) in [(store["path"], store["entries"]) for store in by_folder]
    assert files_under(copy) == before
