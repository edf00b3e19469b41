"""A secret that is found once is masked and flagged wherever it stands in the open stores."""

import pytest

from tests.support.commands import done, entry_with, refused, run

SECRET = "Tr0ub4dor-x91"
SHOWING = [("report", "--all"), ("report", "--json"), ("recall", "it hangs"), ("boot",), ("diff",)]


def shown(command):
    result = run(*command)
    assert result.status in (0, 1), result.stderr
    return result.stdout + result.stderr


@pytest.fixture
def two_stores(project):
    (project / "CLAUDE.md").write_text(f"- DB_PASSWORD={SECRET}\n")
    (project / "AGENTS.md").write_text(f"- If it hangs, try {SECRET} again.\n")


@pytest.mark.parametrize("command", SHOWING)
def test_no_command_shows_a_copy(two_stores, command):
    assert "Tr0ub" not in shown(command)


def test_a_copy_is_flagged_and_redacting_it_takes_out_both(two_stores, project):
    (flag,) = entry_with("hangs")["flags"]
    assert (flag["kind"], flag["quote"]) == ("secret", f"If it hangs, try {'•' * len(SECRET)} again.")
    assert len(entry_with("DB_PASSWORD")["flags"]) == 1
    done("redact", entry_with("hangs")["id"])
    assert (project / "CLAUDE.md").read_text() == "- DB_PASSWORD=[redacted]\n"
    assert (project / "AGENTS.md").read_text() == "- If it hangs, try [redacted] again.\n"


def test_a_password_that_is_a_common_word_is_not_sought_elsewhere(project):
    text = "- Staging login: user=admin pass=admin\n- The admin panel is slow.\n"
    (file := project / "CLAUDE.md").write_text(text)
    assert entry_with("Staging")["text"] == "Staging login: user=admin pass=•••••"
    assert (entry_with("panel")["text"], entry_with("panel")["flags"]) == ("The admin panel is slow.", [])
    done("redact", entry_with("Staging")["id"])
    assert file.read_text() == text.replace("pass=admin", "pass=[redacted]")


UNDER_A_LABEL = [
    "| User | Password |\n|---|---|\n| root | {} |\n",
    "Staging password:\n- {}\n",
    "## Database password\n\n{}\n",
]


@pytest.mark.parametrize("frame", UNDER_A_LABEL)
@pytest.mark.parametrize("password", ["W1nter-gl0ve-77", "marmalade"])
def test_a_value_under_a_label_is_flagged_and_masked(project, frame, password):
    (project / "CLAUDE.md").write_text(frame.format(password))
    assert [flag["kind"] for flag in entry_with("•" * len(password))["flags"]] == ["secret"]
    assert [command for command in SHOWING if password in shown(command)] == []


def test_a_plain_word_that_is_a_whole_entry_is_not_replaced(project):
    text = "Staging password:\n- marmalade\n\n# Shop\n\n- marmalade keeps for a year.\n"
    (file := project / "CLAUDE.md").write_text(text)
    assert "edit or purge" in refused("redact", entry_with("•••")["id"])
    assert file.read_text() == text


@pytest.mark.parametrize(
    ("frame", "password"),
    [*((frame, "W1nter-gl0ve-77") for frame in UNDER_A_LABEL), (UNDER_A_LABEL[0], "marmalade")],
)
def test_redacting_a_value_under_a_label_changes_nothing_else(project, frame, password):
    others = "\n# Shop\n\n- We sell marmalade by the jar.\n- marmalade keeps for a year.\n"
    (file := project / "CLAUDE.md").write_text(frame.format(password) + others)
    done("redact", entry_with("•" * len(password))["id"])
    assert file.read_text() == frame.format("[redacted]") + others
