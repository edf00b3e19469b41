"""Git sets variables for its hooks, and people export others. None leads memtui to another repository."""

import pytest

from tests.support.commands import done
from tests.support.projects import RULES, commit, git, repository, write


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GIT_DIR", "{own}/.git"),
        ("GIT_DIR", "{other}/.git"),
        ("GIT_WORK_TREE", "{other}"),
        ("GIT_COMMON_DIR", "{other}/.git"),
        ("GIT_OBJECT_DIRECTORY", "{other}/.git/objects"),
        ("GIT_CEILING_DIRECTORIES", "{own}"),
        ("GIT_GLOB_PATHSPECS", "1"),
    ],
)
def test_a_checkout_needs_no_review(name, value, home, monkeypatch):
    own, other = repository(home / "shop", {"sub/AGENTS.md": RULES}), repository(home / "other")
    monkeypatch.chdir(own / "sub")
    commit(write(own, {"sub/AGENTS.md": RULES + "- Sweep the yard.\n"}))
    done("approve", "--all")
    git(own, "checkout", "-q", "HEAD~")
    plain = done("report")["entries"]
    monkeypatch.setenv(name, value.format(own=own, other=other))
    assert done("report")["entries"] == plain
    assert [entry["state"] for entry in plain] == ["reviewed"] * 3
