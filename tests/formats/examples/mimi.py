"""A seed library's memory, in both of mimi's layouts."""

import json

COMPONENTS = {
    "catalogue": ("Varieties are keyed by their Latin name.", "Common names are only aliases."),
    "loans": ("A member may borrow six packets a season.", ""),
    "print/labels": ("Labels are 62 mm wide and use the Größe font.", ""),
    "reminders": ("Reminder letters go out on the first Monday.", ""),
}

MEMORY = """\
## catalogue [2026-05-04]
**summary:** Varieties are keyed by their Latin name.
**files:** seeds/catalogue.py
**tags:** data
Common names are only aliases.

## loans [2026-05-04]
**summary:** A member may borrow six packets a season.

## print/labels [2026-05-05]
**summary:** Labels are 62 mm wide and use the Größe font.
**change:** seeds/labels.py — widened the margin — barcodes were clipped

## reminders [2026-05-06]
**summary:** Reminder letters go out on the first Monday.

## loans [2026-05-07]
**summary:** Overdue packets are written off after one year.
"""

RULES = "# Rules\n\n- Run the linter before saying that a task is done.\n- Ask before dropping a table.\n"


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))


def json_layout(home, project):
    root, index = project / ".mimi" / "memory", []
    dates = {"created_at": "2026-05-02", "updated_at": "2026-05-03"}

    def save(name, record):
        write_json(root / name, record)
        row = {"id": record["id"], "type": record["type"], "file": name}
        index.append(row | {"tags": record["tags"], "summary": record["summary"]})

    for name, (summary, detail) in COMPONENTS.items():
        record = {"id": f"{name}-component", "type": "component", **dates, "related_files": []}
        record |= {"tags": [name[:4]], "summary": summary, "detail": detail, "decisions": [], "changes": []}
        save(f"components/{name}.json", record)
    decision = {"id": "sqlite", "type": "decision", **dates, "tags": []}
    save("decisions/sqlite.json", decision | {"summary": "One SQLite file holds everything.", "detail": ""})
    index[0]["colour"] = "KEEPME"
    write_json(root / "index.json", index)

    change = {"file": "seeds/labels.py", "what": "widened the margin", "why": "barcodes were clipped"}
    sessions = {
        "0c11aa42": ("2026-05-02", "", ["Germination rates import twice"], [], ["catalogue", "loans"]),
        "9d20be17": (
            "2026-05-04",
            "Reworked printing.",
            ["Printer jams"],
            [change],
            ["print/labels", "loans"],
        ),
    }
    for name, (day, summary, issues, changes, refs) in sessions.items():
        meta = {"id": name, "started": "2026-05-02", "last_active": day}
        meta |= {"focus_files": ["seeds/labels.py", "Makefile"] if changes else [], "summary": summary}
        meta |= {"open_issues": issues, "recent_changes": changes, "editor": "KEEPME"}
        write_json(root / "sessions" / name / "meta.json", meta)
        write_json(root / "sessions" / name / "refs.json", [f"{ref}-component" for ref in refs])
    return root


def markdown_layout(home, project):
    root = project / ".mimi"
    root.mkdir(parents=True, exist_ok=True)
    (root / "MEMORY.md").write_text(MEMORY)
    (root / "RULES.md").write_text(RULES)
    return root


EXAMPLES = {"json": json_layout, "markdown": markdown_layout}
MALFORMED = {
    "json": ("index.json", b'[\n  {"id": "loans-component", "summ'),
    "markdown": ("MEMORY.md", b"## loans [2026-05-04]\n\xff\xfe\x00"),
}
