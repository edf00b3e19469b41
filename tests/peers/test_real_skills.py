"""The skills that the real agents list after memtui has changed them."""

import pytest

from tests.formats.examples.skills import skills
from tests.support.commands import done
from tests.support.real_clients import prepare_home, run_client


@pytest.mark.parametrize(
    ("agent", "folder"), [("claude-code", ".claude/skills"), ("gemini", ".agents/skills")]
)
def test_the_agent_lists_the_skills_as_memtui_left_them(home, project, agent, folder):
    store = skills(home / folder)
    done("add", "Wax: the thread first.", "--store", store)
    done("delete", "fold")
    done("merge", "bind", "trim")
    done("supersede", "gild", "--text", "Burnish the edge.")
    done("delete", "emboss")
    done("undo")
    prepare_home(agent)
    told = run_client(agent, "Hello").told
    kept = ["Wax: the thread first.", "Burnish the edge.", "How to bind", "How to emboss"]
    assert [words for words in (*kept, "How to fold", "How to trim", "How to gild") if words in told] == kept
