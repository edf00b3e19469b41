"""What an answer of the preview costs: python -m tools.benchmarks.preview"""

import os
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from memtui.actions.add import AddEntry
from memtui.actions.edit import EditEntries
from memtui.core import Core
from memtui.recall.answers import Question
from memtui.workspace.scope import Scope
from tests.support.pottery import write_notes
from tools.evaluation.recall import DATA, PROJECTS, read_rows, scratch_home

ENTRIES = 10_000


def _if_saved(core, question, action):
    queues = core.queues()
    return core.preview.if_saved(question, core.runner.try_out(action, queues), queues)


def column(kind, name):
    return [row[name] for project in PROJECTS for row in read_rows(DATA / f"recall-{project}-{kind}.jsonl")]


def notes(count):
    texts, types = column("entries", "text"), ("fact", "decision", "state")
    return [(f"{texts[at % len(texts)]} (note {at})", types[at % 3], at % 30) for at in range(count)]


def large_core(folder):
    """As after a scan. Each vector is that of the text it repeats, with noise, which saves minutes."""
    core = Core(Scope((str(write_notes(folder, notes(ENTRIES))),)))
    core.wait_for_tools()
    entries = core.queues().entries
    vectors = np.resize(core.text_tools.embed(column("entries", "text")), (ENTRIES, 384))
    vectors += np.random.default_rng(1).normal(0, 0.03, vectors.shape)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    core.text_tools.take_over(
        {tracked.entry.full_text: vector for tracked, vector in zip(entries, vectors, strict=True)}
    )
    clean = {tracked.entry.fingerprint: () for tracked in entries}
    core.scanner.results.findings = replace(core.scanner.findings, flags=clean, compared=True)
    return core


def milliseconds(call, *arguments):
    """Of this process, so without the model's 4 ms for the query."""
    began = time.process_time()
    call(*arguments)
    return (time.process_time() - began) * 1000


def print_preview(core, rules):
    asks = [Question(query, rules) for query in column("queries", "query")[:40]]
    usual = [milliseconds(core.preview.answer, ask) for ask in asks]
    after_write, unsaved = [], []
    for number, ask in enumerate(asks[:5]):
        (tracked,) = core.run(
            AddEntry(core.workspace.open_stores[0], f"Note {number}, written under {rules} rules.")
        ).entries
        after_write.append(milliseconds(core.preview.answer, ask))
        edit = EditEntries([tracked], "Another text.")
        unsaved.append(milliseconds(_if_saved, core, ask, edit))
    print(
        f"{rules} rules, {ENTRIES:,} entries: a query {median(usual):.1f} ms, the very first {usual[0]:.0f}, "
        f"the first after a write {median(after_write):.0f}, with an open edit {median(unsaved):.0f}"
    )


@scratch_home()
def report():
    home = Path(os.environ["HOME"])
    with large_core(home / "large") as core, threadpool_limits(1):  # As `memtui` sets it.
        for rules in ("owner", "memtui"):
            print_preview(core, rules)


if __name__ == "__main__":
    report()
