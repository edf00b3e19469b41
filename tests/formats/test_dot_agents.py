"""`.agents/memory`, with an index and without."""

from memtui.formats.claude_code.dot_agents import DotAgents
from tests.agents.test_agent_files import write
from tests.formats.examples.dot_agents import project_folder
from tests.support.commands import done, entry_with
from tests.support.stores import load, serve


def formats(*flags):
    return [store["format"] for store in done("stores", *flags)["stores"]]


def test_claude_codes_cut_is_not_applied(home, project):
    folder = project_folder(home, project, {f"n{n}": (f"Note {n}", f"Fact {n}.") for n in range(210)})
    done("add", "Proofing takes an hour.", "--store", folder)
    served, snapshot = serve(DotAgents(folder)), load(DotAgents(folder))
    assert (len(served.hits), served.text) == (211, (folder / "MEMORY.md").read_text().strip())
    assert not (snapshot.gauges or any(entry.advice for entry in snapshot.entries))


def test_it_is_claude_codes_folder_if_a_setting_says_so(home, project):
    folder = project_folder(home, project)
    write(project / ".claude/settings.json", f'{{"autoMemoryDirectory": "{folder}"}}')
    assert formats() == ["claude-code"]


def test_loose_files_are_found_and_cost_nothing_at_the_start(home, project):
    write(home / ".agents/memory/USER.md", "- Prefers rye.\n")
    write(project / ".agents/memory/2026/may.md", "- The oven was relined.\n")
    assert [store["scope"] for store in done("stores")["stores"]] == ["project", "user"]
    assert not done("boot")["tokens"]
    done("approve", "--all")
    assert entry_with("relined", "--store", ".agents/memory")["state"] == "reviewed"


def test_a_file_that_was_approved_as_an_import_stays_approved_when_an_index_comes(home, project):
    write(project / "CLAUDE.md", "@.agents/memory/decisions.md\n")
    write(project / ".agents/memory/decisions.md", "- Bake at night.\n")
    done("approve", "--all")
    project_folder(home, project)
    assert (entry_with("at night")["state"], entry_with("The deck oven")["state"]) == ("reviewed", "new")


def test_a_lost_index_is_seen_and_can_be_put_back(home, project):
    index = project_folder(home, project) / "MEMORY.md"
    before = index.read_text()
    done("approve", "--all")
    index.unlink()
    assert formats() == formats("--store", index.parent) == ["dot-agents"]
    done("revert", "--file", index)
    assert index.read_text() == before
