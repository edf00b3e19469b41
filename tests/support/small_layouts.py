"""One small layout for each way in which a preview has been wrong. `listed_layouts` explains the notation."""

from tests.support.listed_layouts import CODEX_MEMORIES_ON, ListedLayout, gemini_settings, skill

_INDEX, _OWN, _SHARED = "MEM/MEMORY.md", "app/CLAUDE.md", "app/AGENTS.md"
_COMMENT_AND_IMPORT = {_SHARED: "{A}\n\n<!-- {B} -->\n\n@x.md", "app/x.md": "{C}"}
_MOVED = {_INDEX: "{A}", "mem/MEMORY.md": "{B}"}
_NO_MEMORY = ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
_CLAUDE_CODE = {
    "the index comes last": ({".claude/CLAUDE.md": "{A}", _OWN: "{B}", _INDEX: "{C}"}, "A B C"),
    "an import follows its importer": (
        {_OWN: "{A} @d.md", "app/d.md": "{B}", "app/CLAUDE.local.md": "{C}"}, "A B C"),
    "other agents' files": (
        {_OWN: "{A}", _SHARED: "{B}", "app/GEMINI.md": "{C}", "app/.claude/agent-memory/r/MEMORY.md": "{D}"},
        "A"),
    "AGENTS.md by its own rules": (_COMMENT_AND_IMPORT, "A C"),
    "AGENTS.md as an import": ({**_COMMENT_AND_IMPORT, _OWN: "@AGENTS.md"}, "A C"),
    "no override": ({_SHARED: "{A}", "app/AGENTS.override.md": "{B}", "app/.claude/AGENTS.md": "{C}"}, "A C"),
    "no index": ({"MEM/t.md": skill("t", "A")}, "A"),
    "text after a comment": ({_INDEX: "<!-- {A} --> {B}"}, "B"),
    "invisible characters": ({_INDEX: "ZQ\u200bA\U000e0041QZ"}, "A"),
    "the warning quotes a line": ({_INDEX: "- x\n" * 200 + "- {A}\n"}, "A"),
    "a committed memory folder": ({"app/.claude/memory/MEMORY.md": "{A}"}, ""),
    "a bare repository": (
        {"r.git/HEAD": "ref: refs/heads/main\n", "r.git/objects/x": "", "r.git/refs/x": "",
         "MEM:r.git/MEMORY.md": "{A}", "MEM:wt/MEMORY.md": "{B}"}, "A", "wt", (), "r.git"),
    "a worktree inside": (
        {_OWN: "{A}", "app/.claude/worktrees/b/CLAUDE.md": "{B}"},
        "B", "app/.claude/worktrees/b", (), "app/.git"),
    "JSON is imported": ({_OWN: "@package.json", "app/package.json": "{A}"}, "A"),
    "mdc is not": ({_OWN: "@x.mdc", "app/x.mdc": "{A}"}, ""),
    "an import in bold": ({_OWN: "**@x.md**", "app/x.md": "{A}"}, "A"),
    "an approved import": (
        {_OWN: "@~/n/a.md", "n/a.md": "{A}",
         ".claude.json": {"projects": {"$HOME/app": {"hasClaudeMdExternalIncludesApproved": True}}}}, "A"),
    "a linked CLAUDE.md": ({_OWN: "->n/a.md", "n/a.md": "{A}"}, "A"),
    "the project's linked rules": ({"app/.claude/rules/shared": "->app/docs", "app/docs/a.md": "{A}"}, "A"),
    "the user's linked rules": ({".claude/rules/shared": "->team", "team/a.md": "{A}"}, "A"),
    "a rule in upper case": ({"app/.claude/rules/a.MD": "{A}"}, ""),
    "an excluded import": (
        {_OWN: "{A} @i.md", "app/i.md": "{B}", ".claude/settings.json": {"claudeMdExcludes": ["**/i.md"]}},
        "A"),
    "the root's excludes": (
        {_OWN: "{A}", "app/.claude/settings.json": {"claudeMdExcludes": ["**/CLAUDE.md"]}}, "A", "app/pkg"),
    "a skill": ({"app/.claude/skills/a/SKILL.md": skill("a", "A")}, "A"),
    "memory off by a variable": ({_INDEX: "{A}"}, "", "app", [_NO_MEMORY]),
    "memory off under env": ({_INDEX: "{A}", ".claude/settings.json": {"env": dict([_NO_MEMORY])}}, ""),
    "all files off": ({_INDEX: "{A}", _OWN: "{B}"}, "", "app", [("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1")]),
    "memory off by a setting": ({_INDEX: "{A}", ".claude/settings.json": {"autoMemoryEnabled": False}}, ""),
    "memory moved by the user": ({**_MOVED, ".claude/settings.json": {"autoMemoryDirectory": "~/mem"}}, "B"),
    "memory moved by the project": (
        {**_MOVED, "app/.claude/settings.local.json": {"autoMemoryDirectory": "~/mem"}}, "B"),
    "another folder": (
        {"cfg/CLAUDE.md": "{A}", ".claude/CLAUDE.md": "{B}"},
        "A", "app", [("CLAUDE_CONFIG_DIR", "$HOME/cfg")]),
}  # fmt: skip

_CONFIG, _V1, _V2 = ".codex/config.toml", *(f".codex/memories{v}/memory_summary.md" for v in ("", "_v2"))
_ON, _TRUST = {_CONFIG: CODEX_MEMORIES_ON}, '[projects."$HOME/app"]\ntrust_level = "{}"\n'
_LONG = {_SHARED: "{A}\n\n" + "x" * 35_000 + "\n\n{B}"}
_CODEX = {
    "a new user's summary": ({**_ON, _V2: "v1\n\n{A}"}, "A"),
    "memories off": ({_V1: "v1\n\n{A}"}, ""),
    "memories not used": (
        {_CONFIG: CODEX_MEMORIES_ON + "[memories]\nuse_memories = false", _V1: "v1\n\n{A}"}, ""),
    "the chosen version": (
        {_CONFIG: CODEX_MEMORIES_ON + '[memories]\nversion = "v2"', _V1: "v1\n\n{A}", _V2: "v1\n\n{B}"}, "B"),
    "a long summary": ({**_ON, _V2: "v1\n\n{A} " + "x" * 10_000 + " {B} " + "x" * 10_000 + " {C}"}, "A C"),
    "the summary is first": ({**_ON, _V2: "v1\n\n{A}", ".codex/AGENTS.md": "{B}", _SHARED: "{C}"}, "A B C"),
    "an untrusted project": ({_CONFIG: _TRUST.format("untrusted"), _SHARED: "{A}"}, ""),
    "the project's fallback": (
        {_CONFIG: _TRUST.format("trusted"), "app/TEAM.md": "{A}",
         "app/.codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]'}, "A"),
    "an empty override": ({_SHARED: "{A}", "app/AGENTS.override.md": ""}, ""),
    "a Latin-1 byte": ({_SHARED: "{A} \udce9 {B}"}, "A B"),
    "a long file is cut": (_LONG, "A"),
}  # fmt: skip

_NAMES_AGENTS = {".gemini/settings.json": gemini_settings(fileName="AGENTS.md")}
_PRIVATE = {
    ".gemini/projects.json": {"projects": {"$HOME/app": "app"}},
    ".gemini/tmp/app/.project_root": "$HOME/app",
    ".gemini/tmp/app/memory/MEMORY.md": "{A} @n.md",
    ".gemini/tmp/app/memory/n.md": "{B}",
}
_GEMINI = {
    "GEMINI.md always stays": ({**_NAMES_AGENTS, "app/GEMINI.md": "{A}"}, "A"),
    "the project names a global file": (
        {"app/.gemini/settings.json": gemini_settings(fileName="TEAM.md"), ".gemini/TEAM.md": "{A}"}, "A"),
    "nothing above the project": ({"GEMINI.md": "{A}"}, ""),
    "no repository": ({"p/GEMINI.md": "{A}"}, "", "p/s"),
    "a full stop breaks an import": ({"app/GEMINI.md": "See @a.md.", "app/a.md": "{A}"}, ""),
    "an import in a comment": ({"app/GEMINI.md": "<!-- @a.md -->", "app/a.md": "{A}"}, "A"),
    "JSON is imported": ({"app/GEMINI.md": "@a.json", "app/a.json": "{A}"}, "A"),
    "no import from outside": ({".gemini/GEMINI.md": "@../a.md @~/b.md", "a.md": "{A}", "b.md": "{B}"}, ""),
    "private memory imports": (_PRIVATE, "A B"),
    "a subfolder has none": (_PRIVATE, "", "app/api"),
    "an extension": (
        {".gemini/extensions/e/gemini-extension.json": {"name": "e", "version": "1.0.0"},
         ".gemini/extensions/e/GEMINI.md": "{A}"}, "A"),
    "another home": (
        {"alt/.gemini/settings.json": gemini_settings(), "alt/.gemini/GEMINI.md": "{A}",
         ".gemini/GEMINI.md": "{B}"}, "A", "app", [("GEMINI_CLI_HOME", "$HOME/alt")]),
    "a long file is whole": ({**_NAMES_AGENTS, **_LONG}, "A B"),
}  # fmt: skip

_OPENCODE = {
    "the global file": ({".config/opencode/AGENTS.md": "{A}"}, "A"),
    "listed files": ({"app/opencode.json": {"instructions": ["docs/*.md"]}, "app/docs/a.md": "{A}"}, "A"),
    "the user's last list counts": (
        {
            ".config/opencode/config.json": {"instructions": ["a.md"]},
            "app/a.md": "{A}",
            ".config/opencode/opencode.json": {"instructions": ["b.md"]},
            "app/b.md": "{B}",
        },
        "B",
    ),
    "no repository": ({"AGENTS.md": "{A}"}, "A", "p"),
    "no override": ({_SHARED: "{A}", "app/AGENTS.override.md": "{B}"}, "A"),
    "comments stay": ({_OWN: "{A}\n\n<!-- {B} -->"}, "A B"),
    "no imports": ({_OWN: "{A} @x.md", "app/x.md": "{B}"}, "A"),
    "a long file is whole": (_LONG, "A B"),
}

SMALL = {
    f"{agent}: {name}": ListedLayout(agent, *fields)
    for agent, layouts in {
        "claude-code": _CLAUDE_CODE, "codex": _CODEX, "gemini": _GEMINI, "opencode": _OPENCODE
    }.items()
    for name, fields in layouts.items()
}  # fmt: skip

_SUBAGENT = {"app/.claude/agents/rev.md": skill("rev", "X", "memory: project\n").replace("{BODY}", "Review.")}
_MEMORY = ".claude/agent-memory/rev/MEMORY.md"
OF_A_SUBAGENT = {
    "front matter and comments stay": ListedLayout(
        "claude-code", {**_SUBAGENT, f"app/{_MEMORY}": "---\nk: {A}\n---\n<!-- {B} -->\n\n{C}"}, "A B C"
    ),
    "and count towards the limit": ListedLayout(
        "claude-code",
        {**_SUBAGENT, f"app/{_MEMORY}": "<!-- {A}\n" + "x\n" * 197 + "-->\n- {B}\n- y\n- {C}\n"},
        "A B",
    ),
    "it is under the working folder": ListedLayout(
        "claude-code", {**_SUBAGENT, f"app/{_MEMORY}": "{A}", f"app/pkg/{_MEMORY}": "{B}"}, "B", "app/pkg"
    ),
}
"""What the subagent `rev` gets of its own memory."""
