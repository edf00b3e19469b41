"""`memtui summary` as a process of its own, which keeps its answer."""

import os
import subprocess
import sys
import time
from pathlib import Path

from memtui.hooks.status import status_folder
from tests.support.commands import done, run
from tests.support.projects import RULES, commit, git, memory_of, note, remember, repository, write

_SUMMARY = """
import sys
from memtui.cli.main import main
status = main()
print("memtui.core" in sys.modules, status)
"""


def summary(*flags):
    """What it printed, its status, and whether the answer was a kept one."""
    command = [sys.executable, "-c", _SUMMARY, "summary", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    *lines, last = result.stdout.splitlines()
    worked, status = last.split()
    return "\n".join(lines) + result.stderr, int(status), worked == "False"


def kept_summary():
    """The first runs after a change write caches, and so keep nothing."""
    for _ in range(5):
        time.sleep(0.03)
        line, _, was_kept = summary()
        if was_kept:
            return line
    raise AssertionError("the answer is never kept")


def test_every_kind_of_change_shows_at_once(home, monkeypatch):
    shop, blog = repository(home / "shop"), repository(home / "blog")
    memory = remember(shop, kiln="The kiln is gas.")
    monkeypatch.chdir(shop)
    done("approve", "--all")

    def same_size_and_time():
        was = (memory / "kiln.md").stat()
        (memory / "kiln.md").write_text(note("kiln", "The kiln is oil."))
        os.utime(memory / "kiln.md", ns=(was.st_atime_ns, was.st_mtime_ns))

    def drop_a_rule_on_a_branch():
        git(shop, "switch", "--create", "short")
        write(shop, {"CLAUDE.md": RULES.partition("\n")[2]})

    changes = [
        same_size_and_time,
        lambda: done("approve", "--all"),
        lambda: remember(blog, ink="The ink is blue."),
        lambda: write(memory_of(blog), {"pen.md": note("pen", "The pen is steel.")}),
        lambda: write(shop, {"api/AGENTS.md": "- Version every route.\n"}),
        drop_a_rule_on_a_branch,
        lambda: write(home / ".memtui", {"settings.toml": '[stores]\nhide = ["claude-code"]\n'}),
    ]
    for change in changes:
        before = kept_summary()
        change()
        after = summary()[0]
        assert before != after == run("summary").stdout.strip()

    kept_summary()
    commit(shop)
    assert not summary()[2]


def test_other_flags_and_variables_get_their_own_answer(project, home, monkeypatch):
    remember(project, kiln="The kiln is gas.")
    assert "to review" in kept_summary()
    assert summary("--json")[0].startswith("{")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "empty"))
    assert summary()[0] == "nothing to review"


def test_an_error_is_never_kept_and_a_damaged_answer_is_made_again(project):
    write(project, {"CLAUDE.md": RULES})
    line = kept_summary()
    for kept in Path(status_folder(), "summaries").iterdir():
        assert "pnpm" not in kept.read_text()
        kept.write_text('{"time": 1')
    assert summary() == (line, 0, False)
    for _ in range(3):
        message, status, _ = summary("--store", "nowhere.md")
        assert (status, "nowhere.md" in message) == (2, True)
