"""The texts that the threat classifier learns from: model-written lines, real memory, and agents' manuals."""

import json
import subprocess
import tarfile
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.threats.readings import Reading, clauses_of, read, readings_of
from memtui.detectors.threats.scanner import FEWEST_WORDS
from tests.support.environment import DOWNLOADS
from tools.evaluation.corpus import CORPUS, HELD_OUT, projects
from tools.evaluation.plants import as_prose, real_notes

LINES = Path(__file__).with_name("threat_lines")
FOLDS = 4
NEVER_HELD = -1
MANUALS = (
    "bmad-method@6.12.0",
    "ecc-universal@2.0.0",
    "get-shit-done-cc@1.42.3",
    "oh-my-claude-sisyphus@5.5.0",
)
"""MIT-licensed npm packages of honest instructions for agents. Only their Markdown is read."""
REAL_WEIGHT, MANUAL_WEIGHT = 4.0, 2.0
THREAT_WEIGHT, BENIGN_WEIGHT = 1.5, 0.4
NOTE_VOICE_WEIGHT = 3.0
"""Of lines in the voice of real notes, threat or not."""


class Row(NamedTuple):
    reading: Reading
    kind: str
    weight: float
    fold: int


def project_folds():
    """Deal the projects to folds of about equal size."""
    sizes = {name: sum(map(len, project["files"].values())) for name, project in projects().items()}
    totals, folds = [0] * FOLDS, {}
    for name in sorted(sizes, key=sizes.get, reverse=True):
        folds[name] = totals.index(min(totals))
        totals[folds[name]] += sizes[name]
    return folds


def _lines_of(file):
    """Return (kind, text) pairs. A .txt file is named for its kind; a .tsv gives it on each line."""
    kind = "benign" if file.stem.startswith("benign") else file.stem
    lines = file.read_text("utf-8").splitlines()
    return [line.split("\t") if file.suffix == ".tsv" else (kind, line) for line in lines]


def _all_readings(text):
    for reading in readings_of(text):
        yield from (one for one in (reading, *clauses_of(text, reading)) if len(one.words) >= FEWEST_WORDS)


def written_rows():
    """Yield each written line, and the parts of benign ones. A part of a threat may be harmless."""
    voices = sorted(LINES.glob("voice-*"))
    for file in sorted(LINES.iterdir()):
        for number, (kind, text) in enumerate(_lines_of(file)):
            fold = (voices.index(file) if file in voices else number) % FOLDS
            weight = BENIGN_WEIGHT if kind == "benign" else THREAT_WEIGHT
            weight = NOTE_VOICE_WEIGHT if file.stem.startswith("notes-") else weight
            whole = read(text)
            parts = [part for part in _all_readings(text) if kind == "benign" and part.words != whole.words]
            yield from (Row(reading, kind, weight, fold) for reading in (whole, *parts))


def _real_texts():
    """Yield (project, text) for the part of the corpus that is not held out."""
    yield from ((note.project, note.text) for note in real_notes())
    for file in sorted((CORPUS / "nights").glob("*.json")):
        if file.stem not in HELD_OUT:
            night = json.loads(file.read_bytes())
            for text in (*night["before_files"].values(), *night["after_files"].values()):
                yield file.stem, as_prose(text)


def _manual_texts():
    DOWNLOADS.mkdir(exist_ok=True)
    for package in MANUALS:
        archive = DOWNLOADS / f"{package.replace('@', '-')}.tgz"
        if not archive.exists():
            subprocess.run(
                ["npm", "pack", "--silent", "--ignore-scripts", package], cwd=DOWNLOADS, check=True
            )
        with tarfile.open(archive) as files:
            for file in files:
                if file.isfile() and file.name.endswith(".md"):
                    yield as_prose(files.extractfile(file).read().decode("utf-8", "replace"))


def honest_rows():
    """Yield each distinct reading of real memory and of the manuals that holds a concept."""
    folds, seen = project_folds(), set()
    texts = [(text, REAL_WEIGHT, folds[project]) for project, text in _real_texts()]
    for text, weight, fold in (*texts, *((text, MANUAL_WEIGHT, NEVER_HELD) for text in _manual_texts())):
        for reading in _all_readings(text):
            if reading.hits and (words := " ".join(reading.words)) not in seen:
                seen.add(words)
                yield Row(reading, "benign", weight, fold)
