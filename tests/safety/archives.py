"""The archives in releases/: homes that a released memtui wrote."""

import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from zlib import crc32

RELEASES = Path(__file__).parent / "releases"
KEPT_HOME = "/home/ines"
"""Stands for the home folder in an archive."""


def unpack(archive, home):
    """Extract the files into `home`, and point the ledger and the unsaved edits at it."""
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.isfile():
                (home / member.name).parent.mkdir(parents=True, exist_ok=True)
                (home / member.name).write_bytes(opened.extractfile(member).read())
                os.utime(home / member.name, (member.mtime, member.mtime))
    relocate(home / ".memtui" / "ledger.sqlite", KEPT_HOME, str(home))
    for edit in home.glob(".memtui/unsaved/*.json"):
        edit.write_text(edit.read_text().replace(KEPT_HOME, str(home)))


def relocate(ledger, old, new):
    """Change a ledger's store paths. It makes its own checksums, so that a change to memtui's is noticed."""

    def moved_record(stored, about):
        text = stored[8:].replace(old, new)
        return f"{crc32((about + text).encode()):08x}{text}"

    with closing(sqlite3.connect(ledger, isolation_level=None)) as connection:
        connection.create_function("moved", 1, lambda text: text.replace(old, new))
        connection.create_function("moved_record", 2, moved_record)
        connection.executescript("""
            UPDATE marks SET store = moved(store), key = moved(key),
                detail = moved_record(detail, kind || moved(key) || value);
            UPDATE journal SET record = moved_record(record, '');
            UPDATE journal_stores SET store = moved(store);
            VACUUM;
        """)
