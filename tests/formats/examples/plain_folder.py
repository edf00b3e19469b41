"""A folder of Markdown that belongs to no agent that memtui knows."""

FILES = {
    "glazes.md": "# Glazes\n\n- Celadon needs a reducing fire.\n- Tenmoku runs, so wax the foot.\n",
    "kilns/gas.md": "# Gas kiln\n\n- Light the pilots first.\n- Cone ten is slow.\n\n<!-- KEEPME -->\n",
    "notes.md": "- Clay is delivered on Mondays.\n",
}


def notes(home, project):
    for name, text in FILES.items():
        (project / "lore" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "lore" / name).write_text(text)
    return project / "lore"


EXAMPLES = {"notes": notes}
MALFORMED = {"not-utf8": ("glazes.md", b"- caf\xe9\n"), "nul": ("kilns/gas.md", b"- one\n\0\0")}
