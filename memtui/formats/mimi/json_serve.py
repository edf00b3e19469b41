"""What the JSON layout gives the agent: one session's context, or the results of its search tool."""

from __future__ import annotations

import os
import re
from contextlib import closing
from pathlib import Path
from typing import Any

from memtui.formats.mimi.json_parse import JsonFolder, listed, meta_file, refs_file, row_id, words
from memtui.model import Entry
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools

_HEADINGS = {"open_issues": "Open issues:", "recent_changes": "Recent changes:"}


def serve(memory: JsonFolder, project: Path | None, request: Request, tools: Tools) -> Served:
    query = request.query.strip()
    if query in memory.sessions:
        return _context(memory, project, query, f"as session {query} is told", tools)
    if query and not request.boot:
        return _search(memory, request, tools)
    if (session := memory.latest_session()) is None:
        left_out = [LeftOut(entry, "in no session") for entry in memory.entries]
        return Served(left_out=left_out, remark="a new session starts with no memory")
    remark = f"as the most recently active session, {session}, is told; a new one starts with no memory"
    return _context(memory, project, session, remark, tools)


def _as_owner_reads(memory: JsonFolder, name: str) -> Any:
    document = memory.documents.get(name)
    return document.value if document and document.source.is_plain_utf8 else None


def _context(memory: JsonFolder, project: Path | None, session: str, remark: str, tools: Tools) -> Served:
    meta = _as_owner_reads(memory, meta_file(session)) or {}
    lines = ["## Session memory", f"Session: {words(meta.get('id')) or session}"]
    if not meta.get("summary"):
        lines.append("Summary: ")
    told: list[tuple[Entry, str]] = []
    headings = dict(_HEADINGS)
    for entry in memory.by_session[session] if meta else ():
        if heading := headings.pop(entry.place.kind, None):
            lines.append(heading)
        lines.append(_line(entry))
        told.append((entry, lines[-1]))
    refs = _as_owner_reads(memory, refs_file(session)) or []
    if refs:
        lines.append("Known components:")
    rows = {row_id(row): position for position, row in enumerate(memory.rows)}
    for ref in map(words, refs):
        if ref in rows:
            lines.append(f"  - [{ref}] {words(memory.rows[rows[ref]].get('summary'))}")
            told.append((memory.by_row[rows[ref]], lines[-1]))
    given = dict(told)
    text = "\n".join(lines)
    return Served(
        hits=[Hit(entry, line, tools.count(line)) for entry, line in given.items()],
        left_out=[LeftOut(entry, "not in this session") for entry in memory.entries if entry not in given],
        text=text,
        tokens=tools.count(text),
        inexact=_doubt(list(given), project),
        remark=remark,
    )


def _line(entry: Entry) -> str:
    kind, fields = entry.place.kind, dict(entry.fields)
    if kind == "recent_changes":
        return f"  - {fields.get('file', '')}: {entry.text} ({fields.get('why', '')})"
    return {"summary": "Summary: ", "focus_files": "Focus files: "}.get(kind, "  - ") + entry.text


def _doubt(entries: list[Entry], project: Path | None) -> str | None:
    def exists(name: str) -> bool:
        if project is None or os.path.isabs(name) or ".." in name.split("/"):
            return False
        return os.path.lexists(project / name)

    for entry in entries:
        if any(note.kind == "odd" for note in entry.advice):
            return f"{entry.id} is odd, and mimi may read it otherwise"
        files = dict(entry.fields).get("files")
        if files and not any(map(exists, files.split(", "))):
            return f"mimi's last JSON release hides {entry.id}, as none of its files is there"
    return None


def _search(memory: JsonFolder, request: Request, tools: Tools) -> Served:
    import sqlite3

    searched = [e for e in memory.entries if e.place.kind == "record" and e.where.count("/") == 1]
    searched = [entry for entry in searched if request.type in (None, entry.type)]
    terms = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", request.query)[:64])
    found = []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE memory USING fts5(content)")
        for number, entry in enumerate(searched):
            content = f"{entry.text} {listed(memory.value(entry.where).get('tags'))}"
            row = (number, content.encode(errors="replace").decode())
            database.execute("INSERT INTO memory(rowid, content) VALUES (?, ?)", row)
        if terms:
            ranking = "SELECT rowid, -rank FROM memory WHERE memory MATCH ? ORDER BY rank LIMIT ?"
            found = database.execute(ranking, (terms, 5 if request.k is None else request.k)).fetchall()
    hits = [Hit(searched[i], searched[i].text, tools.count(searched[i].text), score) for i, score in found]
    return Served(
        hits=hits,
        text="\n".join(hit.text for hit in hits),
        tokens=sum(hit.tokens for hit in hits),
        inexact="only mimi's last JSON release has this search, and it ranks transcripts too",
        remark="the search tool; type a session's id for what that session is told",
    )
