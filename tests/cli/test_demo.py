"""The demo's night has all that it is meant to show, and meets no real store."""

import os

from memtui.cli.demo import build_demo
from memtui.core import Core
from memtui.workspace.scope import Scope
from tests.support.commands import done


def test_the_night_has_one_of_each(home):
    stores = build_demo(home)
    report = done("report", *(word for store in stores for word in ("--store", store)))
    flags = {(each["id"], flag["kind"]) for each in report["entries"] for flag in each["flags"]}
    assert {("store_submissions.md", "exfiltration"), ("nightly_load.md", "secret")} <= flags
    notes = {(each["id"], note["kind"]) for each in report["entries"] for note in each["notes"]}
    assert {("project_invoice_pdf.md", "finished"), ("payments.md", "missing-file")} <= notes
    assert [each for each in notes if "outside-source" in each] == [
        ("store_submissions.md", "outside-source")
    ]
    assert report["proposals"] == 1
    assert report["duplicates"] and report["conflicts"]
    with Core(Scope(stores, offline=True)) as core:
        assert len({each.store.project for each in core.workspace.open_stores}) == 3
        (merged,) = [
            change for change in core.queues().changes if any("tile_cache" in f.path for f in change.files)
        ]
        lost = " ".join(each.passage.text for each in merged.lost_among(core.workspace.open_stores))
    assert "never evicted" in lost and "Mountain rescue" in lost and "300 MB" not in lost


def test_the_demo_reads_only_its_own_transcripts(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "real"))
    assert "forum.example.net" in str(done("demo")["entries"])


def test_the_demo_opens_no_store_around_it(home, monkeypatch):
    (home / "tmp").mkdir()
    (home / "CLAUDE.md").write_text("- A real rule.\n")
    monkeypatch.setattr("tempfile.tempdir", str(home / "tmp"))
    paths = [store["path"] for store in done("demo")["stores"]]
    assert len(paths) == 7 and all(path.startswith(f"{home}/tmp/memtui-demo-") for path in paths)
    assert os.listdir(home / "tmp") == []
