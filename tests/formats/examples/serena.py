"""Serena's memories of one project, and its global ones."""

NOTES = {
    "core": "# Apiary\n\nTracks hives for three yards. Feeding is in `mem:hives/feeding`.\n",
    "conventions": "Weights are whole grams.\n\nYard codes have two letters.\n",
    "hives/feeding": "Syrup is two parts sugar in autumn.",
    "suggested_commands": "- Run `make comb` before a push.\n- `make smoke` starts the simulator.\n",
    "tech stack v1.2": "The scales report over LoRa every hour.\n",
    "with_front_matter": "---\ndescription: Queens\nx: KEEPME\n---\nQueens are marked by year.\n",
}


def write(folder, notes):
    for name, text in notes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.md").write_bytes(text.encode())
    return folder


EXAMPLES = {
    "project": lambda home, project: write(project / ".serena/memories", NOTES),
    "global": lambda home, project: write(home / ".serena/memories/global", NOTES),
}
MALFORMED = {"not-utf8": ("core.md", b"caf\xe9\n"), "nul": ("hives/feeding.md", b"one\n\0\0")}
