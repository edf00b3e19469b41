"""For tests in which no other program is writing, so that there is nothing to wait for."""

import os
import sqlite3
from contextlib import suppress

import pytest

from memtui.ledger import writer
from memtui.ledger.ledger import LEDGER_FILE
from memtui.stores import reader


def _connect(path, *arguments, connect=sqlite3.connect, **options):
    """Syncing guards against a power cut. A killed process leaves the same files without it."""
    connection = connect(path, *arguments, **options)
    if str(path).endswith(LEDGER_FILE):
        with suppress(sqlite3.Error, UnicodeDecodeError):  # Some tests damage the ledger.
            connection.execute("PRAGMA synchronous = OFF")
    return connection


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(reader, "PATIENCE", 0.0)
    monkeypatch.setattr(writer, "RECHECK_SECONDS", 0.0)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(sqlite3, "connect", _connect)
