"""A graph of the MCP memory server, named in the project's own MCP settings."""

import json


def entity(name, kind, *observations, **more):
    return {"type": "entity", "name": name, "entityType": kind, "observations": list(observations), **more}


def relation(start, kind, end):
    return {"type": "relation", "from": start, "to": end, "relationType": kind}


def line(record):
    return json.dumps(record, ensure_ascii=False, separators=(",", ":"))


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(line, records)), encoding="utf-8")
    return path


GRAPH = [
    entity(
        "bakehouse",
        "project",
        "Batches are planned in quarter hours",
        "The label printer listens on port 9100",
        "Closing steps:\n1. count the trays\n2. print the report",
        colour="KEEPME",
    ),
    entity("Inés", "person", "Reviews every price change", "Wants weights in grams", "Is away on Fridays"),
    entity("flour-feed", "service", "Delivers a CSV file on Mondays"),
    entity("oven-2", "machine"),
    relation("Inés", "maintains", "bakehouse"),
    relation("bakehouse", "reads", "flour-feed"),
    relation("bakehouse", "controls", "oven-2"),
    {"type": "comment", "text": "KEEPME"},
]


def build(home, project):
    path = write(project / ".memory" / "memory.jsonl", GRAPH)
    server = {"command": "npx", "args": ["@modelcontextprotocol/server-memory"]}
    settings = {"mcpServers": {"memory": {**server, "env": {"MEMORY_FILE_PATH": str(path)}}}}
    (project / ".mcp.json").write_text(json.dumps(settings))
    return path


MARKER = {"type": "_aim", "source": "mcp-knowledge-graph"}
SAVED = "2026-02-03T10:00:00.000Z"


def as_forks_write(record):
    """The record with the habits of several forks: snake_case, dates, and observations that are objects."""
    names = {"entityType": "entity_type", "relationType": "relation_type"}
    record = {names.get(key, key): value for key, value in record.items()} | {
        "createdAt": SAVED,
        "v": "KEEPME",
    }
    if "observations" in record:
        record["observations"] = [{"content": text, "timestamp": SAVED} for text in record["observations"]]
    return record


def build_fork(home, project):
    return write(project / ".aim" / "memory.jsonl", [MARKER, *map(as_forks_write, GRAPH)])


EXAMPLES = {"graph": build, "fork": build_fork}
MALFORMED = {
    "joined records": ("", (line(GRAPH[2]) + line(GRAPH[3])).encode()),
    "cut short": ("", (line(GRAPH[2]) + "\n" + line(GRAPH[0])[:90]).encode()),
    "not UTF-8": ("", line(GRAPH[1]).encode("latin-1")),
}
