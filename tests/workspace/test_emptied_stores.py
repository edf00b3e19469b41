"""A store that is found only while it has content still counts for undo once it has none."""

import pytest

from tests.formats.examples.copilot import write
from tests.formats.examples.skills import skill
from tests.support.commands import done, entry_with

RULE = "Wax the thread first."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docs/sewing.md", f"- {RULE}\n"),
        (".claude/skills/sew/SKILL.md", skill("sew", RULE)),
    ],
)
def test_undo_brings_back_the_last_entry_and_not_an_earlier_action(home, project, name, text):
    (home / ".config/opencode").mkdir(parents=True)
    write(project, {name: text, "opencode.json": '{"instructions": ["docs/*.md"]}', "AGENTS.md": "- Fold.\n"})
    done("approve", entry_with("Fold")["id"])
    done("delete", entry_with(RULE)["id"])
    assert [action["summary"].split()[0] for action in done("history")["history"]] == ["deleted", "approved"]
    done("undo")
    assert ((project / name).read_text(), entry_with("Fold")["state"]) == (text, "reviewed")
