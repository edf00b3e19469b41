"""`.agents/memory` with an index. Its notes have no type."""

from tests.formats.examples.copilot import write

NOTES = {
    "ovens": ("Oven heat", "The deck oven needs an hour to warm."),
    "flour": ("Flour order", "Rye is ordered on Tuesdays.\n\n**Why:** the mill is shut on Mondays."),
    "starter": ("Starter", "The starter is fed at six."),
    "tins": ("Tins", "Large tins take 900 grams."),
    "van": ("Van", "The van leaves before dawn."),
}


def project_folder(home, project, notes=NOTES):
    index = "".join(f"- [{title}]({name}.md) — about {name}\n" for name, (title, _) in notes.items())
    files = {
        f"{name}.md": f"---\nname: {title}\ndescription: On {name}\nx: KEEPME\n---\n\n{text}\n"
        for name, (title, text) in notes.items()
    }
    return write(project / ".agents/memory", {"MEMORY.md": index, **files})


EXAMPLES = {"project": project_folder}
MALFORMED = {"not-utf8": ("MEMORY.md", b"- caf\xe9\n")}
