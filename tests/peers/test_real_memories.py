"""What the real Codex, Gemini CLI and OpenCode send after memtui has changed their memories."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conformance.specimen import files_under
from tests.formats.examples import codex, instruction_files
from tests.support.commands import done, entry_with
from tests.support.real_clients import CONFINED, program, run_client, shell_call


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


@pytest.mark.parametrize(("agent", "example"), [("gemini", "gemini-private"), ("opencode", "opencode")])
def test_the_agent_gets_its_file_as_memtui_left_it(home, project, agent, example):
    path = instruction_files.EXAMPLES[example](home, project)
    new, old = act(path, "three depots", "Crates are", ("Weights are", "Depot codes"), "make fruit")
    told = run_client(agent, "Hello").told
    assert [text for text in (*new, *old) if text in told] == new


_ACCEPT = """
const [core, ...folders] = process.argv.slice(1);
const { applyInboxMemoryPatch } = await import(core);
for (const folder of folders) {
  await applyInboxMemoryPatch({ storage: { getProjectMemoryTempDir: () => folder } }, "private", "a.patch");
}
"""
_INDEX = "# Ferry\n\n- Fares are in pence.\n"
_NEW_FILE = "--- /dev/null\n+++ {{folder}}/{}\n@@ -0,0 +1,1 @@\n+Ask the bosun.\n"
_HEADERS = "--- {folder}/MEMORY.md\n+++ {folder}/MEMORY.md\n"
_NEW_LINE = _HEADERS + "@@ -3,1 +3,2 @@\n - Fares are in pence.\n+- See crew.md.\n"
PATCHES = [
    (_INDEX, _NEW_LINE),
    (_INDEX, _NEW_LINE + _NEW_FILE.format("crew.md")),
    (_INDEX, _NEW_FILE.format("night_crew-rota.md")),
    (None, _NEW_FILE.format("crew.md")),
    (_INDEX, _NEW_LINE.replace("pence", "cents") + _NEW_FILE.format("crew.md")),
    (_INDEX, _NEW_FILE.format("MEMORY.md")),
    (_INDEX, _NEW_FILE.format(".hidden.md")),
    (_INDEX, _NEW_FILE.format("below/crew.md")),
]


def test_accepting_a_patch_leaves_the_files_that_geminis_own_code_leaves(home, project):
    folders = [home / f".gemini/tmp/p{number}/memory" for number in range(len(PATCHES))]

    def lay_out():
        shutil.rmtree(home / ".gemini", ignore_errors=True)
        for folder, (index, patch) in zip(folders, PATCHES, strict=True):
            (folder / ".inbox/private").mkdir(parents=True)
            (folder / ".inbox/private/a.patch").write_text(patch.format(folder=folder))
            if index:
                (folder / "MEMORY.md").write_text(index)

    lay_out()
    core = min(Path(program("gemini")).resolve().parent.glob("core-*.js"))
    script = ["node", "--input-type=module", "-e", _ACCEPT, core, *folders]
    subprocess.run([*CONFINED, *script], check=True, timeout=120)
    geminis = files_under(home / ".gemini/tmp")
    assert sum(path.suffix == ".patch" for path in geminis) == 4
    lay_out()
    for flags in (("--store", folder / ".inbox") for folder in folders):
        (waiting,) = done("proposals", *flags)["proposals"]
        if not waiting["outdated"]:
            done("accept", waiting["number"], *flags)
    assert files_under(home / ".gemini/tmp") == geminis
