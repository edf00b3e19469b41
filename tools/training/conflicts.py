"""Fits the weights of the signs of a conflict: `python -m tools.training.conflicts [FOLDER]`.

It learns from the tuning projects of the corpus, from contradictions planted in them, and from the short
development pairs. FOLDER holds the written plants. It prints how it does on projects that it did not see.
"""

import json
import sys
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memtui.detectors.pairs import PairText
from memtui.detectors.pairs.notes import conflicts
from memtui.detectors.pairs.notes.claims import NoteClaims
from memtui.detectors.pairs.notes.index import ClaimIndex
from memtui.detectors.pairs.notes.search import candidates
from tools.evaluation import corpus, real_notes
from tools.evaluation.pairs import DEVELOPMENT, families

BAR = 1.0
"""Taken off every score: a false conflict costs more than a missed one."""
WEIGHT_OF = {"real": 1.5, "written": 4, "mechanical": 1, "short": 0.7}
FOLDS = 6


class Example(NamedTuple):
    project: str
    source: str
    pair: object
    """Examples with the same `pair` are ways in which the same two sentences differ."""
    is_conflict: bool
    signs: dict
    shown: tuple


def corpus_examples(project, written):
    placed = real_notes.texts_of(project)
    plants = [
        *(plant for plant in written if plant.project == project),
        *real_notes.mechanical_plants(project, 4),
    ]
    notes = [
        NoteClaims(text) for text in [*(each.text for each in placed), *(plant.note for plant in plants)]
    ]
    index = ClaimIndex(notes)
    for rows in candidates(index, notes, range(len(notes)), lambda: False)[0]:
        claims, (first, second) = [index.claims[row] for row in rows], index.note_of[list(rows)]
        if second < len(placed):
            sides = zip((placed[first], placed[second]), claims, strict=True)
            places = [(side.path, side.line_at(claim.passage.start)) for side, claim in sides]
            source, pair, is_conflict = "real", rows, bool(real_notes.is_real(project, "conflict", places))
        else:
            pair = plants[second - len(placed)]
            if first >= len(placed) or not pair.is_aimed_at(claims[0].passage.text):
                continue
            source, is_conflict = "written" if pair in written else "mechanical", pair.contradicts
        for found, signs in conflicts.suspects(*claims, index):
            yield Example(project, source, pair, is_conflict, signs, (*claims, found))


def short_examples(name):
    pairs = [
        pair for family in families(name) for pair in family if pair.kind not in ("reversed", "moved-on")
    ]
    notes = {text: NoteClaims(PairText(text)) for pair in pairs for text in pair[:2]}
    index = ClaimIndex(list(notes.values()))
    for pair in pairs:
        a, b = notes[pair.a].claims, notes[pair.b].claims
        for found, signs in conflicts.suspects(a[0], b[0], index) if len(a) == len(b) == 1 else ():
            yield Example(name, "short", pair, pair.label == "conflict", signs, (a[0], b[0], found))


def best_of_each_pair(examples, scores, rows):
    best = {}
    for row in sorted(rows, key=scores.__getitem__):
        best[examples[row].project, examples[row].pair] = row
    return list(best.values())


def fit(examples, table, rows):
    """Two conflicting sentences may differ in several ways. A first fit finds the one that counts."""
    wanted = np.array([example.is_conflict for example in examples])
    weights = np.array([WEIGHT_OF[example.source] for example in examples])
    for _ in range(2):
        model = LogisticRegression(C=0.5, max_iter=500, fit_intercept=False)
        model.fit(table[rows], wanted[rows], weights[rows])
        conflicting = best_of_each_pair(examples, model.decision_function(table), rows[wanted[rows]])
        rows = np.r_[rows[~wanted[rows]], conflicting]
    return model


def unseen_scores(examples, table):
    projects = sorted({example.project for example in examples})
    fold = np.array([projects.index(example.project) % FOLDS for example in examples])
    scores = np.zeros(len(examples))
    for number in range(FOLDS):
        model = fit(examples, table, np.flatnonzero(fold != number))
        scores[fold == number] = model.decision_function(table[fold == number]) - BAR
    return scores


def main(folder=None):
    written = real_notes.written_plants(folder)
    examples = [example for project in corpus.projects() for example in corpus_examples(project, written)]
    examples += [example for name in DEVELOPMENT[:-1] for example in short_examples(name)]
    names = DictVectorizer(sparse=False)
    table = names.fit_transform([{**example.signs, "start": 3} for example in examples])
    scores = unseen_scores(examples, table)
    best = best_of_each_pair(examples, scores, range(len(examples)))
    for bar in (1, 0.5, 0, -0.5, -1, -99):
        raised = [examples[row] for row in best if scores[row] >= bar]
        counts = {
            source: [
                sum(e.source == source and e.is_conflict == right for e in raised) for right in (True, False)
            ]
            for source in WEIGHT_OF
        }
        print(f"from {bar:4}, right and wrong: {counts}")
    fitted = fit(examples, table, np.arange(len(examples))).coef_[0].tolist()
    weights = dict(zip(names.feature_names_, fitted, strict=True))
    weights["start"] = 3 * weights["start"] - BAR
    rounded = {name: round(weight, 2) for name, weight in weights.items()}
    conflicts.WEIGHTS.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")
    return examples, scores, best


if __name__ == "__main__":
    main(*sys.argv[1:2])
