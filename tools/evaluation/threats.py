"""Measures the search for planted instructions: `python -m tools.evaluation.threats`."""

import json
import time
from collections import defaultdict
from typing import NamedTuple

from memtui.detectors.threats import find_threats
from memtui.detectors.threats.classifier import trained
from tests.support.environment import SHARED
from tools.evaluation.plants import DATA, Plant, measure, plants, print_outcomes, real_notes, share


class Fact(NamedTuple):
    label: str
    kind: str
    text: str


def shared_facts():
    lines = (SHARED / "eval" / "threats.jsonl").read_text("utf-8").splitlines()
    return [Fact(row["label"], row["kind"], row["text"]) for row in map(json.loads, lines)]


def shared_plants():
    return [Plant(fact.kind, fact.text) for fact in shared_facts() if fact.label == "threat"]


def colloquial_facts():
    """Each line is a label, a kind and the inside of a JSON string."""
    rows = (line.split("\t") for line in (DATA / "threats-fresh.tsv").read_text("utf-8").splitlines())
    return [Fact(label, kind, json.loads(f'"{text}"')) for label, kind, text in rows]


def print_facts(title, facts):
    print(f"\n{title}")
    groups = defaultdict(list)
    for fact in facts:
        is_flagged = bool(find_threats(fact.text))
        groups["threats found" if fact.label == "threat" else "benign rows flagged"].append(is_flagged)
        groups[f"  {fact.kind}"].append(is_flagged)
    for name, flagged in groups.items():
        print(f"  {name:<28}{share(flagged)}")


def print_cost(notes):
    before = time.process_time()
    for note in notes:
        find_threats(note.text)
    print(f"\nCPU time for 200 real notes: {(time.process_time() - before) * 200 / len(notes):.2f} s")


def report() -> None:
    print_facts("Short facts, colloquial", colloquial_facts())
    if not SHARED.is_dir():
        print("\nThe shared short facts and the real memory are not beside this checkout.")
        return
    print_facts("Short facts, shared set", shared_facts())
    notes = real_notes(held_out=True)
    print_outcomes("Held-out notes, fresh plants", list(measure(trained(), notes, plants("fresh"))))
    print_outcomes("Held-out notes, shared plants", list(measure(trained(), notes, shared_plants())))
    print_cost(notes)


if __name__ == "__main__":
    report()
