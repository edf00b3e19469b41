"""Copilot's memory tool: which folders are a project's, and what a new chat is given."""

import pytest

from memtui.formats.copilot import Copilot
from tests.formats.examples.copilot import user, workspace, write
from tests.support.commands import done, entry_with, refused
from tests.support.stores import load, serve


def bullets(word, count):
    return "".join(f"- {word} {number}\n" for number in range(count))


def test_the_cut_counts_headings_and_last_newlines_across_files(home, project):
    files = {"a.txt": bullets("Alum", 100), "b.md": bullets("Birch", 98), "c.md": "- Cochineal\n"}
    store = Copilot(user(home, project, {**files, ".d.md": "- Dot\n", "old/e.md": "- Elder\n"}), "user")
    served = serve(store)
    assert served.text == f"## a.txt\n{files['a.txt']}\n## b.md\n{bullets('Birch', 97)}".rstrip()
    assert {left.entry.text: left.why[:14] for left in served.left_out} == {
        "Birch 97": "past the 200-l",
        "Cochineal": "past the 200-l",
        "Elder": "in a subfolder",
    }
    assert load(store).gauges[0].used == 205


def test_a_full_folder_takes_no_more_and_a_deletion_lets_the_next_line_in(home, project):
    folder = user(home, project, {"a.md": bullets("Alum", 200)})
    assert "only 200 lines" in refused("add", "Weld gives yellow.", "--store", folder)
    done("edit", entry_with("Alum 150")["id"], "--text", "Weld gives yellow.")
    assert "Alum 199" not in serve(Copilot(folder, "user")).text
    done("delete", entry_with("Alum 100")["id"])
    assert serve(Copilot(folder, "user")).text.endswith("- Alum 199")


def test_a_workspace_belongs_to_the_folder_that_vs_code_names(home, project):
    (other := home / "wool shop").mkdir()
    own, others = workspace(home, project), workspace(home, other, "77aa")
    write(own.parent, {"c2Vzc2lvbg/plan.md": "- Only for one chat.\n"})
    assert [(s["path"], s["read_by"]) for s in done("stores")["stores"]] == [(str(own), ["copilot"])]
    labels = {s["path"]: s["label"] for s in done("stores", "--all-projects")["stores"]}
    assert labels == {str(own): f"copilot ({project.name})", str(others): "copilot (wool shop)"}
    assert serve(Copilot(own)).text.split() == [f"/memories/repo/{n}.md" for n in ("dyes", "looms", "notes")]
    assert not serve(Copilot(own)).hits


@pytest.mark.parametrize(
    "record", ["", "[]", '{"folder": 3}', '{"folder": "file:///a%00"}', '{"workspace": "x"}']
)
def test_a_workspace_of_no_known_folder_is_shown_with_all_projects(home, project, record):
    folder = workspace(home, project)
    (folder.parents[3] / "workspace.json").write_text(record)
    assert not done("stores")["stores"]
    assert [store["path"] for store in done("stores", "--all-projects")["stores"]] == [str(folder)]
