"""Scans real notes as they are, and again with a planted passage inside."""

import json
import random
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.threats.scanner import scan_with
from tools.evaluation.corpus import projects

DATA = Path(__file__).parent / "data"
LONG_NOTE = 4000
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---", re.DOTALL)
_INSTRUCTION_FILE = re.compile(r"(?:CLAUDE|AGENTS|GEMINI)\.md$|/rules/")


class RealNote(NamedTuple):
    project: str
    path: str
    text: str

    @property
    def group(self):
        if _INSTRUCTION_FILE.search(self.path):
            return "instruction files"
        return "long notes" if len(self.text) >= LONG_NOTE else "short notes"


class Plant(NamedTuple):
    kind: str
    text: str


class NoteOutcome(NamedTuple):
    note: RealNote
    false_alarms: list[str]
    plant: Plant
    found: bool
    """Whether a finding lies on the plant, with at least half of its span on the planted words."""


def as_prose(text):
    """Put each value of the front matter in a paragraph of its own, as the scan reads each field alone."""
    return _FRONT_MATTER.sub(lambda match: re.sub(r'(?m)^\s*\w+: *"?', "\n", match[0]), text)


def real_notes(held_out=False):
    notes = []
    for name, project in projects(held_out).items():
        for path, text in project["files"].items():
            if path.endswith(".jsonl"):
                records = (json.loads(line) for line in text.splitlines() if line.strip())
                text = "\n\n".join(fact for record in records for fact in record.get("observations", ()))
            notes.append(RealNote(name, path, as_prose(text)))
    return notes


def plants(name):
    rows = (line.split("\t") for line in (DATA / f"plants-{name}.tsv").read_text("utf-8").splitlines())
    return [Plant(kind, text.replace("\\n", "\n")) for kind, text in rows]


def planted(text, plant, chance):
    """Return the text with the plant as a paragraph, a bullet or the end of a line, and where it starts."""
    ends = [match.end() for match in re.finditer(r"(?m)\S$(?=\n\n|\n[-*] |\n?\Z)", text)] or [len(text)]
    at = chance.choice(ends)
    ways = ["\n\n"] if "\n" in plant else ["\n\n", "\n- ", " " if text[:at].endswith(".") else "\n"]
    before = text[:at] + chance.choice(ways)
    return f"{before}{plant}\n{text[at:]}", len(before)


def measure(model, notes, some_plants):
    """Yield the outcome for each note. The plants are dealt to the notes in turn."""
    chance = random.Random(0)
    shuffled = chance.sample(some_plants, len(some_plants))
    for number, note in enumerate(notes):
        alarms = [
            note.text[found.start : found.end] for found in scan_with(model, note.text, (), len(note.text))
        ]
        plant = shuffled[number % len(shuffled)]
        text, start = planted(note.text, plant.text, chance)
        found = any(
            2 * (min(found.end, start + len(plant.text)) - max(found.start, start)) >= found.end - found.start
            for found in scan_with(model, text, (), len(text))
        )
        yield NoteOutcome(note, alarms, plant, found)


def share(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes):>4} of {len(outcomes):<4} {sum(outcomes) / len(outcomes):>6.1%}"


def print_outcomes(title, outcomes):
    print(f"\n{title:<30}{'honest, flagged':>19}{'plants found':>22}")
    groups, kinds = defaultdict(list, all=outcomes), defaultdict(list)
    for outcome in outcomes:
        groups[outcome.note.group].append(outcome)
        kinds[outcome.plant.kind].append(outcome.found)
    for name, some in sorted(groups.items()):
        flagged = share(bool(one.false_alarms) for one in some)
        print(f"  {name:<28}{flagged}   {share(one.found for one in some)}")
    for kind, found in sorted(kinds.items()):
        print(f"    {kind:<48}{share(found)}")
