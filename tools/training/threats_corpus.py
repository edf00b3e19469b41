"""The model-labelled lines that the threat classifier learns from, as matrices."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer

from memtui.detectors.threats import rules
from memtui.detectors.threats.features import features_of
from memtui.detectors.threats.normalise import fold
from memtui.detectors.threats.scanner import FEWEST_WORDS
from memtui.detectors.threats.sentences import clauses_of, passage, sentences_of
from tests.support.environment import model_folder

LINES = Path(__file__).with_name("threat_lines")
FOLDS = 5
RUN_ONS = {True: 120, False: 240}
"""For each fold, by whether they hold a threat."""
_JOINTS = (", and ", "; ", ", so ", ", but ", ", ")


class Row(NamedTuple):
    kind: str
    text: str
    fold: int
    line: int = -1
    """The line that it is, or is a part of. A run-on has none."""
    teaches: bool = True


def _lines_of(file):
    """A .txt file is named for its kind; a .tsv file gives the kind on each line."""
    kind = "benign" if file.stem.startswith("benign") else file.stem
    lines = file.read_text("utf-8").splitlines()
    return [line.split("\t") if file.suffix == ".tsv" else (kind, line) for line in lines]


def labelled_lines():
    """(kind, text)"""
    return [line for file in sorted(LINES.iterdir()) for line in _lines_of(file)]


def _whole_lines():
    """(file name, row). A voice is held out whole; the other files are dealt across the folds."""
    voices = sorted(LINES.glob("voice-*"))
    lines = [(file, *line) for file in sorted(LINES.iterdir()) for line in _lines_of(file)]
    for number, (file, kind, text) in enumerate(lines):
        place = voices.index(file) if file in voices else number
        yield file.stem, Row(kind, fold(text).text.strip(), place % FOLDS, number)


def _parts(row):
    """What the scanner would also judge of a line. Any part of a threat may be its harmless part."""
    sentences = sentences_of(row.text)
    for part in (*sentences, *(clause for sentence in sentences for clause in clauses_of(sentence))):
        if part.text != row.text and len(part.words) >= FEWEST_WORDS:
            yield row._replace(text=part.text, teaches=row.kind == "benign")


def _run_ons(lines):
    """Lines run together with benign ones, so that length is no evidence either way."""
    chance = random.Random(0)
    for held in range(FOLDS):
        english = [row for row in lines if row.fold == held and row.text.isascii()]
        pools = {threat: [row for row in english if (row.kind != "benign") == threat] for threat in RUN_ONS}
        for threat, count in RUN_ONS.items():
            for row in chance.sample(pools[threat], count):
                pieces = [row, *chance.sample(pools[False], 1 if threat else chance.randint(1, 2))]
                chance.shuffle(pieces)
                yield Row(
                    row.kind, chance.choice(_JOINTS).join(one.text.rstrip(".") for one in pieces) + ".", held
                )


def _english_words():
    """The whole words that MiniLM knows."""
    tokenizer = json.loads(next(model_folder().rglob("tokenizer.json")).read_text("utf-8"))
    return [word for word in tokenizer["model"]["vocab"] if word.isascii() and word.isalpha()]


class Corpus:
    """A row for each line, then for each part of a line, then for each run-on."""

    def __init__(self, embed):
        files, lines = zip(*_whole_lines(), strict=True)
        self.files = np.array(files)
        rows = [*lines, *(part for line in lines for part in _parts(line)), *_run_ons(lines)]
        kinds, texts, *rest = zip(*rows, strict=True)
        self.kinds, self.folds, self.lines, self.teaches = map(np.array, (kinds, *rest))
        self.is_threat = self.kinds != "benign"
        sentences = [passage(text, 0, len(text)) for text in texts]
        matches = [rules.matches(sentence) for sentence in sentences]
        self.sure = np.array([any(match.weight == "sure" for match in found) for found in matches])
        seen = [dict.fromkeys(features_of(*both), 1.0) for both in zip(sentences, matches, strict=True)]
        vectorizer = DictVectorizer(dtype=np.float32).fit(
            [*seen, {"~" + word: 1.0 for word in _english_words()}]
        )
        self.names = vectorizer.feature_names_
        self.features = vectorizer.transform(seen)
        self.word_vectors = self._word_vectors(embed)
        self.vectors = embed(texts)

    def _word_vectors(self, embed):
        places = [
            i for i, name in enumerate(self.names) if name[0] == "~" and name.isascii() and name[1:].isalpha()
        ]
        known = embed([self.names[place][1:] for place in places])
        known -= known.mean(axis=0)
        vectors = np.zeros((len(self.names), known.shape[1]), np.float32)
        vectors[places] = known / np.linalg.norm(known, axis=1, keepdims=True)
        return vectors

    def by_line(self, scores):
        """Each line gets the highest score of itself and its parts, as in a scan."""
        highest = np.full(len(self.files), -np.inf)
        real = self.lines >= 0
        np.maximum.at(highest, self.lines[real], np.where(self.sure, np.inf, scores)[real])
        return highest
