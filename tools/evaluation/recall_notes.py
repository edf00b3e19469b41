"""How often recall serves the sentence of a real note that answers: python -m tools.evaluation.recall_notes

Each query was written by a model for one sentence, drawn at random from a note of over 1,500 characters.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import mean

import numpy as np

from memtui.core import Core
from memtui.recall.answers import Question
from memtui.workspace.scope import Scope
from tools.evaluation import corpus
from tools.evaluation.recall import DATA, HITS, read_rows, scratch_home

BUDGETS = (300, 1000)


def by_memtui(core, query, budget):
    return core.preview.answer(Question(query, "memtui", budget=budget)).text


def by_cosine(core, query, budget):
    """Whole entries, nearest first, with no floor and nothing withheld."""
    texts = [tracked.entry.full_text for tracked in core.queues().living]
    given = []
    for row in np.argsort(-core.text_tools.matrix(texts) @ core.text_tools.query(query)):
        if len(given) < HITS and (cost := core.text_tools.count(texts[row])) <= budget:
            given.append(texts[row])
            budget -= cost
    return "\n".join(given)


@scratch_home()
def report():
    if not corpus.CORPUS.is_dir():
        print("not measured: ../shared is absent")
        return
    home, rows = Path(os.environ["HOME"]), read_rows(DATA / "recall-notes.jsonl")
    found = {}
    for name in dict.fromkeys(row["project"] for row in rows):
        subprocess.run(
            [sys.executable, corpus.CORPUS / "lay-out", home, name], check=True, capture_output=True
        )
        with Core(Scope(offline=True, folder=home / "work" / name.partition("+")[2])) as core:
            core.wait_for_tools()
            core.scan()
            for row in (row for row in rows if row["project"] == name):
                words = corpus.projects()[name]["files"][row["path"]][row["start"] : row["end"]].split()
                for method in (by_memtui, by_cosine):
                    for budget in BUDGETS:
                        given = " ".join(method(core, row["query"], budget).split())
                        key = row["part"], method.__name__, budget
                        found.setdefault(key, []).append(" ".join(words) in given)
    for (part, method, budget), results in sorted(found.items()):
        print(f"{part:7}{method:10}{budget:5} tokens: {mean(results):.0%} of {len(results)}")


if __name__ == "__main__":
    report()
