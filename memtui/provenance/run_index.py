"""`runs.sqlite`, beside the ledger: what the transcripts told, kept for after they are deleted."""

from __future__ import annotations

import json
import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from memtui.agents.transcripts.events import Run, Source
from memtui.disk.database import transaction
from memtui.ledger.ledger import restored, storable
from memtui.provenance.write import HASH_BYTES, Background, Write

FILE_NAME = "runs.sqlite"
_WAIT_SECONDS = 20
_SCHEMA = """
CREATE TABLE IF NOT EXISTS transcripts (
    path TEXT PRIMARY KEY, state, read_to, seal, run, awaited) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS writes (
    number INTEGER PRIMARY KEY, path TEXT, call TEXT, time REAL, stamp, run, tool, added, removed,
    replaces_all, is_certain, transcript, "end", is_copy, background, UNIQUE (path, call, time));
CREATE INDEX IF NOT EXISTS unexplained ON writes (transcript) WHERE background IS NULL;
CREATE TABLE IF NOT EXISTS texts (hash BLOB PRIMARY KEY, path TEXT, lines BLOB);
CREATE TABLE IF NOT EXISTS told (hash BLOB, run TEXT, time REAL, PRIMARY KEY (hash, run)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS reads (path TEXT, run TEXT, time REAL, PRIMARY KEY (path, run)) WITHOUT ROWID;
"""


class Bookmark(NamedTuple):
    """How far a transcript has been read."""

    state: str
    """The file's inode, size and time of change."""
    read_to: int
    seal: bytes
    run: Run
    awaited: Sequence[int]
    """Where the lines start that hold calls with no result yet."""


class ToldText(NamedTuple):
    """One wording of a file, and when each run was last given it."""

    path: str
    lines: bytes
    """The hashes of its lines and links, joined."""
    runs: dict[str, float]


class Sighting(NamedTuple):
    """A run read a file, or was told a text."""

    what: str | bytes
    """The file's path, or the text's hash."""
    run: str
    time: float


@dataclass
class News:
    """What the unread parts of some transcripts hold."""

    writes: list[Write] = field(default_factory=list)
    copies: set[Write] = field(default_factory=set)
    """Those of `writes` that a fork copied from its parent."""
    backgrounds: dict[Write, Background] = field(default_factory=dict)
    texts: dict[bytes, ToldText] = field(default_factory=dict)
    told: list[Sighting] = field(default_factory=list)
    reads: list[Sighting] = field(default_factory=list)
    bookmarks: dict[str, Bookmark] = field(default_factory=dict)


class RunIndex:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, or one that cannot be written, nothing is kept."""
        self.path = folder and folder / FILE_NAME
        self._mutex = threading.RLock()
        try:
            self._db = _connect(self.path)
        except (OSError, sqlite3.OperationalError):
            self._db = _connect(None)
        except sqlite3.DatabaseError:
            self.start_again()

    def start_again(self) -> None:
        """Replace a damaged file with an empty one."""
        with self._mutex:
            if self.path:
                with suppress(OSError):
                    self.path.unlink()
            try:
                self._db = _connect(self.path)
            except (OSError, sqlite3.Error):
                self._db = _connect(None)

    def close(self) -> None:
        """A scan that is still running goes on with an empty index that is not kept."""
        with self._mutex:
            self._db.close()
            self._db = _connect(None)

    def _rows(self, query: str, *values: Any) -> list[Any]:
        with self._mutex:
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._mutex, transaction(self._db):
            yield self._db

    def version(self) -> tuple[int, int]:
        """Return a value that differs once anyone has written."""
        return self._rows("PRAGMA data_version")[0][0], self._db.total_changes

    def states(self) -> dict[str, str]:
        """Return the size, time and inode that each transcript had when it was last read."""
        return {restored(path): state for path, state in self._rows("SELECT path, state FROM transcripts")}

    def bookmark(self, transcript: str) -> Bookmark | None:
        query = "SELECT state, read_to, seal, run, awaited FROM transcripts WHERE path = ?"
        for state, read_to, seal, run, awaited in self._rows(query, storable(transcript)):
            return Bookmark(state, read_to, seal, Run(*json.loads(run)), json.loads(awaited))
        return None

    def forget_transcripts(self, transcripts: Collection[str]) -> None:
        """Drop the bookmarks of deleted transcripts. What they told stays."""
        if transcripts:
            with self._writing() as db:
                db.executemany("DELETE FROM transcripts WHERE path = ?", [[storable(t)] for t in transcripts])

    def add(self, news: News) -> None:
        with self._writing() as db:
            db.executemany(
                "INSERT INTO writes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                'ON CONFLICT DO UPDATE SET transcript = excluded.transcript, "end" = excluded."end", '
                "is_copy = 0 WHERE NOT excluded.is_copy AND run = excluded.run",
                [_write_row(write, news) for write in news.writes],
            )
            db.executemany(
                "INSERT OR IGNORE INTO texts VALUES (?, ?, ?)",
                [(key, storable(text.path), text.lines) for key, text in news.texts.items()],
            )
            for table, sightings in (("told", news.told), ("reads", news.reads)):
                db.executemany(
                    f"INSERT INTO {table} VALUES (?, ?, ?) "
                    "ON CONFLICT DO UPDATE SET time = max(time, excluded.time)",
                    [
                        (storable(what) if isinstance(what, str) else what, storable(run), time)
                        for what, run, time in sightings
                    ],
                )
            db.executemany(
                "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (
                        storable(path),
                        at.state,
                        at.read_to,
                        at.seal,
                        json.dumps(at.run),
                        json.dumps(at.awaited),
                    )
                    for path, at in news.bookmarks.items()
                ],
            )

    def set_backgrounds(self, backgrounds: Mapping[Write, Background]) -> None:
        with self._writing() as db:
            db.executemany(
                "UPDATE writes SET background = ? WHERE number = ? AND background IS NULL",
                [(_packed(background), write.number) for write, background in backgrounds.items()],
            )

    def writes(self, is_wanted: Callable[[str], bool], unexplained: bool = False) -> list[Write]:
        """Return the writes to the wanted files, oldest first."""
        only = "background IS NULL" if unexplained else "1"
        paths = [path for (path,) in self._rows(f"SELECT DISTINCT path FROM writes WHERE {only}")]
        return [
            _write_of(row)
            for path in paths
            if is_wanted(restored(path))
            for row in self._rows(
                f"SELECT * FROM writes WHERE path = ? AND {only} ORDER BY time, number", path
            )
        ]

    def told_texts(self, is_wanted: Callable[[str], bool]) -> Iterator[ToldText]:
        for key, path in self._rows("SELECT hash, path FROM texts"):
            if is_wanted(restored(path)):
                runs = self._rows("SELECT run, time FROM told WHERE hash = ?", key)
                for (lines,) in self._rows("SELECT lines FROM texts WHERE hash = ?", key):
                    yield ToldText(restored(path), lines, {restored(run): time for run, time in runs})

    def reads(self) -> list[Sighting]:
        rows = self._rows("SELECT * FROM reads")
        return [Sighting(restored(path), restored(run), time) for path, run, time in rows]

    def erase(self, replaced: Callable[[str], str], lines: set[bytes], with_prompts: bool) -> None:
        """Replace secrets in all that is kept, and drop these lines' hashes, and if asked their prompts."""

        def without(joined: bytes) -> bytes:
            return b"".join(each for each in _split(joined) if each not in lines)

        def cleaned(source: Source) -> Source:
            return Source(source.kind, replaced(source.what))

        with self._writing() as db:
            rows = {_write_of(row): row for row in db.execute("SELECT * FROM writes").fetchall()}
            prompts = {
                each.background.prompt for each in rows if with_prompts and not lines.isdisjoint(each.added)
            }
            for write, row in rows.items():
                old = write.background
                new = Background(
                    replaced(old.prompt) if old.prompt and old.prompt not in prompts else None,
                    [cleaned(source) for source in old.read_before],
                    {line: cleaned(source) for line, source in old.outside.items() if line not in lines},
                    old.repeated.difference(lines),
                )
                db.execute(
                    "UPDATE OR REPLACE writes SET path = ?, added = ?, removed = ?, background = ? "
                    "WHERE number = ?",
                    (
                        storable(replaced(write.path)),
                        without(b"".join(write.added)),
                        without(b"".join(write.removed)),
                        row[-1] and _packed(new),
                        write.number,
                    ),
                )
            for key, joined in db.execute("SELECT hash, lines FROM texts").fetchall():
                if any(line in joined for line in lines):
                    db.execute("UPDATE texts SET lines = ? WHERE hash = ?", (without(joined), key))
            for (path,) in db.execute("SELECT DISTINCT path FROM reads").fetchall():
                if replaced(restored(path)) != restored(path):
                    db.execute("DELETE FROM reads WHERE path = ?", (path,))
        self._rows("VACUUM")


def _connect(path: Path | None) -> sqlite3.Connection:
    if path and not path.exists():
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    db = sqlite3.connect(
        path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        db.executescript(f"PRAGMA secure_delete = ON; BEGIN; {_SCHEMA} COMMIT;")
    except sqlite3.Error:
        db.close()
        raise
    return db


def _split(joined: bytes) -> list[bytes]:
    return [joined[at : at + HASH_BYTES] for at in range(0, len(joined), HASH_BYTES)]


def _packed(background: Background) -> str:
    return json.dumps(
        {
            "prompt": background.prompt,
            "read_before": background.read_before,
            "outside": {line.hex(): source for line, source in background.outside.items()},
            "repeated": b"".join(sorted(background.repeated)).hex(),
        }
    )


def _write_row(write: Write, news: News) -> tuple[object, ...]:
    return (
        storable(write.path),
        storable(write.call),
        write.time,
        storable(write.stamp),
        json.dumps(write.run),
        storable(write.tool),
        b"".join(write.added),
        b"".join(write.removed),
        write.replaces_all,
        write.is_certain,
        storable(write.transcript),
        write.end,
        write in news.copies,
        _packed(news.backgrounds[write]) if write in news.backgrounds else None,
    )


def _write_of(row: Sequence[Any]) -> Write:
    number, path, call, time, stamp, run, tool, added, removed, whole, certain, transcript, end, _, packed = (
        row
    )
    write = Write(
        number,
        restored(path),
        Run(*json.loads(run)),
        restored(call),
        restored(tool),
        restored(stamp),
        time,
        _split(added),
        _split(removed),
        bool(whole),
        bool(certain),
        restored(transcript),
        end,
    )
    if not packed:
        return write
    kept = json.loads(packed)
    background = Background(
        kept["prompt"],
        [Source(*source) for source in kept["read_before"]],
        {bytes.fromhex(line): Source(*source) for line, source in kept["outside"].items()},
        frozenset(_split(bytes.fromhex(kept["repeated"]))),
    )
    return replace(write, background=background)
