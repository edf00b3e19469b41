"""`memtui diff`, and `--file`."""

import os
import pty
import subprocess
import sys

from tests.support.commands import done, refused, run
from tests.support.notes import FARES
from tests.support.pottery import write_notes

KEY = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kd3Fs6Hj1Pw5Rt0YuAe2G"


def waiting():
    return sorted(os.path.basename(file["path"]) for file in done("diff")["files"])


def test_the_json_gives_each_file_with_its_hunks(notes, project):
    notes.replace("deploys.md", "thirty days", "a week")
    (file,) = done("diff")["files"]
    (hunk,) = file.pop("hunks")
    assert file == {
        "project": str(project), "store": str(notes.folder), "path": str(notes.folder / "deploys.md"),
        "status": "changed", "added": 1, "removed": 1,
    }  # fmt: skip
    assert (hunk["line"], hunk["heading"]) == (16, "Rollback")
    assert hunk["added"] == ["The previous image stays in the registry for a week."]
    assert done("diff", "--stat")["files"] == [file]


def test_the_counts_name_a_folder_once_and_fit_a_terminal(notes, home):
    notes.replace("deploys.md", "thirty days", "a week")
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    folder, *rows, total = run("diff", "--stat").stdout.splitlines()
    assert folder == f"~/{notes.folder.relative_to(home)}/" and total.startswith(" 3 files changed")
    assert sorted(row.split()[0] for row in rows) == ["MEMORY.md", "crew.md", "deploys.md"]
    assert max(map(len, rows)) < 80


def test_patch_turns_the_output_back_into_the_approved_files(notes, home):
    approved = notes.files()
    notes.replace("deploys.md", "Tag on main", "Tag on release")
    notes.replace("deploys.md", "- edit a released migration\n", "")
    notes.remove("tides.md")
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    patch = run("diff").stdout
    subprocess.run(["git", "apply", "--reverse"], input=patch, text=True, cwd=home, check=True)
    assert notes.files() == approved


def test_a_rename_names_the_old_file(notes):
    notes.remove("fares.md")
    notes.write("prices.md", "Fares and refunds", FARES)
    file = done("diff", notes.folder / "prices.md")["files"][0]
    assert (file["status"], file["from"]) == ("renamed", str(notes.folder / "fares.md"))


def test_no_line_is_made_up_for_a_file_that_went_moved_or_is_empty(notes):
    (notes.folder / "tides.md").unlink()
    (notes.folder / "fares.md").rename(notes.folder / "prices.md")
    (notes.folder / "empty.md").touch()
    files = {
        os.path.basename(file["path"]): (file["status"], file["added"]) for file in done("diff")["files"]
    }
    assert files == {"tides.md": ("removed", 0), "prices.md": ("renamed", 0), "empty.md": ("new", 0)}


def test_paths_narrow_it_and_a_misspelt_one_is_an_error(notes, project):
    notes.replace("deploys.md", "thirty", "ten")
    (project / "AGENTS.md").write_text("- Use tabs.\n")
    assert [file["status"] for file in done("diff", "AGENTS.md")["files"]] == ["new"]
    assert len(done("diff", ".")["files"]) == 2
    assert "AGENT.md: no such file" in refused("diff", "AGENT.md")


def test_a_store_of_facts_is_one_file_with_a_hunk_for_each(project):
    (file,) = done("diff", "--store", write_notes(project))["files"]
    assert (file["status"], len(file["hunks"])) == ("new", 7)


def test_secrets_are_masked_and_control_characters_shown(notes):
    notes.replace("deploys.md", "## Rollback", f"Sign in with {KEY} \x1b[2J\u202e\n\n## Rollback")
    for output in (run("diff").stdout, run("diff", "--json").stdout):
        assert KEY[4:] not in output and not {"\x1b", "\u202e"} & set(output)
    assert "<001B>[2J<202E>" in run("diff").stdout and KEY in run("diff", "--reveal").stdout


def test_on_a_terminal_it_goes_to_the_pager_with_changed_words_marked(notes, home):
    notes.replace("deploys.md", "thirty", "ten")
    outer, inner = pty.openpty()
    environment = {**os.environ, "PAGER": f"cat > {home}/paged"}
    subprocess.run([sys.executable, "-m", "memtui", "diff"], stdout=inner, env=environment, check=True)
    os.close(outer), os.close(inner)
    assert "registry for \x1b[7mten\x1b[27m days" in (home / "paged").read_text()


def test_a_file_is_approved_or_reverted_by_itself(notes):
    approved = notes.files()
    notes.replace("deploys.md", "thirty", "ten")
    notes.replace("fares.md", "fifty", "sixty")
    notes.write("crew.md", "Who is on call", "Ask the bosun.\n")
    notes.replace("MEMORY.md", "— Tides and", "— Currents and")
    done("approve", "--file", notes.folder / "deploys.md")
    done("revert", "--file", notes.folder / "fares.md")
    assert notes.files()["fares.md"] == approved["fares.md"]
    done("approve", "--file", notes.index)
    assert waiting() == ["MEMORY.md", "crew.md"]
    assert done("diff", notes.index)["files"][0]["hunks"][0]["added"] == [
        "- [crew](crew.md) — Who is on call"
    ]
    assert "not a file of any open store" in refused("approve", "--file", "README.md")
