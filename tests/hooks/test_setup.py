"""`memtui setup`, and the plugin's files."""

import json

import pytest

import memtui
from memtui.agents.hooks import HOOKS
from tests.support.commands import done, refused, run
from tests.support.environment import REPOSITORY

FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
OWN = {
    "model": "größer",
    "statusLine": {"type": "command", "command": "date"},
    "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "fortune"}]}]},
}


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / FILES["claude-code"]


@pytest.mark.parametrize("agent", FILES)
def test_it_shows_what_it_adds_and_adds_it_once(agent, home):
    assert f"hook {agent} || true" in run("setup", agent, "--dry-run").stdout
    assert not (home / FILES[agent]).exists()
    assert done("setup", agent)["changed"] and not done("setup", agent)["changed"]
    events = json.loads((home / FILES[agent]).read_text())["hooks"]
    assert {event: len(groups) for event, groups in events.items()} == dict.fromkeys(HOOKS[agent].events, 1)


@pytest.mark.parametrize("take_back", [("setup", "claude-code", "--remove"), ("undo",)])
@pytest.mark.parametrize(
    "saved", [lambda text: f"{text}\n".encode(), lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_all_else_is_kept_and_taking_it_back_gives_the_old_bytes(settings, take_back, saved):
    settings.write_bytes(before := saved(json.dumps(OWN, indent="\t", ensure_ascii=False)))
    assert "your own status line stays" in " ".join(done("setup", "claude-code")["remarks"])
    after = json.loads(settings.read_bytes())
    assert {**after, "hooks": {"SessionStart": after["hooks"]["SessionStart"][:1]}} == OWN
    done(*take_back)
    assert settings.read_bytes() == before


def test_undo_keeps_what_was_set_since(settings):
    done("setup", "claude-code")
    settings.write_text(json.dumps({**json.loads(settings.read_text()), "theme": "dark"}))
    done("undo")
    assert json.loads(settings.read_text()) == {"theme": "dark"}


def test_a_linked_file_and_the_agents_own_variable_are_followed(home, monkeypatch):
    (home / "elsewhere").mkdir()
    (home / "dotfiles.json").write_text("{}")
    (home / "elsewhere/settings.json").symlink_to(home / "dotfiles.json")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    done("setup", "claude-code")
    assert "statusLine" in json.loads((home / "dotfiles.json").read_text())


@pytest.mark.parametrize(
    "text", ['{"model": "a", // mine\n}', "[]", '{"budget": 1e400}', '{"hooks": {"Stop": 1}}']
)
def test_a_file_that_it_cannot_keep_whole_is_left_alone(settings, text):
    settings.write_text(text)
    assert str(settings) in refused("setup", "claude-code")
    assert settings.read_text() == text


@pytest.mark.parametrize("agent", FILES)
def test_for_a_file_with_comments_it_prints_what_to_add(agent, home):
    done("setup", agent)
    added = (file := home / FILES[agent]).read_text()
    file.write_text(mine := '{\n  // Cheaper at night.\n  "model": "small"\n}\n')
    result = run("setup", agent)
    assert (result.status, result.stdout) == (2, added)
    assert "without comments" in result.stderr and "merge the settings above" in result.stderr
    assert "delete by hand" in refused("setup", agent, "--remove")
    assert file.read_text() == mine


def test_the_plugin_has_the_same_hooks_and_version():
    entries = HOOKS["claude-code"].entries("memtui hook claude-code || true")
    wanted = {entry.id: [json.loads(entry.text)] for entry in entries if entry.id != "statusLine"}
    assert json.loads((REPOSITORY / "plugin/hooks/hooks.json").read_text()) == {"hooks": wanted}
    assert (
        json.loads((REPOSITORY / "plugin/.claude-plugin/plugin.json").read_text())["version"]
        == memtui.__version__
    )
