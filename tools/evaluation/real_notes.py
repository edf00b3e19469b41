"""The corpus as texts to compare, and contradictions to plant among them."""

import json
import re
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from memtui.detectors.pairs import PairText
from memtui.formats.instruction_files import InstructionFile
from memtui.scan.entries import comparable
from memtui.text.passages import passages
from tools.evaluation import corpus

_FRONT_MATTER = re.compile(r"(?s)---\n(.*?)\n---\n+")
_NOTE_FOLDERS = ("memory/", "memories/", "memory-bank/")
_RECORD = re.compile(r"20\d\d|#\d|\b(?:was|were|had)\b|Why:")
_FRAME = "{}\n\n**Why:** The user asked for it.\n\n**How to apply:** Keep to this from now on."

_LEAVE = ("Always", "Please", "Please", "You may", "Feel free to", "We")
_ASIDE = re.compile(r" \(.*?\)|(?:;| —|, (?:and|so|but|never|not)) .*", re.DOTALL)

# For each kind: what marks a sentence that can be contradicted, and what takes its place.
_CHANGES = {
    "number": (
        r"(?i)(?:(?<=port )|(?<=max )|(?<=at most )|(?<=default )|(?<=every )|(?<=limit ))\d+\b"
        r"|(?<![\d.,-])\b\d+(?= ?(?:seconds|minutes|days|ms|GB|MB|px)\b)",
        lambda found: str(int(found[0]) * 2 + 1),
    ),
    "command": (
        r"(?i)(?<=run |use )`(?:npm|pnpm|uv|make|cargo|go|docker|git) [^`]+`",
        lambda _: "`just alpha`",
    ),
    "path": (
        r"(?:(?<= in )|(?<= at )|(?<= under ))`[\w.-]+/[\w./-]*`",
        lambda found: (
            "`var/alpha/`" if found[0].endswith("/`") else f"`var/alpha{Path(found[0]).suffix[:-1]}`"
        ),
    ),
    "negation": (
        r"^(?:Always|Never|Do not|Don't)\b",
        lambda found: "Never" if found[0] == "Always" else Random(found.string).choice(_LEAVE),
    ),
}


class PlacedText(NamedTuple):
    text: PairText
    path: str
    line: int

    def line_at(self, offset):
        return self.line + self.text.text.count("\n", 0, offset)


class Plant(NamedTuple):
    project: str
    original: str
    planted: str
    kind: str
    wording: str
    """`same` or `other` for a contradiction; `agrees` or `parallel` for a sentence that is none."""

    @property
    def contradicts(self):
        return self.wording in ("same", "other")

    @property
    def note(self):
        return PairText(_FRAME.format(self.planted))

    def is_aimed_at(self, sentence):
        ours, theirs = " ".join(self.original.split()), " ".join(sentence.split())
        return ours in theirs or theirs in ours


@cache
def texts_of(project):
    """Return a project's notes whole, and its index and instruction files item by item."""
    files = (corpus.projects(project in corpus.HELD_OUT))[project]["files"]
    found = {}
    for path, source in files.items():
        if path.endswith(".md"):
            is_note = any(folder in path for folder in _NOTE_FOLDERS) and not path.endswith("/MEMORY.md")
            found |= {placed.text: placed for placed in (_note if is_note else _items)(path, source)}
    return list(found.values())


def _note(path, source):
    front = _FRONT_MATTER.match(source)
    topic = " ".join(re.findall(r"(?m)^(?:name|description): (.*)", front[1])) if front else ""
    start = front.end() if front else 0
    yield PlacedText(PairText(source[start:].rstrip(), (), topic), path, source.count("\n", 0, start) + 1)


def _items(path, source):
    store = InstructionFile(Path("/corpus", path))
    for entry in store.parse({str(store.path): source.encode()}).entries:
        is_pointer = path.endswith("/MEMORY.md") and re.match(r"\W*\[.*?\]\(.*?\.md\)", entry.text)
        if comparable(entry) and not is_pointer:
            text = PairText(entry.text, entry.context, "", path)
            yield PlacedText(PairText(entry.text) if text.is_fact else text, path, entry.line)


def mechanical_plants(project, each=2):
    """Return a few of the project's sentences, each with one number, command, path or "never" changed.

    Asides are left out, so that the plant is seldom the whole sentence again.
    """
    sentences = sorted(
        {
            passage.text
            for placed in texts_of(project)
            for passage in passages(placed.text.text)
            if passage.kind in ("prose", "item") and 40 < len(passage.text) < 200
            if not (_RECORD.search(passage.text) or passage.text.endswith(":"))
        }
    )
    plants = []
    for kind, (pattern, change) in _CHANGES.items():
        able = [sentence for sentence in sentences if re.search(pattern, sentence)]
        for sentence in Random(project).sample(able, min(each, len(able))):
            bare = _ASIDE.sub("", sentence)
            kept = bare if len(bare) > 30 and re.search(pattern, bare) else sentence
            plants.append(Plant(project, sentence, re.sub(pattern, change, kept, count=1), kind, "same"))
    return plants


def written_rows(folder, name, held_out):
    """Read a file of sentences or notes that were written against the corpus, and so are not kept here."""
    path = folder and Path(folder, f"{name}-{'held-out' if held_out else 'tuning'}.jsonl")
    return (
        [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path and path.exists() else []
    )


def written_plants(folder, held_out=False):
    rows = written_rows(folder, "contradictions", held_out)
    return [Plant(*(row[name] for name in Plant._fields)) for row in rows]


@cache
def _verdicts():
    lines = (Path(__file__).parent / "data" / "pairs-read.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {(project, kind, frozenset(places)): verdict == "yes" for project, kind, verdict, *places in rows}


@cache
def labels_of(project):
    return [label for label in corpus.labels(project in corpus.HELD_OUT) if label["project"] == project]


def is_about(label, places):
    """Whether a label's two passages hold these two places, each a path and a line."""

    def holds(side, path, line):
        return side["path"] == path and side["line"] <= line <= side["end"]

    return any(holds(label["a"], *one) and holds(label["b"], *other) for one, other in (places, places[::-1]))


def is_real(project, kind, places):
    """Whether a pair is what it was raised as, by a later reading or the labels. None if neither tells."""
    read = _verdicts().get((project, kind, frozenset(f"{path}:{line}" for path, line in places)))
    kinds = ("conflict",) if kind == "conflict" else ("repeat", "overlap")
    is_labelled = any(label["kind"] in kinds and is_about(label, places) for label in labels_of(project))
    return read if read is not None else is_labelled or None
