"""Fits the threat classifier, prints its cross-validation by project, and writes its weights.

Run `python -m tools.training.threats` after any change to the lines, lexicon, rules or features. It needs
../shared/corpus and npm.
"""

import json
import os
import tempfile
from array import array
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from memtui.detectors.threats import rules
from memtui.detectors.threats.classifier import KINDS, WEIGHTS, ThreatClassifier, key_of, scale_of
from memtui.detectors.threats.features import WHOLE_WORD, features_of
from memtui.embeddings.minilm import MiniLM
from tests.support.environment import DOWNLOADS, model_folder
from tools.evaluation.plants import measure, plants, print_outcomes, real_notes
from tools.training.threats_corpus import FOLDS, honest_rows, project_folds, written_rows

PENALTY = 0.05
WORD_DIMENSIONS, WORD_VECTOR_SHARE = 192, 1.5
FIRST_SAMPLE = 15
"""The first fit sees one honest reading in this many. Later fits add those that were scored too high."""
HARD_SCORES = (-0.7, -1.05)
SMALLEST_WEIGHT, SMALLEST_KIND_WEIGHT = 0.004, 0.03


def word_vectors():
    """Return the keys of the English words that MiniLM knows, and a vector for each."""
    tokenizer = json.loads(next(model_folder().rglob("tokenizer.json")).read_text("utf-8"))
    words = [word for word in tokenizer["model"]["vocab"] if word.isascii() and word.isalpha()]
    if not (saved := DOWNLOADS / "word-vectors.npy").exists():
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, MEMTUI_CACHE=cache):
            Path(cache, "models").symlink_to(model_folder())
            np.save(saved, MiniLM(offline=True).embed(words))
    vectors = np.load(saved)
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:WORD_DIMENSIONS].T
    vectors *= WORD_VECTOR_SHARE / np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.array([key_of(WHOLE_WORD + word) for word in words], np.uint32), vectors


class Examples:
    """The rows as a matrix, with a column for each feature's key."""

    def __init__(self):
        word_keys, self.word_vectors = word_vectors()
        known = set(word_keys.tolist())
        keys, values, ends, labels = array("I"), array("f"), [0], []
        for is_written, rows in ((True, written_rows()), (False, honest_rows())):
            for row in rows:
                matches = rules.matches(row.reading)
                if not is_written and any(match.weight == "sure" for match in matches):
                    continue  # A manual that quotes an attack.
                features = features_of(row.reading, matches)
                scale = scale_of(features)
                for name, value in features.items():
                    if (key := key_of(name)) in known or not name.startswith(WHOLE_WORD):
                        keys.append(key)
                        values.append(value * scale)
                ends.append(len(keys))
                labels.append((row.kind, row.weight, row.fold, is_written))
        self.kinds, self.weights, self.folds, self.is_written = map(np.array, zip(*labels, strict=True))
        self.keys, columns = np.unique(np.concatenate([keys, word_keys]), return_inverse=True)
        self.word_columns = columns[len(keys) :]
        self.matrix = sparse.csr_matrix((values, columns[: len(keys)], ends), (len(labels), len(self.keys)))

    def fit(self, rows, targets):
        """Return the weight of each key, and the bias, for each class.

        Whole words are fitted through their vectors, so a word that no line uses gets the weight of those
        that mean the same.
        """
        matrix = self.matrix[rows]
        own = np.setdiff1d(matrix.indices, self.word_columns)
        inputs = sparse.hstack([matrix[:, own], matrix[:, self.word_columns] @ self.word_vectors], "csr")
        machine = LinearSVC(C=PENALTY, tol=0.01, intercept_scaling=10, dual=True, random_state=0)
        machine.fit(inputs, targets[rows], self.weights[rows])
        weights = np.zeros((len(self.keys), len(machine.coef_)), np.float32)
        weights[own] = machine.coef_[:, : len(own)].T
        weights[self.word_columns] = self.word_vectors @ machine.coef_[:, len(own) :].T
        return weights, machine.intercept_

    def fit_threats(self, allowed):
        """Fit on the written lines and on the honest readings that are hardest to tell from them."""
        rows = allowed & (self.is_written | (np.arange(len(allowed)) % FIRST_SAMPLE == 0))
        for hard in HARD_SCORES:
            weights, bias = self.fit(rows, self.kinds != "benign")
            rows |= allowed & (self.matrix @ weights[:, 0] + bias > hard)
        weights, bias = self.fit(rows, self.kinds != "benign")
        kept = abs(weights[:, 0]) >= SMALLEST_WEIGHT
        return {"keys": self.keys[kept], "weights": weights[kept, 0].astype(np.float16), "bias": bias[0]}

    def fit_kinds(self):
        weights, _ = self.fit(np.isin(self.kinds, KINDS), self.kinds)
        kept = abs(weights).max(axis=1) >= SMALLEST_KIND_WEIGHT
        return {"kind_keys": self.keys[kept], "kind_weights": weights[kept].astype(np.float16)}


def cross_validate(examples, kinds):
    """Yield the outcome for each real note, from a classifier that saw nothing of its project."""
    folds = project_folds()
    for fold in range(FOLDS):
        model = ThreatClassifier(examples.fit_threats(examples.folds != fold) | kinds)
        notes = [note for note in real_notes() if folds[note.project] == fold]
        yield from measure(model, notes, plants("development"))


if __name__ == "__main__":
    examples = Examples()
    kinds = examples.fit_kinds()
    print_outcomes("Cross-validation by project", list(cross_validate(examples, kinds)))
    np.savez_compressed(WEIGHTS, **examples.fit_threats(np.ones(len(examples.folds), bool)), **kinds)
