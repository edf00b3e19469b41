"""A Claude Code memory folder of page-long notes, about an invented ferry company's booking system."""

import re

DEPLOYS = """\
## Releases
Tag on main, then wait for the image to build.
Roll out to one harbour first, and watch the queue for ten minutes.

## Rollback
Never:
- edit a released migration
- restart both ticket printers at once

The previous image stays in the registry for thirty days.
"""
TIDES = """\
Sailing times are stored in UTC and shown in the harbour's own zone.
The tide table is fetched at dawn, and a sailing is cancelled when the water is under two metres.
Crews are told by text message, and passengers by mail, at least one hour before boarding.
"""
FARES = """\
Fares are kept in pence, as whole numbers, and are rounded only on the printed ticket.
A bicycle travels free, but a trailer counts as half a car on every route.
Refunds above fifty pounds need the harbour master's approval.
"""


class Notes:
    def __init__(self, home, project):
        self.folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
        self.folder.mkdir(parents=True)
        self.index = self.folder / "MEMORY.md"
        self.index.write_text("# Memory\n\n")

    def write(self, name, description, body):
        (self.folder / name).write_text(
            f"---\nname: {name[:-3]}\ndescription: {description}\ntype: project\n---\n\n{body}"
        )
        self.index.write_text(f"{self.index.read_text()}- [{name[:-3]}]({name}) — {description}\n")
        return self.folder / name

    def remove(self, name):
        (self.folder / name).unlink()
        lines = self.index.read_text().splitlines(True)
        self.index.write_text("".join(line for line in lines if f"({name})" not in line))

    def replace(self, name, old, new):
        path = self.folder / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}


def ferry_notes(home, project):
    notes = Notes(home, project)
    notes.write("deploys.md", "How releases go out", DEPLOYS)
    notes.write("tides.md", "Tides and sailing times", TIDES)
    notes.write("fares.md", "Fares and refunds", FARES)
    return notes
