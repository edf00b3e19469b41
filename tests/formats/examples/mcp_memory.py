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


EXAMPLES = {"graph": build}
MALFORMED = {
    "joined records": ("", (line(GRAPH[2]) + line(GRAPH[3])).encode()),
    "cut short": ("", (line(GRAPH[2]) + "\n" + line(GRAPH[0])[:90]).encode()),
    "not UTF-8": ("", line(GRAPH[1]).encode("latin-1")),
}
