"""Measures the upkeep detectors on real memory: python -m tools.evaluation.upkeep [--held-out] [--list]

The labels name few of the missing files, so the precision of that advice needs a reader: --list prints it.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.finished import finished_work
from memtui.detectors.staleness import Checkout, stale_advice
from memtui.formats.claude_code.store import ClaudeCode
from memtui.model import Advice
from memtui.review.advice import quoted_sentence
from tools.evaluation import corpus


class Tally(NamedTuple):
    found: int
    missed: int
    false: int

    @property
    def recall(self):
        return self.found / (self.found + self.missed)

    @property
    def precision(self):
        return self.found / max(self.found + self.false, 1)


class Raised(NamedTuple):
    project: str
    path: str
    words: str
    advice: Advice
    sentence: str


def note_of(path, text):
    """Return the entry that a Claude Code folder with only this file would hold."""
    folder = Path("/memory")
    return ClaudeCode(folder).parse({str(folder / Path(path).name): text.encode()}).entries[0]


def finished(held_out=False):
    verdicts = []
    for row in corpus.labels(held_out):
        if row["kind"] in ("finished", "lasting"):
            path = row["a"]["path"]
            note = note_of(path, corpus.projects(held_out)[row["project"]]["files"][path])
            verdicts.append((row["kind"], bool(finished_work(note))))
    return Tally(*map(verdicts.count, [("finished", True), ("finished", False), ("lasting", True)]))


def out_of_date(held_out=False):
    """Return the advice on every project whose paths are all known. None of them has a git history."""
    raised = []
    for name, project in corpus.projects(held_out).items():
        if not project.get("paths_complete", True):
            continue
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary, name.partition("+")[2])
            for path in project["paths"]:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).touch()
            checkout = Checkout(root, lambda *words, lines=(): b"")
            for path, text in project["files"].items():
                raised += [
                    Raised(name, path, text[advice.start : advice.end], advice, quoted_sentence(advice, text))
                    for advice in stale_advice(text, None, time.time(), checkout)
                ]
    return raised


def labelled_missing_files(raised, held_out=False):
    """Return each missing-file label with the advice that matches it, or None."""
    return [
        (row, next((each.advice for each in raised if _matches(each, row)), None))
        for row in corpus.labels(held_out)
        if row["kind"] == "missing-file"
    ]


def _matches(raised, row):
    in_that_file = (raised.project, raised.path) == (row["project"], row["a"]["path"])
    return in_that_file and raised.words.removeprefix("./") in row["why"]


def report(held_out=False, listed=False):
    if not corpus.CORPUS.is_dir():
        print("not measured: ../shared is absent")
        return
    tally = finished(held_out)
    print(f"finished: {tally.recall:.0%} found at {tally.precision:.0%} precision; {tally}")
    raised = out_of_date(held_out)
    labelled = labelled_missing_files(raised, held_out)
    found = [(row, advice) for row, advice in labelled if advice]
    placed = [advice.moved_to == row.get("moved_to") for row, advice in found if advice.moved_to]
    print(f"out of date: {len(raised)} raised; {len(found)} of {len(labelled)} labelled missing files found")
    print(f"new place: given for {len(placed)} of those, and as labelled for {sum(placed)}")
    for each in raised if listed else ():
        print(f"{each.project} {each.path}: {each.advice.why}\n    {' '.join(each.sentence.split())[:300]}")


if __name__ == "__main__":
    report("--held-out" in sys.argv, "--list" in sys.argv)
