"""`boot --for` and `read_by`, with no real client. `peers/test_real_starts.py` confirms the layouts."""

import json
import re
from pathlib import Path

import pytest

from memtui.agents.start.agents import AGENTS, start_of
from memtui.core import Core
from memtui.formats.claude_code.slugs import slug_of
from memtui.recall.answers import Question
from memtui.stores.places import Places
from memtui.workspace.scope import Scope
from tests.support.commands import done, entry_with, refused, run
from tests.support.layouts import MARKER, RandomLayout, write
from tests.support.listed_layouts import LISTED
from tests.support.small_layouts import OF_A_SUBAGENT, SMALL


def read_by(home):
    return {store["path"].removeprefix(f"{home}/"): store["read_by"] for store in done("stores")["stores"]}


def texts(agent, *flags):
    return [hit["text"] for hit in done("boot", "--for", agent, *flags)["hits"]]


@pytest.mark.parametrize("name", LISTED)
def test_each_agent_gets_the_expected_words_in_order(name, monkeypatch):
    layout = LISTED[name]
    layout.lay_out(monkeypatch)
    answer = done("boot", "--for", layout.agent)
    assert MARKER.findall(answer["context"]) == layout.markers
    assert answer["exact"], answer["inexact"]
    in_hits = {word for hit in answer["hits"] for word in MARKER.findall(hit["text"])}
    assert in_hits == set(layout.markers) - {"ZQQUOTEDQZ"}  # That one is only quoted in a warning.


@pytest.mark.parametrize("name", SMALL)
def test_the_sum_of_the_stores_is_what_the_agent_gets_or_says_that_it_is_not(name, monkeypatch):
    layout = SMALL[name]
    layout.lay_out(monkeypatch)
    AGENTS[layout.agent].own_folder(Places.around(Path.cwd())).mkdir(parents=True, exist_ok=True)
    own, summed = run("boot", "--json", "--for", layout.agent).json, run("boot", "--json").json
    assert (MARKER.findall(own["context"]), own["inexact"]) == (layout.markers, [])
    assert MARKER.findall(summed["context"]) == layout.markers or (summed["inexact"] and not summed["exact"])


def test_the_sum_is_exact_where_it_is_one_agents_start(home, project):
    (home / ".claude").mkdir()
    write(project / "CLAUDE.md", "# Ours\n\n1. Use tabs.\n\n<!-- private -->\n")
    assert done("boot")["inexact"] == []
    (home / ".config/opencode").mkdir(parents=True)
    answer = done("boot")
    assert answer["inexact"] == ["OpenCode gets other text of it; `--for opencode` shows what"]
    assert [store["exact"] for store in answer["stores"]] == [False]


def test_a_named_store_is_approximate_and_has_no_reader_if_a_setting_turns_it_off(home, project, monkeypatch):
    memory = write(home / ".claude/projects" / slug_of(project) / "memory/MEMORY.md", "- A fact.\n").parent
    assert done("boot", "--store", memory)["exact"] and [*read_by(home).values()] == [["claude-code"]]
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
    assert "CLAUDE_CODE_DISABLE_AUTO_MEMORY" in done("boot", "--store", memory)["inexact"][0]
    assert [*read_by(home).values()] == [[]]


@pytest.mark.parametrize("name", OF_A_SUBAGENT)
def test_a_subagents_memory_is_found_and_shown_as_it_gets_it(name, monkeypatch):
    layout = OF_A_SUBAGENT[name]
    layout.lay_out(monkeypatch)
    memory = Path.cwd() / ".claude/agent-memory/rev"
    assert str(memory) in [store["path"] for store in done("stores")["stores"]]
    assert MARKER.findall(done("boot", "--store", memory)["context"]) == layout.markers
    assert not done("boot")["exact"]


def test_a_skill_that_is_an_entry_is_a_hit_with_its_id_or_says_why_it_is_not(project):
    write(project / ".agents/skills/a/SKILL.md", "---\nname: a\ndescription: Fires kilns\n---\nBody.\n")
    write(project / ".agents/skills/b/SKILL.md", "---\nname: b\n---\nBody.\n")
    (hit,) = done("boot", "--for", "gemini")["hits"]
    assert hit["id"] == "a" and "<description>Fires kilns</description>" in hit["text"]
    assert "no valid name and description" in done("boot", "--for", "codex")["left_out"][0]["why"]


def test_a_delete_says_that_a_resumed_session_still_has_the_text(home, project):
    write(home / ".claude/projects" / slug_of(project) / "memory/MEMORY.md", "- One.\n- Two.\n")
    assert "resumed" in done("delete", entry_with("One")["id"])["remarks"][0]


def test_the_random_layouts_reach_settings_imports_rules_skills_and_limits(home, monkeypatch):
    met = set()
    for seed in range(20):
        with monkeypatch.context() as patch:
            patch.setenv("HOME", str(home / str(seed)))
            layout = RandomLayout(seed)
            for name, value in layout.variables.items():
                patch.setenv(name, value)
            for agent in AGENTS:
                start = start_of(agent, Places.around(layout.cwd), {})
                met |= {f"{agent} {why}" for why in start.left_out.values()}
                met |= {f"{agent} {part.path.relative_to(home)}" for part in start.parts}
    wanted = [
        *(f"{agent} .*/SKILL.md" for agent in AGENTS),
        r"claude-code .*/i\d+\.md", "claude-code .*/rules/", "claude-code claudeMdExcludes",
        "claude-code past the", "codex past Codex's budget", "codex in the middle", "codex .*are off",
        r"gemini .*/i\d+\.md", "gemini .*/TEAM.md", "gemini .*/MEMORY.md", "opencode .*/guides/",
    ]  # fmt: skip
    assert [pattern for pattern in wanted if not any(re.match(pattern, each) for each in met)] == []


def test_hits_are_entries_in_the_agents_order_and_each_file_has_its_cost(home, project):
    memory = home / ".claude/projects" / slug_of(project) / "memory"
    write(memory / "MEMORY.md", "- [Kiln](kiln.md) — fires on Mondays\n")
    write(memory / "kiln.md", "The body is not sent.\n")
    write(home / ".claude/CLAUDE.md", "- Be brief.\n")
    write(project / "CLAUDE.md", "- Use tabs.\n\n<!-- private -->\n\n@data.json\n")
    write(project / "data.json", '{"a": 1}')
    write(project / "AGENTS.md", "- For the others.\n")
    answer = done("boot", "--for", "claude-code")
    assert answer.keys() == done("boot").keys()
    assert [hit["text"] for hit in answer["hits"][:3]] == ["Be brief.", "Use tabs.", "@data.json"]
    assert [hit["id"] for hit in answer["hits"][3:]] == ["data.json", entry_with("The body")["id"]]
    assert [file["kind"] for file in answer["files"]] == ["instructions"] * 3 + ["index"]
    assert sum(file["tokens"] for file in answer["files"]) == pytest.approx(answer["tokens"], abs=8)
    assert [left["why"] for left in answer["left_out"] if left["store"].startswith(str(project))] == [
        "a comment or front matter",
        "Claude Code loads CLAUDE.md instead",
    ]
    assert "no one agent gets all of this" in done("boot")["inexact"][-1]


def test_a_cut_entry_is_given_in_part_and_a_budget_is_never_passed(home, project):
    write(home / ".codex/config.toml", "project_doc_max_bytes = 20")
    write(project / "AGENTS.md", "- First one.\n- Half is lost.\n- Last.\n")
    assert texts("codex") == ["First one.", "Half"]
    assert texts("codex", "-k", 1) == ["First one."]
    answer = done("boot", "--for", "codex", "--budget", 4)
    assert 0 < answer["tokens"] <= 4 and not answer["exact"]


def test_a_secret_in_a_file_that_is_no_store_is_masked(project):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
    write(project / "CLAUDE.md", "@keys.env\n")
    write(project / "keys.env", f"TOKEN={secret}\n")
    assert secret not in run("boot", "--for", "claude-code", "--json").stdout
    assert secret in run("boot", "--for", "claude-code", "--reveal").stdout


@pytest.mark.parametrize(
    ("agent", "file", "text", "why"),
    [
        ("claude-code", ".claude/settings.json", '{"enabledPlugins": {"a@b": true}}', "plugins"),
        ("claude-code", ".claude/settings.json", "{broken", "cannot be parsed"),
        ("codex", ".codex/config.toml", '[memories]\nversion = "v3"', "v1 and v2"),
        (
            "codex",
            ".codex/hooks.json",
            '{"hooks": {"SessionStart": [{"hooks": [{"command": "x"}]}]}}',
            "hook",
        ),
        ("opencode", ".config/opencode/agents/r.md", "Review.", "agents"),
        ("gemini", ".gemini/settings.json", '{"context": {"importFormat": "flat"}}', "importFormat"),
        ("opencode", ".config/opencode/opencode.json", '{"instructions": ["https://a.invalid/b"]}', "web"),
    ],
)
def test_what_is_not_understood_makes_it_approximate(home, project, agent, file, text, why):
    write(home / file, text)
    answer = done("boot", "--for", agent)
    assert not answer["exact"] and why in answer["inexact"][0]


def test_another_release_makes_it_approximate(home, project, monkeypatch):
    write(home / "versions/2.1.240", "").chmod(0o755)
    (home / "claude").symlink_to(home / "versions/2.1.240")
    monkeypatch.setenv("PATH", str(home))
    assert "Claude Code 2.1.240 is installed" in done("boot", "--for", "claude-code")["inexact"][0]


def test_settings_for_the_whole_machine_make_it_approximate(home, project, monkeypatch):
    monkeypatch.setenv("MEMTUI_SYSTEM_ROOT", str(home))
    assert done("boot", "--for", "codex")["exact"]
    write(home / "etc/codex/config.toml", "project_doc_max_bytes = 1")
    assert "etc/codex are not applied" in done("boot", "--for", "codex")["inexact"][0]


def test_other_owners_go_by_their_formats_name(home, project):
    write(project / "CLAUDE.md", "- Use tabs.\n")
    done("add", "The kiln fires on Mondays.", "--store", project / ".agent_memory/store.json")
    assert texts("agent-memory", "when does the kiln fire") == ["The kiln fires on Mondays."]
    assert texts("claude-code") == ["Use tabs."] and texts("hermes") == []
    assert "claude-code, codex, gemini, opencode" in refused("boot", "--for", "nobody")
    assert "own rules" in refused("boot", "--for", "codex", "--rules", "memtui")
    (home / ".codex").mkdir()
    with Core(Scope(offline=True)) as core:
        assert [agent.id for agent in core.preview.agents()] == ["codex", "agent-memory"]
        assert core.preview.answer(Question(boot=True, agent="codex")).text == ""


def test_every_store_says_who_reads_it(home, project):
    expected = {
        "project/CLAUDE.md": ["claude-code"],
        "project/AGENTS.md": ["codex", "gemini", "opencode"],
        "project/api/CLAUDE.md": ["claude-code"],
        "project/docs/a.md": ["opencode"],
        "project/.cursorrules": ["cursor"],
        ".config/opencode/AGENTS.md": ["opencode"],
        ".codex/memories/memory_summary.md": [],
    }
    for name in (*expected, "private/notes.md"):
        write(home / name, "- A rule.\n")
    write(project / "opencode.json", json.dumps({"instructions": ["docs/*.md", "~/private/notes.md"]}))
    write(home / ".gemini/settings.json", json.dumps({"context": {"fileName": "AGENTS.md"}}))
    assert read_by(home) == expected


def test_rules_that_only_one_of_the_persons_agents_sees_are_counted_once(home, project):
    write(project / "CLAUDE.md", "- Use tabs.\n- Ship on Fridays.\n- Ask first.\n")
    write(project / "AGENTS.md", "- Use tabs.\n")
    (home / ".claude").mkdir()
    assert "only" not in run("stores").stdout
    (home / ".codex").mkdir()
    lines = [line.strip() for line in run("stores").stdout.splitlines() if " sees " in line]
    assert lines == ["only Claude Code sees 2 entries of it, not Codex"]
    assert "CLAUDE.md" in done("boot", "--for", "codex")["remarks"][0]


def test_a_merge_goes_by_who_reads_each_file(project):
    claude, agents = write(project / "CLAUDE.md", "- Use tabs here.\n"), project / "AGENTS.md"
    write(agents, "- Indent with tabs.\n")
    ids = entry_with("Indent")["id"], entry_with("Use tabs")["id"]
    done("merge", *ids, "--text", "Indent with tabs.")
    assert claude.read_text() == "- Indent with tabs.\n"
    write(claude, "@AGENTS.md\n\n- Use tabs here.\n")
    ids = entry_with("Indent", "--store", agents)["id"], entry_with("Use tabs")["id"]
    done("merge", *ids, "--text", "Indent with tabs.")
    assert "tabs" not in claude.read_text()


def test_a_subagents_index_keeps_its_comments_and_they_count(project):
    comment = "<!--\n" + "note\n" * 190 + "-->\n"
    bullets = "".join(f"- Fact {number}.\n" for number in range(19))
    write(project / ".claude/agent-memory/rev/MEMORY.md", comment + bullets)
    context = done("boot")["context"]
    assert comment in context and context.endswith("- Fact 7.")


@pytest.mark.parametrize(
    ("name", "text"), [("a.md", "A note.\n"), ("MEMORY.md", "<!-- a --> b\n"), ("MEMORY.md", "- a\u200bb\n")]
)
def test_the_sum_of_the_stores_is_approximate_where_the_index_is_not_sent_as_it_is(home, project, name, text):
    write(home / ".claude/projects" / slug_of(project) / "memory" / name, text)
    assert "--for claude-code" in done("boot")["inexact"][0]


def test_the_index_is_quoted_once_and_the_warning_ends_on_a_word(home, project):
    text = "> A quote.\n" + "x" * 24_980 + "\n" + "seven c " * 20
    write(home / ".claude/projects" / slug_of(project) / "memory/MEMORY.md", text)
    context = done("boot", "--for", "claude-code")["context"]
    assert "\n> A quote.\n" in context and f'line 3 ("{("seven c " * 10).strip()}…")' in context
