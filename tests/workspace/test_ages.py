"""Every entry has an age, and says where it is from."""

import os
import time
from contextlib import chdir
from datetime import datetime

import pytest

from memtui.core import Core
from memtui.model import DAY
from memtui.workspace.scope import Scope
from tests.formats.examples import agent_memory
from tests.support.commands import done, entry_with
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.projects import RULES, commit, memory_of, note, remember, repository, write
from tests.workspace.test_moves import forget_folder_ids

LAST_YEAR, LAST_MONTH = "2021-03-04T05:06:07+00:00", "2022-02-02T00:00:00+00:00"


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def age(words):
    found = entry_with(words)["age"]
    return found["time"], found["source"]


def touch(path, when):
    os.utime(path, (seconds(when), seconds(when)))


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop", {}))
    return home / "shop"


def test_git_dates_each_rule_and_each_note_and_the_file_dates_the_rest(shop):
    notes = {
        f".claude/memory/{name}.md": note(name, f"All about {name}.") for name in ("tills", "vans", "stock")
    }
    commit(write(shop, {"CLAUDE.md": RULES, ".claude/memory/MEMORY.md": "", **notes}), f"--date={LAST_YEAR}")
    later = {"CLAUDE.md": f"{RULES}- Tag on main.\n", ".claude/memory/vans.md": note("vans", "Vans are red.")}
    commit(write(shop, later), f"--date={LAST_MONTH}")
    write(shop, {"CLAUDE.md": f"- Be brief.\n{RULES}- Tag on main.\n"})
    write(shop, {".claude/memory/stock.md": note("stock", "Stock is low.")})
    assert age("pnpm") == age("about tills") == (LAST_YEAR, "git")
    assert age("Tag on") == age("are red") == (LAST_MONTH, "git")
    assert age("Be brief")[1] == age("is low")[1] == "file"


def test_the_owners_date_comes_first(shop):
    agent_memory.write_store(shop / ".agent_memory" / "store.json", 2)
    commit(shop)
    assert {entry["age"]["source"] for entry in done("report")["entries"]} == {"owner"}


def test_a_note_has_its_own_path_and_its_files_date(shop):
    touch(remember(shop, tills="The tills close at six.") / "tills.md", LAST_YEAR)
    entry = entry_with("tills close")
    assert entry["path"] == str(memory_of(shop) / "tills.md")
    assert entry["age"]["days"] == pytest.approx((time.time() - seconds(LAST_YEAR)) / DAY, abs=0.1)


def test_last_nights_line_is_told_from_last_years_also_after_a_rename(home, shop, monkeypatch):
    touch(write(shop, {"CLAUDE.md": RULES}) / "CLAUDE.md", LAST_YEAR)
    with monkeypatch.context() as then:
        then.setattr("memtui.workspace.ages.time", type("Clock", (), {"time": lambda: seconds(LAST_MONTH)}))
        done("report")
    write(shop, {"CLAUDE.md": f"{RULES}- Tag on main.\n"})
    with chdir(shop.rename(home / "store")):
        assert (entry_with("pnpm")["first_seen"], age("pnpm")) == (LAST_MONTH, (LAST_YEAR, "file"))
        assert seconds(entry_with("Tag on")["first_seen"]) == pytest.approx(time.time(), abs=60)


def test_an_approval_by_0_1_0_counts_as_a_sighting(shop, monkeypatch):
    write(shop, {"CLAUDE.md": RULES})
    with monkeypatch.context() as then:
        then.setattr("memtui.ledger.journal.time", type("Clock", (), {"time": lambda: seconds(LAST_YEAR)}))
        done("approve", "--all")
    forget_folder_ids()
    assert (entry_with("pnpm")["first_seen"], age("pnpm")) == (LAST_YEAR, (LAST_YEAR, "first seen"))


def test_opening_starts_no_process_and_writes_nothing(shop, monkeypatch):
    commit(write(shop, {"CLAUDE.md": RULES}))
    monkeypatch.setattr("subprocess.Popen", None)
    with Core(Scope(widens=True), gradual=True) as core:
        assert len(core.queues().inbox) == 3
        assert list(core.workspace.ledger.every_mark()) == []
