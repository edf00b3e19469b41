"""OpenChamber's global store, and one project's."""

import json
from base64 import urlsafe_b64encode

GLOBAL = [
    ("Editor", "Writes in Helix and wants no editor settings committed.", "fact"),
    ("Review style", "Asks for one finding per comment, worst first.", "preference"),
    ("Dotfiles", "Shell set-up lives in the bootstrap repository.", "reference"),
    ("Units", "Weights are given in grams, never in ounces.", "preference"),
    ("Working hours", "Away on Friday afternoons.\nUrgent things go to the pager.", "fact"),
]
PROJECT = [
    ("Oven schedule", "Batches are planned in quarter hours from 04:00.", "fact"),
    ("Recipe scaling", "Percentages are relative to the weight of flour.", "fact"),
    ("Supplier feed", "Prices arrive as CSV every Monday at the import endpoint.", "reference"),
    ("Crème brûlée 🥐", "Product names keep their accents on labels.", "preference"),
    ("Allergens", "A label prints allergens in bold.\nSesame counts since spring.", "fact"),
]


def record(number, title, body, kind="fact", **more):
    moment = 1_780_000_000_000 + number * 3_600_000
    dates = {"createdAt": moment, "updatedAt": moment}
    return {"id": f"0000-{number:04}", "title": title, "body": body, "type": kind, **dates, **more}


def write(path, records, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    document = {"version": 1, "entries": records, **more}
    path.write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding="utf-8")
    return path


def global_file(home):
    return home / ".config" / "openchamber" / "memory.json"


def project_file(home, project):
    name = "path_" + urlsafe_b64encode(str(project).encode()).decode().rstrip("=")
    return global_file(home).parent / "projects" / name / "memory.json"


def _write_rows(path, rows, first):
    records = [record(number, *row) for number, row in enumerate(rows, first)]
    records[1] |= {"sessionId": "ses_0a1b2c", "colour": "KEEPME"}
    return write(path, records[::-1], comment="KEEPME")


def build_global(home, project):
    return _write_rows(global_file(home), GLOBAL, 1)


def build_project(home, project):
    return _write_rows(project_file(home, project), PROJECT, 11)


EXAMPLES = {"global": build_global, "project": build_project}
MALFORMED = {
    "cut short": ("", b'{"version": 1, "entries": [{"id": "a", "title": "Oven'),
    "not an object": ("", b"[1, 2]"),
    "entries not a list": ("", b'{"version": 1, "entries": {"a": 1}}'),
    "not a JSON number": ("", b'{"version": NaN, "entries": []}'),
}
