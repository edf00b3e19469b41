import subprocess
import sys

from memtui.agents.registry import with_agent
from memtui.formats.instruction_files import InstructionFile
from tests.support.environment import REPOSITORY
from tests.support.stores import load, serve


def test_a_store_is_rebuilt_by_its_ledger_id_without_importing_the_agents(project):
    (project / "AGENTS.md").write_text("- A rule.\n")
    code = f"""
import sys, pathlib, memtui.ledger.recovery
from memtui.formats.registry import store_classes
(rebuild,) = [known for known in store_classes() if known.ledger_id == "InstructionFile"]
store = rebuild(pathlib.Path({str(project / "AGENTS.md")!r}))
print(store.parse(store.read()).entries[0].text, "memtui.agents" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", code], cwd=REPOSITORY, capture_output=True, text=True)
    assert result.stdout == "A rule. False\n", result.stderr


def test_the_agent_adds_its_limit_and_changes_no_entry(project):
    path = project / "AGENTS.md"
    path.write_text(f"- {'word ' * 7000}end\n- Last.\n")
    plain = InstructionFile(path)
    loaded = with_agent(plain)
    assert [(e.id, e.fingerprint) for e in load(plain).entries] == [
        (e.id, e.fingerprint) for e in load(loaded).entries
    ]
    assert not serve(plain).left_out
    assert [left.entry.text for left in serve(loaded).left_out] == ["Last."]
