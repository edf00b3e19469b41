"""Hermes' two files. They have no room for anything but entries."""

NOTES = [
    "Project bakehouse plans batches in quarter hours.",
    "The label printer listens on port 9100.",
    "Closing steps:\n1. count the trays\n2. print the report",
    "Food law § 12 wants allergens in bold.",
    "Crème brûlée 🥐 keeps its accents on labels.",
]
PROFILE = [
    "Wants weights in grams.",
    "Is away on Friday afternoons.",
    "Reads diffs before summaries.",
    "Writes in Helix.",
    "Speaks Spanish with the suppliers.",
]


def write(path, texts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n§\n".join(texts), encoding="utf-8")
    return path


def build_notes(home, project):
    return write(home / ".hermes" / "memories" / "MEMORY.md", NOTES)


def build_profile(home, project):
    return write(home / ".hermes" / "memories" / "USER.md", PROFILE)


EXAMPLES = {"notes": build_notes, "user": build_profile}
MALFORMED = {
    "not UTF-8": ("", "Crème\n§\nbrûlée".encode("latin-1")),
    "NUL bytes": ("", "Trays\n§\n\0\0\0".encode()),
}
