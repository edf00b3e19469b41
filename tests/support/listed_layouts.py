"""Layouts that hold each rule of each agent's start, with the words that the agent gets, in order.

`{WORD}` in a file is a marker. Paths are under the home, `app` is a repository, and `MEM` is its memory
folder for Claude Code. A text that starts with `->` makes a link. The real clients confirm `expected`.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

from memtui.formats.claude_code.slugs import slug_of
from tests.support.layouts import make_repository, make_worktree, write


class ListedLayout(NamedTuple):
    agent: str
    files: dict
    expected: str
    cwd: str = "app"
    variables: tuple = ()
    worktree_of: str = ""
    """The git folder of which the working folder is a worktree."""

    @property
    def markers(self):
        return [f"ZQ{word}QZ" for word in self.expected.split()]

    def lay_out(self, monkeypatch):
        home = Path.home()
        make_repository(home / "app")
        (home / self.cwd).mkdir(parents=True, exist_ok=True)
        if self.worktree_of:
            make_worktree(home / self.worktree_of, home / self.cwd)
        for name, text in self.files.items():
            slugged = re.sub(r"^MEM(?::(\S+?))?/", lambda found: _memory(home / (found[1] or "app")), name)
            _make(home / slugged, json.dumps(text) if isinstance(text, dict) else text)
        for name, value in self.variables:
            monkeypatch.setenv(name, value.replace("$HOME", str(home)))
        monkeypatch.chdir(home / self.cwd)


def _memory(project):
    return f".claude/projects/{slug_of(project)}/memory/"


def _make(path, text):
    if text.startswith("->"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(Path.home() / text[2:])
    else:
        text = re.sub(r"\{([A-Z]\w*)\}", r"ZQ\1QZ", text).replace("$HOME", str(Path.home()))
        write(path, text.encode("utf-8", "surrogateescape"))


def skill(name, word, more=""):
    return f"---\nname: {name}\ndescription: Does {{{word}}}\n{more}---\n{{BODY}}\n"


def gemini_settings(**context):
    return {"security": {"auth": {"selectedType": "gemini-api-key"}}, "context": context}


CODEX_MEMORIES_ON = "[features]\nmemories = true\n"
_CLAUDE_CODE = {
    "order, imports, rules and skills": ListedLayout(
        "claude-code",
        {
            ".claude/CLAUDE.md": "{USER} @~/n/mine.md",
            "n/mine.md": "{MINE}",
            ".claude/rules/shared": "->team",
            "team/a.md": "{TEAM}",
            "app/CLAUDE.md": "---\nk: {MATTER}\n---\n{MAIN} @d.md @package.json @x.mdc "
            "**@bold.md** (@no.md)\n\n"
            "<!-- {NOTE} @no.md --> {AFTER} @i.md @~/n/out.md `@no.md` @1.md",
            "app/d.md": "{D}",
            "app/package.json": "{JSON}",
            "app/x.mdc": "{MDC}",
            "app/bold.md": "{BOLD}",
            "app/no.md": "{NO}",
            "app/i.md": "{EXCLUDED}",
            "n/out.md": "{OUT}",
            **{f"app/{hop}.md": f"{{H{hop}}} @{hop + 1}.md" for hop in range(1, 6)},
            "app/.claude/settings.json": {"claudeMdExcludes": ["**/i.md", "CLAUDE.md"]},
            "app/.claude/rules/shared": "->app/docs",
            "app/docs/a.md": '---\npaths: "**"\n---\n{RULE}',
            "app/.claude/rules/a.MD": "{UPPER}",
            "app/.claude/rules/c.md": "---\npaths: src/*.c\n---\n{HELD}",
            "app/CLAUDE.local.md": "{LOCAL}",
            "app/AGENTS.md": "{AGENTS}",
            "app/GEMINI.md": "{GEMINI}",
            "app/.claude/agent-memory/rev/MEMORY.md": "{SUB}",
            "app/.claude/memory/MEMORY.md": "{UNLINKED}",
            "MEM/MEMORY.md": "<!-- {HIDDEN} --> {INDEX}\n" + "- x\n" * 199 + "- {QUOTED}\n- {LOST}\n",
            "app/.claude/agents/rev.md": skill("rev", "SUBAGENT"),
            "app/.claude/skills/a/SKILL.md": skill("a", "SKILL", "when_to_use: For {WHEN}\n"),
            "app/.claude/skills/b/SKILL.md": skill("b", "OFF", "disable-model-invocation: true\n"),
            ".claude/commands/c.md": skill("c", "COMMAND"),
        },
        "USER MINE TEAM MAIN AFTER D JSON BOLD H1 H2 H3 H4 RULE "
        "LOCAL INDEX QUOTED SUBAGENT SKILL WHEN COMMAND",
    ),
    "AGENTS.md stands in, and a missing index is rebuilt": ListedLayout(
        "claude-code",
        {
            "app/CLAUDE.md": "<!-- {EMPTY} -->\n",
            "app/AGENTS.md": "{A}\n\n<!-- {B} -->\n\n@x.md",
            "app/x.md": "{C}",
            "app/AGENTS.override.md": "{OVERRIDE}",
            "app/.claude/AGENTS.md": "{DOT}",
            "MEM/t.md": skill("t", "NOTE"),
        },
        "A C DOT NOTE",
    ),
    "what counts as an import or a comment": ListedLayout(
        "claude-code",
        {
            "app/CLAUDE.md": "_@a.md_ [@b.md](x) x[@no.md] a*@no.md x|@no.md <!-- @no.md -->\n\n"
            "<div>\n@no.md\n</div>\n\n- a <!-- @c.md -->\n\nSee @d.md, @no.txt. @e.md.",
            "app/no.txt": "{TXT}",
            "app/a.md": "{A}",
            "app/b.md": "{B}",
            "app/c.md": "{C}",
            "app/no.md": "{NO}",
            "app/d.md": "\ufeff<!-- {MARKED} -->\n",
            "app/e.md": "---\n{MATTER}\n---\n{E}",
        },
        "A B C MARKED E",
    ),
    "links, approved imports and a moved memory": ListedLayout(
        "claude-code",
        {
            "app/CLAUDE.md": "->n/a.md",
            "n/a.md": "{LINKED} @~/n/b.md",
            "n/b.md": "{APPROVED}",
            ".claude.json": {"projects": {"$HOME/app": {"hasClaudeMdExternalIncludesApproved": True}}},
            "app/.claude/settings.local.json": {"autoMemoryDirectory": "~/mem"},
            "MEM/MEMORY.md": "{USUAL}",
            "mem/MEMORY.md": "ZQMO\u200bV\U000e0041EDQZ",
        },
        "LINKED APPROVED MOVED",
    ),
    "a subfolder loses the root's settings and imports": ListedLayout(
        "claude-code",
        {
            "app/CLAUDE.md": "{A} @x.md",
            "app/x.md": "{X}",
            "MEM/MEMORY.md": "{INDEX}",
            "app/.claude/settings.json": {"claudeMdExcludes": ["**/CLAUDE.md"]},
            ".claude/settings.json": {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}},
        },
        "A",
        "app/pkg",
    ),
    "a worktree inside the checkout": ListedLayout(
        "claude-code",
        {
            "app/CLAUDE.md": "{MAIN}",
            "app/CLAUDE.local.md": "{LOCAL}",
            "app/.claude/worktrees/b/CLAUDE.md": "{OWN}",
            "MEM/MEMORY.md": "{INDEX}",
            "app/.claude/skills/a/SKILL.md": skill("a", "SKILL"),
        },
        "LOCAL OWN INDEX SKILL",
        "app/.claude/worktrees/b",
        worktree_of="app/.git",
    ),
    "in such a worktree AGENTS.md comes before the rules": ListedLayout(
        "claude-code",
        {"app/.claude/worktrees/b/AGENTS.md": "{A}", "app/.claude/worktrees/b/.claude/rules/r.md": "{RULE}"},
        "A RULE",
        "app/.claude/worktrees/b",
        worktree_of="app/.git",
    ),
    "a worktree of a bare repository": ListedLayout(
        "claude-code",
        {
            "repo.git/HEAD": "ref: refs/heads/main\n",
            "repo.git/objects/x": "",
            "repo.git/refs/x": "",
            "MEM:repo.git/MEMORY.md": "{BARE}",
            "MEM:wt/MEMORY.md": "{WT}",
        },
        "BARE",
        "wt",
        worktree_of="repo.git",
    ),
    "another config folder, with memory off": ListedLayout(
        "claude-code",
        {
            "cfg/CLAUDE.md": "{A}",
            ".claude/CLAUDE.md": "{B}",
            "mem/MEMORY.md": "{INDEX}",
            "cfg/settings.json": {"autoMemoryEnabled": False, "autoMemoryDirectory": "~/mem"},
        },
        "A",
        variables=[("CLAUDE_CONFIG_DIR", "$HOME/cfg")],
    ),
    "skills, commands and subagents as YAML reads them": ListedLayout(
        "claude-code",
        {
            "app/.claude/skills/a/SKILL.md": "---\nname: other\ndescription: |\n  {A} <b>\n  {B}\n---\n",
            "app/.claude/skills/B/SKILL.md": "---\ndescription: {C}: {D}\n---\n",
            "app/.claude/skills/c/SKILL.md": "---\ndescription: {BROKEN}\nstray\n---\n# {FIRST}\n{BODY}",
            "app/.claude/skills/d/SKILL.md": f"---\ndescription: {{LONG}} {'word ' * 310}{{CUT}}\n---\n",
            "app/.claude/skills/e/f/SKILL.md": skill("f", "NESTED"),
            "app/.claude/commands/g/SKILL.md": skill("g", "FOLDER"),
            "app/.claude/commands/g/h.md": skill("h", "BESIDE"),
            "app/.claude/agents/r.md": skill("r", "SUBAGENT", "tools: Read, Grep\n"),
        },
        "SUBAGENT A B C D FIRST LONG FOLDER",
    ),
    "all switched off": ListedLayout(
        "claude-code",
        {
            "app/CLAUDE.md": "{A}",
            "MEM/MEMORY.md": "{B}",
            ".claude/skills/a/SKILL.md": skill("a", "SKILL"),
        },
        "SKILL",
        variables=[("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1")],
    ),
}
_CODEX = {
    "order, a long summary, fallbacks and the budget": ListedLayout(
        "codex",
        {
            ".codex/config.toml": CODEX_MEMORIES_ON + '[projects."$HOME/app"]\ntrust_level = "trusted"\n',
            "app/.codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]\n'
            "project_doc_max_bytes = 70\n",
            ".codex/memories_v2/memory_summary.md": f"v1\n- {{HEAD}}\n\n{'x' * 6000} "
            f"{{MID}} {'y' * 6000}\n\n- {{TAIL}}\n",
            ".codex/AGENTS.override.md": " \n",
            ".codex/AGENTS.md": "{GLOBAL}",
            "AGENTS.md": "{ABOVE}",
            "app/AGENTS.md": "{ROOT} \udce9 <!-- {NOTE} --> @x.md",
            "app/x.md": "{X}",
            "app/a/AGENTS.override.md": "",
            "app/a/AGENTS.md": "{HIDDEN}",
            "app/a/b/TEAM.md": "{TEAM} " + "z" * 40 + " {CUT}",
            "app/a/b/c/AGENTS.md": "{DEEP}",
        },
        "HEAD TAIL GLOBAL ROOT NOTE TEAM",
        "app/a/b/c",
    ),
    "the chosen version, in a project that is not trusted": ListedLayout(
        "codex",
        {
            ".codex/config.toml": CODEX_MEMORIES_ON
            + '[memories]\nversion = "v2"\n[projects."$HOME/app"]\ntrust_level = "untrusted"\n',
            ".codex/memories/memory_summary.md": "v1\n{ONE}",
            ".codex/memories_v2/memory_summary.md": "v1\n{TWO}",
            "app/AGENTS.md": "{PROJECT}",
        },
        "TWO",
    ),
    "skills with their descriptions": ListedLayout(
        "codex",
        {
            ".codex/config.toml": "[features]\nomit_skill_descriptions = false\n"
            '[[skills.config]]\nname = "off"\nenabled = false\n',
            ".codex/skills/a/SKILL.md": skill("a", "USERS"),
            "app/.codex/skills/z/SKILL.md": "---\ndescription: >\n  {NO}\n  {NAME}\n---\n",
            "app/.agents/skills/g/b/SKILL.md": skill("b", "NESTED"),
            "app/.agents/skills/c/SKILL.md": f"---\ndescription: {{LONG}} {'word ' * 205}{{CUT}}\n---\n",
            "app/.agents/skills/.d/SKILL.md": skill("d", "HIDDEN"),
            "app/.agents/skills/e/SKILL.md": "\ufeff" + skill("e", "MARKED"),
            "app/.agents/skills/f/SKILL.md": skill("f", "NAMED"),
            "app/.agents/skills/f/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
            "app/.agents/skills/off/SKILL.md": skill("off", "OFF"),
        },
        "NESTED LONG NO NAME USERS",
    ),
    "skills by name alone, and only a global file": ListedLayout(
        "codex",
        {"app/.agents/skills/a/SKILL.md": skill("{NAME}", "OMITTED"), ".codex/AGENTS.md": "{GLOBAL}"},
        "NAME GLOBAL",
    ),
    "memories are off unless switched on": ListedLayout(
        "codex",
        {
            ".codex/memories/memory_summary.md": "v1\n{ONE}",
            "app/AGENTS.md": "{A}",
            "app/AGENTS.override.md": "{B}",
        },
        "B",
    ),
}
_GEMINI = {
    "names, imports, private memory and extensions": ListedLayout(
        "gemini",
        {
            ".gemini/settings.json": gemini_settings(fileName="AGENTS.md"),
            "app/.gemini/settings.json": gemini_settings(fileName="TEAM.md"),
            ".gemini/TEAM.md": "{TEAM}",
            ".gemini/GEMINI.md": "{GLOBAL} @../a.md @~/a.md",
            "a.md": "{OUT}",
            ".gemini/projects.json": {"projects": {"$HOME/app": "app"}},
            ".gemini/tmp/app/.project_root": "$HOME/app",
            ".gemini/tmp/app/memory/MEMORY.md": "@n.md",
            ".gemini/tmp/app/memory/n.md": "{PRIVATE}",
            ".gemini/extensions/e/gemini-extension.json": {"name": "e", "version": "1.0.0"},
            ".gemini/extensions/e/GEMINI.md": "{EXTENSION}",
            "GEMINI.md": "{ABOVE}",
            "app/AGENTS.md": "{AGENTS}",
            "app/GEMINI.md": "{A} See @no.md. <!-- @c.md --> `@no.md` @a.json {Z}",
            "app/no.md": "{NO}",
            "app/c.md": "{COMMENTED}",
            "app/a.json": "{JSON}",
            "app/TEAM.md": "x" * 35_000 + " {WHOLE}",
            ".agents/skills/a/SKILL.md": skill("a", "SKILL"),
        },
        "SKILL TEAM GLOBAL PRIVATE EXTENSION A COMMENTED JSON Z WHOLE",
    ),
    "another home, from a subfolder that sorts first": ListedLayout(
        "gemini",
        {
            "alt/.gemini/settings.json": gemini_settings(),
            "alt/.gemini/GEMINI.md": "{ALT}",
            ".gemini/GEMINI.md": "{USUAL}",
            "alt/.gemini/projects.json": {"projects": {"$HOME/app": "app"}},
            "alt/.gemini/tmp/app/memory/MEMORY.md": "{P}",
            "app/GEMINI.md": "{ROOT}",
            "app/Api/GEMINI.md": "{SUB}",
        },
        "ALT SUB ROOT",
        "app/Api",
        [("GEMINI_CLI_HOME", "$HOME/alt")],
    ),
    "outside a repository": ListedLayout(
        "gemini", {"p/GEMINI.md": "{A}", "p/s/GEMINI.md": "{B}"}, "B", "p/s"
    ),
}
_OPENCODE = {
    "one name, nearest first, and the list in the settings": ListedLayout(
        "opencode",
        {
            ".config/opencode/AGENTS.md": "{GLOBAL}",
            ".claude/CLAUDE.md": "{CLAUDES}",
            "AGENTS.md": "{ABOVE}",
            "app/AGENTS.md": "x" * 35_000 + " {ROOT}",
            "app/AGENTS.override.md": "{OVERRIDE}",
            "app/a/CLAUDE.md": "{HIDDEN}",
            "app/a/b/AGENTS.md": "{NEAR}",
            "app/opencode.jsonc": '{"instructions": ["docs/*.md", "AGENTS.md"]} // ours',
            "app/docs/a.md": "{LISTED}",
            ".claude/skills/a/SKILL.md": skill("a", "SKILL"),
        },
        "GLOBAL NEAR ROOT LISTED SKILL",
        "app/a/b",
    ),
    "Claude Code's files as they are, outside a repository": ListedLayout(
        "opencode",
        {
            ".claude/CLAUDE.md": "{GLOBAL}",
            "CLAUDE.md": "{HOME}",
            "p/CLAUDE.md": "<!-- {NOTE} -->\n\n@x.md",
            "p/x.md": "{X}",
            "p/CLAUDE.local.md": "{LOCAL}",
        },
        "GLOBAL NOTE HOME",
        "p",
    ),
}
LISTED = {
    f"{layout.agent}: {name}": layout
    for layouts in (_CLAUDE_CODE, _CODEX, _GEMINI, _OPENCODE)
    for name, layout in layouts.items()
}
