"""What a shell prompt and a shell's Tab key get."""

import shlex
import subprocess
import sys

import pytest

from memtui.cli.command_table import COMMANDS
from tests.support.commands import done, run
from tests.support.mcp_client import PLANTED
from tests.support.pottery import NOTES, write_notes

HEAVY = {
    "textual",
    "rich",
    "numpy",
    "fastembed",
    "onnxruntime",
    "tiktoken",
    "mcp",
    "memtui.embeddings.model_process",
}


def test_the_summary_says_what_waits_and_what_it_does_not_know(project):
    assert run("summary").stdout == "nothing to review\n"
    write_notes(project, [*NOTES, (PLANTED, "fact", 0)])
    assert run("summary").stdout == "8 to review, 8 not scanned\n"
    done("approve", "--all")
    assert run("summary").stdout == "1 to review, 1 flagged\n"
    counts = {
        "schema": 1,
        "to_review": 1,
        "flagged": 1,
        "proposals": 0,
        "not_scanned": 0,
        "unreadable": 0,
        "in_trouble": 0,
    }
    assert done("summary") == {**counts, "elsewhere": {"to_review": 0, "projects": 0, "unreadable": 0}}


def test_the_summary_counts_a_store_that_cannot_be_read(project):
    (project / "AGENTS.md").write_bytes(b"- caf\xe9\0\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("memtui.stores.reader.PATIENCE", 0.0)
        assert run("summary")[:2] == (2, "1 unreadable\n")


@pytest.mark.parametrize(("word", "says"), [("summary", "1 to review"), ("--help", "usage: memtui")])
def test_a_quick_command_loads_nothing_heavy(project, with_model, word, says):
    write_notes(project)
    done("approve", "--all")
    (project / "AGENTS.md").write_text("- Wedge the clay first.\n")
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
        "from memtui.cli.main import main; main()"
    )
    result = subprocess.run([sys.executable, "-c", script, word], capture_output=True, text=True, check=True)
    loaded = set(result.stderr.split())
    assert says in result.stdout and "memtui.cli.main" in loaded
    assert not HEAVY & loaded


def completions(line):
    """What bash offers when Tab is pressed at the end of `line`."""
    words = line.split(" ")
    press_tab = f"""
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        [[ $(complete -p memtui) =~ -F\\ ([^ ]+) ]] && "${{BASH_REMATCH[1]}}" && echo "${{COMPREPLY[@]}}"
    """
    script = run("completion", "bash").stdout + press_tab
    result = subprocess.run(["bash", "--norc"], input=script, capture_output=True, text=True, check=True)
    assert not result.stderr
    return sorted(result.stdout.split())


def test_bash_completes_commands_flags_choices_and_paths(project):
    (project / "notes.json").touch()
    assert completions("memtui ") == sorted(COMMANDS)
    assert completions("memtui rec") == ["recall"]
    assert completions("memtui recall kiln --r") == ["--reveal", "--reviewed-only", "--rules"]
    assert completions("memtui boot --rules ") == ["memtui", "owner"]
    assert completions("memtui report --store no") == ["notes.json"]


def test_the_summary_counts_what_came_back(project):
    rules = project / "CLAUDE.md"
    rules.write_text(text := "- Use pnpm for all installs.\n- Wrap at 100.\n")
    done("approve", "--all")
    done("delete", done("report")["entries"][0]["id"])
    rules.write_text(text)
    done("report")
    assert run("summary").stdout == "1 to review, 1 flagged\n"
