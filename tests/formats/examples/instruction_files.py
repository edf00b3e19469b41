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


def at(name, text=RULES):
    def build(home, project):
        path = home / name[2:] if name.startswith("~/") else project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return build


EXAMPLES = {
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
