import json

RULES = """\
# Orchard

Orchard schedules fruit deliveries for three depots.

## Build
- Run `make fruit` before every push.
  - It needs GNU make 4.
- Crates are cached under `.cache/crates`.

<!-- KEEPME: ask Ines before changing the depot list -->

## Conventions
- Weights are whole grams, never floats.
- Depot codes have three capital letters.

```sh
# KEEPME
make depot-check
```
"""
LOG = """\
# Decision log

[2026-03-02 09:30:00] - Pears go to the north depot.
[2026-03-04 14:05:00] - Crates are hired, not bought.
The supplier collects them on Fridays.
[2026-03-09 08:00:00] - The cold store is kept at two degrees.

<!-- KEEPME -->

## Open questions

* Who drives on holidays?
[2026-03-10 11:15:00] - Ines asks the agency.
"""


def at(name, text=RULES):
    def build(home, project):
        path = home / name[2:] if name.startswith("~/") else project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return build


def private_memory(home, project):
    at("~/.gemini/projects.json", json.dumps({"projects": {str(project): "orchard"}}))(home, project)
    return at("~/.gemini/tmp/orchard/memory/MEMORY.md")(home, project)


EXAMPLES = {
    "gemini-private": private_memory,
    "opencode": at("~/.config/opencode/AGENTS.md"),
    "roo": at("memory-bank/decisionLog.md", LOG),
    "claude": at("CLAUDE.md"),
    "agents": at("AGENTS.md"),
    "gemini": at("~/.gemini/GEMINI.md", RULES.replace("Conventions", "Gemini Added Memories")),
    "cursor": at(
        ".cursor/rules/orchard.mdc", f"---\nglobs: **/*.rs\nalwaysApply: true\nx: KEEPME\n---\n{RULES}"
    ),
    "kiro": at(".kiro/steering/orchard.md", f"---\ninclusion: always\nx: KEEPME\n---\n{RULES}"),
    "windsurf": at(".windsurf/rules/orchard.md", f"---\ntrigger: always_on\nx: KEEPME\n---\n{RULES}"),
}
MALFORMED = {"not-utf8": ("", b"- caf\xe9\n"), "nul": ("", b"- one\n\0\0\0")}
