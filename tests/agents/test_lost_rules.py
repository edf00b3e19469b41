"""No action takes a rule from an agent without saying so. Each loss is confirmed by that agent's start."""

import pytest

from memtui.formats.claude_code.slugs import slug_of
from tests.support.commands import done, entry_with
from tests.support.layouts import write

RULE = "Fire the kiln on Mondays."


def gets(agent, words=RULE):
    return words in done("boot", "--for", agent)["context"]


def losses(*command):
    return [remark for remark in done(*command)["remarks"] if "no longer" in remark]


def id_of(words):
    return entry_with(words)["id"]


@pytest.fixture
def memory(home, project):
    return home / ".claude/projects" / slug_of(project) / "memory"


@pytest.mark.parametrize(
    ("source", "target", "agent", "who"),
    [
        ("project/AGENTS.md", "project/CLAUDE.md", "codex", "Codex"),
        ("project/CLAUDE.md", "project/GEMINI.md", "claude-code", "Claude Code"),
        ("project/CLAUDE.md", "project/api/CLAUDE.md", "claude-code", "Claude Code"),
        ("project/CLAUDE.md", "project/.agent_memory/store.json", "claude-code", "Claude Code"),
        ("project/GEMINI.md", "project/AGENTS.md", "gemini", "Gemini CLI"),
    ],
)
def test_a_move_names_who_is_left_without_the_rule(home, project, source, target, agent, who):
    write(home / source, f"- {RULE}\n- Use tabs.\n")
    if target.endswith(".md"):
        write(home / target, "- Be brief.\n")
    assert gets(agent)
    (said,) = losses("move", id_of(RULE), "--to", home / target)
    assert said.startswith(f"{who} will no longer get it") and not gets(agent)


def test_a_move_from_the_users_file_names_the_other_projects(home, project):
    write(home / ".claude/CLAUDE.md", f"- {RULE}\n")
    write(project / "CLAUDE.md", "- Be brief.\n")
    assert losses("move", id_of(RULE), "--to", project / "CLAUDE.md")[0].startswith("other projects")


def test_a_move_names_another_program_but_not_a_plain_folder(home, project):
    target, notes = write(project / "CLAUDE.md", "- Be brief.\n"), home / "notes"
    write(home / ".hermes/memories/MEMORY.md", RULE)
    assert losses("move", id_of(RULE), "--to", target)[0].startswith("Hermes will no longer")
    write(notes / "a.md", "Use tabs.\n")
    name = entry_with("Use tabs", "--store", notes)["id"]
    assert losses("move", name, "--store", notes, "--to", target) == []


def test_nothing_is_said_where_all_still_get_it(project):
    write(project / "CLAUDE.md", f"@AGENTS.md\n\n- {RULE}\n- Use tabs.\n- Ask first.\n")
    write(project / "AGENTS.md", "- Be brief.\n")
    assert losses("move", id_of(RULE), "--to", project / "AGENTS.md") == []
    assert losses("edit", id_of("Use tabs"), "--text", "Use spaces.") == []
    assert losses("delete", id_of("Ask first")) == []
    assert gets("claude-code") and gets("codex")


@pytest.mark.parametrize(("name", "agent"), [("CLAUDE.md", "claude-code"), ("GEMINI.md", "gemini")])
@pytest.mark.parametrize("verb", ["delete", "edit", "supersede", "merge"])
def test_taking_out_an_import_names_the_file_that_goes_with_it(project, name, agent, verb):
    write(project / name, "- Read the guide.\n- Follow @kiln.md always\n")
    write(project / "kiln.md", f"# Kiln\n\n- {RULE}\n")
    ids = [id_of("Read the")] * (verb == "merge") + [id_of("@kiln.md")]
    (said,) = losses(verb, *ids, *["--text", "Read the whole guide."] * (verb != "delete"))
    assert "will no longer get 1 line of kiln.md" in said and not gets(agent)


def test_undo_says_it_too(project):
    write(project / "CLAUDE.md", "- Be brief.\n")
    write(project / "kiln.md", f"- {RULE}\n")
    done("edit", id_of("Be brief"), "--text", "Follow @kiln.md always")
    assert gets("claude-code")
    assert "kiln.md" in losses("undo")[0] and not gets("claude-code")


@pytest.mark.parametrize(
    ("old", "new", "agent", "who"),
    [
        ("AGENTS.md", "CLAUDE.md", "claude-code", "Claude Code"),
        ("AGENTS.md", "CLAUDE.local.md", "claude-code", "Claude Code"),
        ("AGENTS.md", "AGENTS.override.md", "codex", "Codex"),
        ("CLAUDE.md", "AGENTS.md", "opencode", "OpenCode"),
    ],
)
def test_a_new_file_that_hides_another_says_so(home, project, old, new, agent, who):
    (home / ".config/opencode").mkdir(parents=True)
    write(project / old, f"- {RULE}\n")
    assert losses("add", "Be brief.", "--store", project / new) == [
        f"{who} will no longer get 1 line of {old}: {who} loads {new.replace('.local', '')} instead"
    ]
    assert not gets(agent)


def test_a_promotion_names_who_loses_the_note_and_what_the_new_file_hides(home, project, memory):
    (home / ".config/opencode").mkdir(parents=True)
    write(project / "CLAUDE.md", "- Use tabs.\n")
    write(memory / "MEMORY.md", f"- [Kiln](kiln.md) — {RULE}\n")
    write(memory / "kiln.md", f"{RULE} It takes a day.\n")
    hidden, moved = losses("promote", id_of("takes a day"), "--to", project / "AGENTS.md")
    assert hidden.startswith("OpenCode will no longer get 1 line of CLAUDE.md")
    assert moved.startswith("Claude Code will no longer get it")
    assert not gets("opencode", "Use tabs") and not gets("claude-code")


def test_a_pin_names_what_it_pushes_past_a_limit(project, memory):
    write(memory / "MEMORY.md", "".join(f"- Fact {n}.\n" for n in range(199)) + f"- {RULE}\n- Pin me.\n")
    pushed = id_of(RULE)
    assert gets("claude-code", f"> - {RULE}")
    (said,) = losses("pin", id_of("Pin me"))
    assert said.startswith(f"Claude Code will no longer get 1 entry ({pushed})")
    assert not gets("claude-code", f"> - {RULE}")


def test_a_pin_in_a_file_that_codex_cuts_says_so_once(home, project):
    write(home / ".codex/config.toml", "project_doc_max_bytes = 42")
    write(project / "AGENTS.md", f"- Use tabs.\n- {RULE}\n- Pin this one.\n")
    assert gets("codex")
    assert losses("pin", id_of("Pin this")) == [
        "Codex will no longer get 1 line of AGENTS.md: past Codex's budget of 42 bytes"
    ]
    assert not gets("codex")


def test_text_in_one_file_can_use_up_the_budget_of_the_next(home, project, monkeypatch):
    write(home / ".codex/config.toml", "project_doc_max_bytes = 50")
    write(project / "AGENTS.md", "- Use tabs.\n")
    monkeypatch.chdir(write(project / "api/AGENTS.md", f"- {RULE}\n").parent)
    assert gets("codex")
    assert "budget" in losses("add", "Always be brief.", "--store", project / "AGENTS.md")[0]
    assert not gets("codex")
