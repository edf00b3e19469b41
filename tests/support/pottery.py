"""A pottery's agent-memory store and a desk on it, for tests of recall."""

import json
import time
from datetime import UTC, datetime

from memtui.core import Core
from memtui.workspace.scope import Scope
from tests.formats.examples.agent_memory import DAY, write_store
from tests.support.tokenizer import install_table

NOTES = [
    ("The big kiln fires stoneware to cone six overnight.", "fact", 40),
    ("Glaze orders close on Fridays at noon.", "decision", 30),
    ("Cracked pots are photographed before they are recycled.", "fact", 20),
    ("The kiln controller shows ERR_TC_OPEN when its thermocouple is loose.", "state", 60),
    ("The small kiln is out of service until its door is mended.", "state", 0),
    ("Class bookings are refunded up to two days ahead.", "decision", 10),
    ("Done: the spring timetable.\nNext: price the wheel course.", "handoff", 1),
]


def write_notes(folder, notes=NOTES, version=2, change=None):
    """Each note is (text, type, age in days). Its id is mem_0001 and so on."""
    now = time.time()
    memories = [(text, kind, now - age * DAY) for text, kind, age in notes]
    return write_store(folder / ".agent_memory/store.json", version, memories, change)


def rewrite(path, number, **values):
    """As an agent would, behind memtui's back."""
    payload = json.loads(path.read_text())
    payload["entries"][number - 1].update(values)
    path.write_text(json.dumps(payload))


def use_real_tokenizer(monkeypatch, home):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(install_table(home / "tiktoken")))


def scanned_core(*paths):
    core = Core(Scope(tuple(map(str, paths))))
    core.wait_for_tools()
    core.scan()
    return core


def in_days(days):
    return datetime.fromtimestamp(time.time() + days * DAY, UTC).isoformat()


def ids(answer):
    """Of the JSON of `recall` or `boot`."""
    return [hit["id"] for hit in answer["hits"]]


def reasons(answer):
    return {row["id"]: row["why"] for row in answer["left_out"]}
