"""For tests in which no other program is writing, so that there is nothing to wait for."""

import os

import pytest

from memtui.ledger import writer
from memtui.stores import reader


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(reader, "PATIENCE", 0.0)
    monkeypatch.setattr(writer, "RECHECK_SECONDS", 0.0)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
