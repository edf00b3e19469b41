"""What an answer of the preview costs: python -m tools.benchmarks.preview"""

import os
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from memtui.core import Desk
from memtui.model import Update
from memtui.recall.answers import Ask
from memtui.workspace.scope import Choice
from tests.support.pottery import write_notes
from tools.evaluation.recall import DATA, PROJECTS, read_rows, scratch_home

ENTRIES = 10_000


def column(kind, name):
    return [row[name] for project in PROJECTS for row in read_rows(DATA / f"recall-{project}-{kind}.jsonl")]


def notes(count):
    texts, types = column("entries", "text"), ("fact", "decision", "state")
    return [(f"{texts[at % len(texts)]} (note {at})", types[at % 3], at % 30) for at in range(count)]


def large_desk(folder):
    """As after a scan. Each vector is that of the text it repeats, with noise, which saves minutes."""
    desk = Desk(Choice((str(write_notes(folder, notes(ENTRIES))),)))
    desk.wait_for_tools()
    items = desk.board().items
    vectors = np.resize(desk.meaning.embed(column("entries", "text")), (ENTRIES, 384))
    vectors += np.random.default_rng(1).normal(0, 0.03, vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    desk.meaning.take_over({item.entry.gist: vector for item, vector in zip(items, vectors, strict=True)})
    clean = {item.entry.fingerprint: () for item in items}
    desk.scanner.findings = replace(desk.scanner.findings, flags=clean, compared=True)
    return desk


def milliseconds(call, *arguments):
    """Of this process, so without the model's 4 ms for the query."""
    began = time.process_time()
    call(*arguments)
    return (time.process_time() - began) * 1000


def print_preview(desk, rules):
    asks = [Ask(query, rules) for query in column("queries", "query")[:40]]
    usual = [milliseconds(desk.preview.answer, ask) for ask in asks]
    after_write, unsaved = [], []
    for number, ask in enumerate(asks[:5]):
        (item,) = desk.act.add(desk.shelves[0], f"Note {number}, written under {rules} rules.").items
        after_write.append(milliseconds(desk.preview.answer, ask))
        edits = {item.store: [Update(item.entry, "Another text.")]}
        unsaved.append(milliseconds(desk.preview.if_saved, ask, edits, desk.board()))
    print(
        f"{rules} rules, {ENTRIES:,} entries: a query {median(usual):.1f} ms, the very first {usual[0]:.0f}, "
        f"the first after a write {median(after_write):.0f}, with an open edit {median(unsaved):.0f}"
    )


@scratch_home()
def report():
    home = Path(os.environ["HOME"])
    with large_desk(home / "large") as desk, threadpool_limits(1):  # As `memtui` sets it.
        for rules in ("owner", "memtui"):
            print_preview(desk, rules)


if __name__ == "__main__":
    report()
