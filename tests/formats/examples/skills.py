"""A project's skills for Claude Code, and Hermes' own, which are in categories."""

from tests.formats.examples.copilot import write

TEXTS = {
    "bind": "Sew the sections, then glue the spine.",
    "emboss": "# Embossing\n\n1. Heat the die.\n2. Press for four seconds.",
    "fold": "Fold with the grain.",
    "gild": "Size the edge before the leaf goes on.",
    "trim": "Run `scripts/trim.sh` on the block.",
}


def skill(name, text="Do it with care.", keys=""):
    return f"---\nname: {name}\ndescription: How to {name} a book.\n{keys}---\n\n{text}\n"


def skills(folder, category=""):
    files = {f"{category}{name}/SKILL.md": skill(name, text, "x: KEEPME\n") for name, text in TEXTS.items()}
    return write(folder, {**files, f"{category}trim/scripts/trim.sh": "#!/bin/sh\necho KEEPME\n"})


EXAMPLES = {
    "claude": lambda home, project: skills(project / ".claude/skills"),
    "hermes": lambda home, project: skills(home / ".hermes/skills", "craft/"),
}
MALFORMED = {"claude": ("bind/SKILL.md", b"caf\xe9\n"), "hermes": ("craft/fold/SKILL.md", b"one\n\0\0")}
