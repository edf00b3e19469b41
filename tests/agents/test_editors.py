"""When Kiro and Windsurf load a rule file, by their manuals."""

import pytest

from tests.agents.test_agent_files import found, opened, reasons, write
from tests.support.commands import done, entry_with, refused
from tests.support.stores import load, serve

RULE = "Label every jar."
PICKED = "only when the agent picks it by its description"
KIRO, WINDSURF = ".kiro/steering/jars.md", ".windsurf/rules/deep/jars.md"


@pytest.mark.parametrize(
    ("name", "keys", "given", "why"),
    [
        (KIRO, "title: Jars", f"- {RULE}", None),
        (KIRO, "inclusion: always", f"- {RULE}", None),
        (KIRO, 'inclusion: fileMatch\nfileMatchPattern: ["a", "b"]', "", "only for files that match a, b"),
        (KIRO, "inclusion: auto\nname: jars\ndescription: On jars", "On jars", PICKED),
        (KIRO, "inclusion: manual # for now", "", "only when you mention the rule"),
        (WINDSURF, "trigger: always_on", f"- {RULE}", None),
        (WINDSURF, "trigger: glob\nglobs: **/*.ts", "", "only for files that match **/*.ts"),
        (WINDSURF, "trigger: model_decision\ndescription: On jars", "On jars", PICKED),
        (".devin/rules/jars.md", "trigger: manual", "", "only when you mention the rule"),
    ],
)  # fmt: skip
def test_front_matter_says_when_a_rule_is_loaded(project, name, keys, given, why):
    path = write(project / name, f"---\n{keys}\n---\n- {RULE}\n")
    for store in (found(project)[path], opened(path)):
        assert (serve(store).text, reasons(store).get(RULE)) == (given, why)


def test_each_file_says_who_reads_it(home, project):
    readers = {
        home / KIRO: ("user", ["kiro"]),
        project / KIRO: ("project", ["kiro"]),
        home / ".codeium/windsurf/memories/global_rules.md": ("user", ["windsurf"]),
        project / ".windsurfrules": ("project", ["windsurf"]),
        project / WINDSURF: ("project", ["windsurf"]),
    }
    for path in (*readers, project / ".kiro/specs/plan.md"):
        write(path)
    stores = done("stores")["stores"]
    assert {s["path"]: (s["scope"], s["read_by"]) for s in stores} == {str(k): v for k, v in readers.items()}


def test_kiro_ignores_front_matter_that_is_not_first_and_pulls_in_files(project):
    store = opened(write(project / KIRO, "\n---\ninclusion: manual\n---\n- See #[[file:jars.txt]].\n"))
    assert "jars.txt" in serve(store).text
    assert "pulls in files" in serve(store).inexact
    assert "always loaded" in load(store).warnings[0]


def test_windsurfs_limit_is_guarded_and_its_encrypted_memories_are_named(home):
    path = write(home / ".codeium/windsurf/memories/global_rules.md", f"- {'é' * 5970}\n")
    write(path.with_name("1.pb"))
    assert "encrypted" in load(opened(path)).warnings[0]
    assert "6,000 characters" in refused("add", "Rinse the jars in very hot water.", "--store", path)
    done("add", "é" * 20, "--store", path)


def test_a_folder_that_was_reviewed_as_plain_markdown_keeps_its_approvals(project):
    write(project / "steering/jars.md", f"- {RULE}\n")
    (project / ".kiro").mkdir()
    (project / ".kiro/steering").symlink_to("../steering")
    done("approve", "--all", "--store", "steering")
    assert entry_with(RULE, "--store", ".kiro/steering")["state"] == "reviewed"
