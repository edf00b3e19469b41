"""A bakery rota's memory: today's layout, a subagent's folder, and the older single file."""

from memtui.formats.claude_code.slugs import slug_of

INDEX = """\
# Rota memory

- [Night shifts](night-shifts.md) — nobody works two in a row
- [Plain wording](user_wording.md) - no jargon in messages
- [Oven bookings](ovens.md) — the deck oven is booked in half hours
- [Payroll export](reference/payroll.md) — where the monthly file goes
- Flour deliveries arrive at the side door.
- Holiday requests close on the 20th.
"""

TOPICS = {
    "night-shifts.md": """\
---
name: night-shifts
description: "Rule: rest between night shifts"
metadata:
  node_type: memory
  type: project
  originSessionId: 11111111-2222-4333-8444-555555555555
  modified: 2026-08-01T04:30:00.000Z
  colour: KEEPME
---

A baker who worked last night is never put on tonight.

**Why:** the union agreement says so.
""",
    "user_wording.md": """\
---
name: Plain wording
description: Style: short and plain (see note #4)
type: user
---
Messages to staff avoid jargon. Grüße are welcome.
""",
    "ovens.md": "The deck oven is booked in half hours.\n",
    "reference/payroll.md": """\
---
name: payroll-export
description: Where the payroll file goes
type: reference
---

Hours are exported to the accountant's share each month.
""",
}

SINGLE_FILE = """\
# Rota memory

## Shifts
- The early shift starts at four.
- Apprentices are always paired with a baker.
  - Except on Sundays.
- Swaps need both people's consent.

## Code
- Dates are stored without a time zone.

The solver gives up after thirty seconds.
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def folder_of(home, project):
    return home / ".claude" / "projects" / slug_of(project) / "memory"


def topics(home, project):
    return write(folder_of(home, project), {"MEMORY.md": INDEX, **TOPICS})


def subagent(home, project):
    return write(project / ".claude" / "agent-memory" / "planner", {"MEMORY.md": INDEX, **TOPICS})


def single_file(home, project):
    return write(folder_of(home, project), {"MEMORY.md": SINGLE_FILE})


EXAMPLES = {"topics": topics, "subagent": subagent, "single-file": single_file}
MALFORMED = dict.fromkeys(EXAMPLES, ("MEMORY.md", b"- [Night shifts](night-shifts.md) \xff\x00\n"))
