import json
import shutil

import pytest

from tests.formats.examples.openclaw import record, workspace
from tests.support.commands import done, entry_with, refused, run

NAMED = {"agents": {"defaults": {"workspace": "~/ws"}}}


@pytest.mark.parametrize(
    ("files", "variables", "folder"),
    [
        ({".openclaw/openclaw.json": {"agents": {"list": [{"id": "work", "workspace": "~/ws"}]}}}, {}, "ws"),
        ({"etc/claw.json": NAMED}, {"OPENCLAW_CONFIG_PATH": "~/etc/claw.json"}, "ws"),
        ({}, {"OPENCLAW_HOME": "~/other"}, "other/.openclaw/workspace"),
        ({"other/.openclaw/openclaw.json": NAMED}, {"OPENCLAW_HOME": "~/other"}, "other/ws"),
        ({".clawdbot/clawdbot.json": NAMED}, {}, "ws"),
        ({".openclaw/openclaw.json": {"$include": ["a.json"]}, ".openclaw/a.json": NAMED}, {}, "ws"),
        (
            {
                ".openclaw/openclaw.json": {
                    "agents": {"$include": "parts/a.json", "defaults": {"model": "m"}}
                },
                ".openclaw/parts/a.json": {"defaults": {"$include": "b.json"}},
                ".openclaw/parts/b.json": {"workspace": "~/ws"},
            },
            {},
            "ws",
        ),
        ({".openclaw/openclaw.json": {"$include": "../a.json"}, "a.json": NAMED}, {}, None),
        ({".openclaw/openclaw.json": {"$include": ["openclaw.json"] * 9, **NAMED}}, {}, None),
    ],
)
def test_workspaces_are_found_where_the_settings_put_them(
    home, project, monkeypatch, files, variables, folder
):
    for name, content in {**files, f"{folder or 'ws'}/MEMORY.md": "Vans leave at six."}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = [store["path"] for store in done("stores")["stores"] if store["format"] == "openclaw"]
    assert found == ([str(home / folder)] if folder else [])


def test_only_a_file_that_openclaw_has_on_record_needs_consent(home, project):
    folder = workspace(home, project)
    done("edit", entry_with("port 6544")["id"], "--text", "The depot is on port 7000.")
    record(folder, "MEMORY.md")
    database = (folder.parent / "state/openclaw.sqlite").read_bytes()
    done("delete", entry_with("Quinces")["id"], "--store", folder)
    assert "applies to MEMORY.md;" in refused("delete", entry_with("port 7000")["id"])
    done("delete", entry_with("port 7000")["id"], "--force")
    assert "next write to it makes it untrusted" in done("report")["stores"][0]["warnings"][0]
    done("undo")  # It brings back the recorded bytes, so it needs no consent.
    assert not done("report")["stores"][0]["warnings"]
    assert (folder.parent / "state/openclaw.sqlite").read_bytes() == database


def test_an_untrusted_file_is_not_given_and_the_report_says_so(home, project):
    record(workspace(home, project), "MEMORY.md", "untrusted")
    done("approve", "--all")
    given = json.dumps(done("boot")["hits"])
    assert "every bill" in given and "port 6544" not in given and done("boot")["exact"]
    assert "marked MEMORY.md as untrusted" in " ".join(run("report").stdout.split())


def test_a_record_that_cannot_be_read_leaves_the_whole_workspace_read_only(home, project):
    folder = record(workspace(home, project), "MEMORY.md")
    (folder.parent / "state/openclaw.sqlite").write_text("not a database")
    name = entry_with("Quinces")["id"]
    assert "cannot read" in refused("delete", name) and not done("boot")["exact"]
    assert "cannot read" in refused("delete", name, "--store", shutil.copytree(folder, home / "copy"))
