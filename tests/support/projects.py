"""Projects with real git repositories, and the memory that Claude Code keeps for them."""

import subprocess
from pathlib import Path

from memtui.formats.claude_code.slugs import slug_of
from tests.support.commands import done

RULES = "- Use pnpm for installs.\n- Never push to main.\n- Prices are in pence.\n"


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    result = subprocess.run(["git", *identity, *map(str, words)], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def commit(folder, *flags):
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=Work", *flags)


def repository(folder, files=None):
    """By default it has a committed CLAUDE.md."""
    folder.mkdir(parents=True)
    git(folder, "init", "--initial-branch=main")
    commit(write(folder, {"CLAUDE.md": RULES} if files is None else files))
    return folder


def memory_of(project):
    return Path.home() / ".claude" / "projects" / slug_of(project) / "memory"


def note(name, text):
    return f"---\nname: {name}\ndescription: About {name}\ntype: project\n---\n\n{text}\n"


def remember(project, **notes):
    """Saves a note for each keyword as Claude Code would, and returns the memory folder."""
    folder = write(memory_of(project), {f"{name}.md": note(name, text) for name, text in notes.items()})
    with (folder / "MEMORY.md").open("a") as index:
        index.writelines(f"- [{name}]({name}.md) — about {name}\n" for name in notes)
    return folder


def states(*flags):
    """Each entry's state in the report, by its text."""
    return {entry["text"]: entry["state"] for entry in done("report", *flags)["entries"]}
