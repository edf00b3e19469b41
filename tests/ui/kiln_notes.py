"""A Claude Code memory folder before and after a night: edits deep in long notes, a new note and a merge."""

import re

from memtui.actions.approve import Approve
from memtui.core import Core
from memtui.workspace.scope import Scope


def note(name, description, body):
    return f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n\n{body}\n"


def index(*names):
    return "# Memory\n\n" + "".join(f"- [{name}]({name}.md) — about the {name}\n" for name in names)


def firing(peak, hold, last):
    steps = "".join(f"- Segment {n} climbs at {40 + n} degrees an hour.\n" for n in range(1, 41))
    long_line = " ".join(f"Shelf {n} takes the ware of week {n}." for n in range(60))
    body = (
        f"# Firing\n\nSee [the glazes](glazes.md) and [[clay]].\n\n## Ramps\n{steps}\n"
        f"## Peak\nFire the stoneware to {peak} and let it cool overnight.\n\n"
        f"## Loading\n{long_line} The top shelf is held for {hold} in every load.\n\n## Cooling\n{steps}"
        f"{last}"
    )
    return note("firing", "How the big kiln is fired", body)


MIXING = "Sieve every glaze twice through an eighty mesh screen before it goes into the bucket."
THICKNESS = "Dip a test tile and scratch it, since the coat should be as thick as a fingernail."
CELADON = "The celadon runs badly above the shoulder, so wipe the foot ring wider than usual."
LOST = "Tenmoku needs a day of rest after mixing."
BEFORE = {
    "MEMORY.md": index("firing", "glazes", "dipping", "celadon", "clay"),
    "firing.md": firing("cone nine", "students", ""),
    "glazes.md": note("glazes", "Mixing glazes", f"# Glazes\n\n{MIXING}"),
    "dipping.md": note("dipping", "Dipping pots", f"{THICKNESS}\n\n{LOST}"),
    "celadon.md": note("celadon", "The celadon", CELADON),
    "clay.md": note(
        "clay", "Which clay we buy", "We buy the buff stoneware. <!-- ask Ines --> Wedge it &#x202e;well."
    ),
}
AFTER = {
    "MEMORY.md": index("firing", "glazes", "clay", "orders"),
    "firing.md": firing("cone ten", "commissions", "- Open the lid below ninety degrees."),
    "glazes.md": note("glazes", "Mixing glazes", f"# Glazes\n\n{MIXING}\n\n{THICKNESS}\n\n{CELADON}"),
    "clay.md": BEFORE["clay.md"],
    "orders.md": note(
        "orders", "Standing orders", "".join(f"- Cafe {n} takes {n * 3} cups.\n" for n in range(70))
    ),
}


def write_memory(home, project, files):
    folder = home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if path.name not in files:
            path.unlink()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def approve_everything():
    with Core(Scope(offline=True)) as core:
        core.run(Approve(core.queues().entries))
