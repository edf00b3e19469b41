"""Imported files that are not Markdown."""

import pytest

from tests.conformance.test_erasing import KEY
from tests.support.commands import done, entry_with, refused, run

DATA = b'\xef\xbb\xbf{\r\n  "name": "orchard",\r\n\r\n  "test": "pick"\r\n}\r\n\r\n'


def waiting():
    return [entry["state"] for entry in done("report")["entries"] if entry["state"] != "reviewed"]


def importing(project, name, data, importer="CLAUDE.md"):
    (project / importer).write_text(f"- See @{name}\n")
    (project / name).write_bytes(data)
    done("approve", "--all")
    return project / name


def name_of(words):
    return "{store}:{id}".format(**entry_with(words))


@pytest.mark.parametrize("name", ["README", "RULES", "notes.rst"])
def test_prose_is_cut_into_entries(project, name):
    file = importing(project, name, b"Pears ripen indoors.\n\nPrune in March.\n")
    file.write_text("Pears ripen indoors.\n\nPrune in March.\n\nWasps like plums.\n")
    assert waiting() == ["new"]
    assert entry_with("Wasps")["text"] == "Wasps like plums."


@pytest.mark.parametrize(
    ("importer", "name"),
    [
        ("CLAUDE.md", "package.json"),
        ("CLAUDE.md", "Makefile"),
        ("GEMINI.md", "a.jsonc"),
        ("GEMINI.md", "a.tf"),
    ],
)
def test_data_is_one_entry_that_reverts_to_the_same_bytes(project, importer, name):
    file = importing(project, name, DATA, importer)
    file.write_bytes(b"# Nothing\n\n- like it\n")
    assert waiting() == ["changed"]
    assert "orchard" in run("diff").stdout
    done("revert", "--file", file)
    assert (file.read_bytes(), waiting()) == (DATA, [])


def test_a_type_that_claude_code_does_not_load_is_not_reviewed(project):
    importing(project, "a.jsonc", DATA).write_text("{}")
    assert waiting() == []


def test_no_action_writes_markdown_into_data_or_empties_it(project):
    file = importing(project, "package.json", DATA)
    entry, line = name_of("orchard"), name_of("See")
    for words in (
        ["edit", entry, "--text", "Pears."],
        ["delete", entry],
        ["add", "Pears.", "--store", file],
        ["move", entry, "--to", project / "CLAUDE.md"],
        ["merge", line, entry],
    ):
        assert "imported data or code" in refused(*words), words
    refused("move", line, "--to", file)
    assert file.read_bytes() == DATA


def test_reverting_a_new_import_leaves_the_data(project):
    (project / "CLAUDE.md").write_text("- Prune in March.\n")
    done("approve", "--all")
    (project / "CLAUDE.md").write_text("- Prune in March.\n- See @package.json\n")
    (project / "package.json").write_bytes(DATA)
    assert "delete the line that imports it" in refused("revert", name_of("orchard"))
    done("revert", name_of("See"))
    assert ((project / "package.json").read_bytes(), waiting()) == (DATA, [])


def test_a_secret_in_data_is_masked_and_can_be_redacted(project):
    file = importing(project, ".env", f"A=1\nDEPLOY_TOKEN={KEY}\n".encode())
    assert KEY not in run("report", "--json").stdout
    done("redact", name_of("DEPLOY"))
    assert file.read_text() == "A=1\nDEPLOY_TOKEN=[redacted]\n"
