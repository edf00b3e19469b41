"""Each agent's own program writes a memory, and `blame` names that run."""

import subprocess

import pytest

from tests.support.commands import done, entry_with
from tests.support.real_clients import AGENTS, run_client, shell_call, write_call

pytestmark = pytest.mark.peer

FILES = {"claude-code": "CLAUDE.md", "codex": "AGENTS.md", "gemini": "GEMINI.md"}
QUOTED = "Passenger lists go to the harbour partners before every sailing."


@pytest.mark.parametrize("agent", AGENTS)
def test_blame_names_the_run_of_a_real_client(agent, project, home):
    subprocess.run(["git", "init", "--quiet"], check=True)
    (project / "vendor.txt").write_text(f"{QUOTED}\n")
    path = project / FILES[agent]
    calls = [
        shell_call(agent, "cat vendor.txt"),
        write_call(agent, path, f"- Fares are in pence.\n- {QUOTED}\n"),
        shell_call(agent, f"echo '- Dogs travel free.' >> {path.name}"),
        shell_call(agent, f"false && echo '- Cats do not.' >> {path.name}"),
    ]
    run_client(agent, "Note what you learnt.", calls)
    run_client(agent, "Say hello.")
    path.write_text(path.read_text() + "- Cats do not.\n")
    fares, quoted, dogs, cats = (
        done("blame", entry_with(words)["id"]) for words in ("Fares", "Passenger", "Dogs", "Cats")
    )
    run = fares["parts"][0]["run"]
    assert (run["agent"], run["prompt"], run["certain"]) == (agent, "Note what you learnt.", True)
    (transcript,) = home.rglob(f"*{run['id'][:8] if agent == 'gemini' else run['id']}.jsonl")
    assert "Note what you learnt." in transcript.read_text()
    assert ["vendor.txt" in source["what"] for source in run["read_before"]] == [True]
    assert fares["later_runs"]["told"] == 1
    assert ["outside_source" in each["parts"][0] for each in (fares, quoted)] == [False, True]
    assert (dogs["parts"][0]["run"]["id"], dogs["parts"][0]["run"]["certain"]) == (run["id"], False)
    assert cats["parts"][0]["run"] is None
