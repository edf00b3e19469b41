"""The exact text that each owner gives its agent, by the rules in docs/formats, on the project's own data."""

import json

from memtui.formats.hermes import Hermes
from memtui.formats.mcp_memory import McpMemory
from memtui.formats.openchamber import OpenChamber
from memtui.formats.timmy import Timmy
from tests.formats.examples import hermes, mcp_memory, openchamber
from tests.support.stores import load, serve


def test_hermes_frames_each_file_with_how_full_it_is(home):
    rule = "═" * 46
    for name, heading in [
        ("MEMORY.md", "MEMORY (your personal notes) [45% — 1,007/2,200 chars]"),
        ("USER.md", "USER PROFILE (who the user is) [73% — 1,007/1,375 chars]"),
    ]:
        store = Hermes(hermes.write(home / ".hermes/memories" / name, ["a" * 1000, "Rye."]), "user")
        assert serve(store).text == f"{rule}\n{heading}\n{rule}\n{'a' * 1000}\n§\nRye."


def test_openchamber_lists_titles_under_a_heading_for_each_scope(home, project):
    records = [openchamber.record(1, "Ovens", "Two."), openchamber.record(2, "Units", "Grams.", "preference")]
    for path, heading in [
        (openchamber.global_file(home), "About the user"),
        (openchamber.project_file(home, project), "About this project"),
    ]:
        (store,) = OpenChamber.recognise(openchamber.write(path, records))
        assert serve(store).text == f"### {heading}\n\n- [fact] Ovens\n- [preference] Units"


def test_the_mcp_server_replies_with_the_graph_as_indented_json(home):
    oven = {"name": "oven", "entityType": "machine", "observations": ["Runs hot"]}
    baker = {"name": "Inés", "entityType": "person", "observations": ["Starts at four"]}
    uses = {"from": "Inés", "to": "mixer", "relationType": "uses"}
    rows = [{"type": "entity", **oven}, {"type": "entity", **baker}, {"type": "relation", **uses}]
    store = McpMemory(mcp_memory.write(home / "memory.jsonl", rows))

    def reply(entities, relations):
        return json.dumps({"entities": entities, "relations": relations}, indent=2, ensure_ascii=False)

    assert serve(store).text == reply([oven, baker], [uses])
    assert serve(store, "HOT").text == reply([oven], [])
    assert [advice.kind for advice in load(store).entries[-1].advice] == ["dangling"]


def test_timmy_joins_the_hot_file_and_the_handoff(project):
    (project / "memory/notes").mkdir(parents=True)
    (project / "MEMORY.md").write_text("# Timmy Hot Memory\n- Prune in March.")
    (project / "memory/notes/last-session-handoff.md").write_text("- Order twine.")
    assert serve(Timmy(project)).text == (
        "## Hot Memory\n# Timmy Hot Memory\n- Prune in March.\n\n---\n\n## Previous Session\n- Order twine."
    )
