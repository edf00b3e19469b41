"""Seeded random homes for all four agents, and the comparison of a real request with `boot --for`.

Every text carries marker words, each used once. A preview is right if it has the request's, in their order.
"""

import json
import os
import random
import re
from difflib import SequenceMatcher
from pathlib import Path

from memtui.agents.start.agents import start_of
from memtui.formats.claude_code.slugs import slug_of
from memtui.stores.places import Places
from tests.support.commands import done
from tests.support.real_clients import run_client

MARKER = re.compile(r"ZQ\w+?QZ|(?:(?<=\n- )|(?<=^- )|(?<=<name>))[x.]?[abC]\d+\b")
"""A planted word, or the name of a random skill: Codex may list nothing else of one."""
_GEMINI_KEY = {"security": {"auth": {"selectedType": "gemini-api-key"}}}


def text_sent(agent, flags=()):
    """Run the real client in the working folder. Returns all that the model reads, in order."""
    (request,) = run_client(agent, "hello", flags=flags, start_only=True).requests
    fields = ("system", "systemInstruction", "instructions", "messages", "contents", "input", "tools")
    return "".join(_texts([request.get(field) for field in fields]))


def _texts(value):
    if isinstance(value, dict):
        yield from _texts([inner for key, inner in value.items() if key != "type"])
    elif isinstance(value, list):
        for inner in value:
            yield from _texts(inner)
    elif isinstance(value, str):
        yield value


def compare(agent):
    """Return memtui's answer, the client's markers, and each difference between the two."""
    answer = done("boot", "--for", agent, "--reveal")  # memtui goes first: a run changes the home.
    parts = start_of(agent, Places.around(Path.cwd()), {}).parts
    sent = text_sent(agent)
    return answer, MARKER.findall(sent), list(differences(answer["context"], parts, sent))


def differences(context, parts, sent):
    """The markers show what is missing or out of order. Each part must also be there word for word."""
    ours, theirs = MARKER.findall(context), MARKER.findall(sent)
    for change, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if change != "equal":
            yield f"memtui has {ours[a:b][:6]} where the client sent {theirs[c:d][:6]}"
    done_to = 0
    for part in parts:
        if (found := sent.find(part.text.strip(), done_to)) < 0:
            yield f"the client did not send this text of {part.path}: {part.text[:200]!r}"
        else:
            done_to = found + len(part.text.strip())


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def make_repository(folder):
    """The least that git itself takes for a repository."""
    write(folder / ".git/HEAD", "ref: refs/heads/main\n")
    for name in ("objects", "refs"):
        (folder / ".git" / name).mkdir(exist_ok=True)


def make_worktree(git_folder, folder):
    own = git_folder / "worktrees" / folder.name
    write(own / "gitdir", f"{folder}/.git\n")
    write(own / "commondir", "../..\n")
    write(own / "HEAD", "ref: refs/heads/other\n")
    write(folder / ".git", f"gitdir: {own}\n")


class RandomLayout:
    """Fills the home with all four agents' files and settings. Start them in `cwd`, with `variables`."""

    def __init__(self, seed):
        self._random, self._count, self._home = random.Random(seed), 0, Path.home()
        self.variables, self._own_folders = {}, []
        home, app = self._home, self._home / "work/app"
        self._root = top = app
        kind = self._pick("repository", "repository", "repository", "none", "worktree")
        if kind != "none":
            make_repository(app)
        if kind == "worktree":
            top = self._pick(app / ".claude/worktrees/b", home / "work/other")
            make_worktree(app / ".git", top)
        self.cwd = top / self._pick("", "", "api", "Pkg/deep")
        self.cwd.mkdir(parents=True, exist_ok=True)
        self._slug = slug_of(self.cwd if kind == "none" else app)
        chain = [folder for folder in (self.cwd, *self.cwd.parents) if folder.is_relative_to(home)]
        self._folders = list(dict.fromkeys([*chain, app, self.cwd / "below"]))
        self._instructions()
        for lay_out in (self._claude_code, self._codex, self._gemini, self._opencode, self._skills):
            lay_out()

    def _pick(self, *choices):
        return self._random.choice(choices)

    def _maybe(self, chance):
        return self._random.random() < chance

    def _some(self, chance, **settings):
        return {name: value for name, value in settings.items() if self._maybe(chance)}

    def _mark(self):
        self._count += 1
        return f"ZQ{self._count}QZ"

    def _file(self, path, chance=1.0, hops=2, opening=""):
        if not self._maybe(chance) or os.path.lexists(path):
            return
        if self._maybe(0.06):
            write(path, self._pick("", " \n", f"<!-- {self._mark()} -->\n"))
            return
        if not opening and self._maybe(0.15):
            opening = f"---\ntitle: {self._mark()}\n---\n"
        blocks = [self._block(path, hops) for _ in range(self._random.randint(1, 4))]
        if self._maybe(0.02):
            blocks.insert(1, "\n".join(f"- {self._mark()} {'long ' * 400}é" for _ in range(18)))
        text = opening + "\n\n".join(blocks) + self._pick("\n", "\n", "")
        text = text.replace("\n", "\r\n") if self._maybe(0.1) else text
        text = "\ufeff" + text if self._maybe(0.05) else text
        if self._maybe(0.06):
            target = write(self._pick(self.cwd, self._home) / f"linked/{self._count}.md", text)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(target)
        else:
            write(path, text)

    def _block(self, path, hops):
        a, b = self._mark(), self._mark()
        if not hops or self._maybe(0.65):
            return self._pick(
                f"{a} is plain.", f"- {a}\n- é {b}", f"## {a}", f"<!-- {a} -->", f"<!-- {a} --> {b}",
                f"{a} <!-- {b} -->", f"```\n<!-- {a} -->\n```", f"<!--\n{a}\n\n{b}\n-->",
                f"- {a} <!-- {b} -->",
            )  # fmt: skip
        ending = self._pick(".md", ".md", ".md", ".md", ".txt", ".json", "", ".mdc", ".MD")
        name = self._pick("", "", "./", "docs/", "../", "~/", f"{self.cwd}/") + f"i{self._count}{ending}"
        target = Path(os.path.normpath(self._home / name[2:] if name[0] == "~" else path.parent / name))
        if target.is_relative_to(self._home):
            self._file(target, 0.95, self._pick(hops, hops - 1))
        form = self._pick(
            "@{}", "@{}", "@{}", "See @{} now", "See @{}.", "**@{}**", "`@{}`", "(@{})", "- @{}", "> @{}",
            "<!-- @{} -->", "```\n@{}\n```", "~~~\n@{}\n~~~", "@{}#part", "[@{}](x)", "@{0} and @{0}",
        )  # fmt: skip
        return f"{a}\n\n{form.format(name)}\n\n{b}"

    def _instructions(self):
        claude, agents = self._pick(0, 0.15, 0.5), self._pick(0, 0.5, 0.7)
        chances = {
            "CLAUDE.md": claude, ".claude/CLAUDE.md": claude / 2, "CLAUDE.local.md": claude / 2,
            "AGENTS.md": agents, ".claude/AGENTS.md": 0.1, "AGENTS.override.md": 0.15,
            "GEMINI.md": 0.5, "TEAM.md": 0.3, "CONTEXT.md": 0.2,
        }  # fmt: skip
        for folder in self._folders:
            for name, chance in chances.items():
                self._file(folder / name, chance)

    def _claude_code(self):
        home, own = self._home, self._home / ".claude"
        if self._maybe(0.15):
            self.variables["CLAUDE_CONFIG_DIR"] = str(own := home / "cfg")
        self._own_folders.append(own)
        self._file(own / "CLAUDE.md", 0.6)
        for root in (own, *(folder / ".claude" for folder in self._folders)):
            for name in ("a.md", "sub/b.md", ".c.md", "d.MD") if self._maybe(0.4) else ():
                paths = self._pick(None, None, None, '"src/*.c"', '"**"', '["**/*"]', "[]")
                self._file(root / "rules" / name, 0.5, opening=f"---\npaths: {paths}\n---\n" * bool(paths))
        globs = [
            "**/CLAUDE.local.md",
            "**/rules/**",
            "CLAUDE.md",
            f"{self._root}/*.md",
            "**/{docs,sub}/*",
            "**/i*.md",
        ]
        for folder in (own, self._root / ".claude", self.cwd / ".claude"):
            for name in ("settings.json", "settings.local.json")[: 1 + (folder != own)]:
                settings = self._some(
                    0.07,
                    claudeMdExcludes=self._random.sample(globs, 2),
                    autoMemoryEnabled=self._maybe(0.3),
                    autoMemoryDirectory="~/mem",
                    env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": self._pick("1", "0")},
                )
                if settings:
                    write(folder / name, json.dumps(settings))
        if self._maybe(0.25):
            approved = {str(self._root): {"hasClaudeMdExternalIncludesApproved": True}}
            write((own if self.variables else home) / ".claude.json", json.dumps({"projects": approved}))
        for memory in (own / "projects" / self._slug / "memory", home / "mem"):
            for age in range(self._random.randint(0, 3)):
                note = write(
                    memory / f"n{age}.md", f"---\ndescription: {self._mark()}\n---\n{self._mark()}\n"
                )
                os.utime(note, (0, 1_700_000_000 + self._random.randrange(10**6)))
            self._file(memory / "MEMORY.md", 0.4, hops=0)
            if self._maybe(0.6) and not os.path.lexists(memory / "MEMORY.md"):
                count, width = self._pick((199, 0), (230, 0), (150, 200))
                lines = (f"- {self._mark()} {'é' * width}\n" for _ in range(count))
                write(memory / "MEMORY.md", f"{self._block(memory, 0)}\n\n{''.join(lines)}")

    def _codex(self):
        own = self._home / ".codex"
        if self._maybe(0.15):
            self._file(own / "AGENTS.md")
            self.variables["CODEX_HOME"] = str(own := self._home / "cx")
        self._own_folders.append(own)
        for name, chance in (("AGENTS.md", 0.6), ("AGENTS.override.md", 0.2)):
            self._file(own / name, chance)
        for folder in ("memories", "memories_v2"):
            if self._maybe(0.6):
                lines = (f"- {self._mark()} {'é' * 20}\n" for _ in range(self._pick(3, 3, 300)))
                write(own / folder / "memory_summary.md", "v1\n" + "".join(lines))

        def settings(chance):
            return self._some(
                chance,
                project_doc_max_bytes=self._pick(0, 60, 150, 400),
                project_doc_fallback_filenames=["TEAM.md", "CLAUDE.md"],
                **{"memories.version": self._pick("v1", "v2")},
            ) | self._some(chance * 2, **{"features.memories": True})

        users = settings(0.3) | self._some(
            0.1, project_root_markers=["TEAM.md"], **{"memories.use_memories": False}
        )
        users |= self._some(0.5, **{"features.omit_skill_descriptions": False})
        users |= self._some(0.07, **{"skills.include_instructions": False, "skills.bundled.enabled": False})
        if self._maybe(0.5):
            users[f'projects."{self._root}".trust_level'] = self._pick("trusted", "trusted", "untrusted")
        for folder, chosen in ((own, users), (self._root / ".codex", settings(0.2))):
            write(folder / "config.toml", "".join(f"{key} = {json.dumps(chosen[key])}\n" for key in chosen))

    def _gemini(self):
        own = self._home / ".gemini"
        if self._maybe(0.15):
            self.variables["GEMINI_CLI_HOME"] = str(self._home / "alt")
            self._file(own / "GEMINI.md")
            own = self._home / "alt/.gemini"
        self._own_folders.append(own)
        for folder, base in ((own, _GEMINI_KEY), (self._root / ".gemini", {})):
            context = self._some(0.35, fileName=self._pick("AGENTS.md", ["TEAM.md", "AGENTS.md"]))
            context |= self._some(0.08, memoryBoundaryMarkers=["TEAM.md"])
            write(folder / "settings.json", json.dumps({**base, "context": context}))
        for name in ("GEMINI.md", "TEAM.md", "tmp/app/memory/MEMORY.md", "tmp/app/memory/GEMINI.md"):
            self._file(own / name, 0.5)
        write(own / "projects.json", json.dumps({"projects": {str(self._root): "app"}}))
        write(own / "tmp/app/.project_root", str(self._root))
        if self._maybe(0.3):
            write(own / "extensions/e/gemini-extension.json", json.dumps({"name": "e", "version": "1.0.0"}))
            self._file(own / "extensions/e/GEMINI.md")

    def _opencode(self):
        own = self._home / ".config/opencode"
        self._file(own / "AGENTS.md", 0.4)
        moved = self._pick(*[None] * 8, "XDG_CONFIG_HOME", "OPENCODE_CONFIG_DIR")
        folders = [own, self._root, self._pick(self.cwd, self._root / ".opencode")]
        if moved:
            self.variables[moved] = str(self._home / "oc")
            folders.append(own := self._home / ("oc/opencode" if moved == "XDG_CONFIG_HOME" else "oc"))
            self._file(own / "AGENTS.md", 0.5)
        self._own_folders.append(own)
        self.variables |= self._some(0.1, OPENCODE_DISABLE_CLAUDE_CODE="1")
        self.variables |= self._some(0.05, OPENCODE_DISABLE_PROJECT_CONFIG="1")
        for path in (self._home / "team.md", *(self._root / f"guides/{name}.md" for name in "abc")):
            self._file(path, 0.8)
        for folder in folders:
            if self._maybe(0.4):
                items = self._random.sample(["guides/*.md", "~/team.md", "TEAM.md", "AGENTS.md"], 2)
                write(
                    folder / self._pick("opencode.json", "opencode.jsonc"),
                    json.dumps({"instructions": items}),
                )

    def _skills(self):
        names = (".claude", ".agents", ".gemini", ".codex", ".opencode")
        roots = [folder / name for folder in (self._home, self._root, self.cwd) for name in names]
        for root in dict.fromkeys([*roots, *self._own_folders]):
            kinds = ("skills", "commands", "agents") if root.name in (".claude", "cfg") else ("skills",)
            for kind in kinds:
                for _ in range(self._pick(0, 0, 0, 1, 2)):
                    name = f"{self._pick(*'abC')}{self._count}"
                    stem = self._pick(*[name] * 6, f"x{name}", f"group/{name}", f".{name}")
                    path = root / kind / (f"{stem}/SKILL.md" if kind == "skills" else f"{stem}.md")
                    write(path, self._skill(name))

    def _skill(self, name):
        a, b = self._mark(), self._mark()
        description = self._pick(
            a, a, f"Does {a} for <b> & é", f'"{a}: \\"{b}\\""', f"'{a} it''s'", f">\n  {a}\n  {b}",
            f"|\n  {a}\n  {b}", f"{a}\n  {b}", f"{a} when: {b}", f"{a} {'word ' * 220}{b}", "",
        )  # fmt: skip
        extra = self._pick("", "", "", f"when_to_use: {self._mark()}\n", "disable-model-invocation: true\n")
        named = f"name: {name}\n" * self._maybe(0.9)
        text = f"---\n{named}description: {description}\n{extra}---\n{self._mark()}\n"
        return text.replace("\n", "\r\n") if self._maybe(0.1) else text
