"""Fits the threat classifier to the model-labelled lines beside this file, and writes its weights.

Run it with `python -m tools.training.threats`, after any change to the lines, lexicon, rules or features.
"""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from sklearn.svm import SVC

from memtui.detectors.threats.classifier import KINDS, STEP, WEIGHTS, likeness
from memtui.detectors.threats.features import NOT_PROSE
from memtui.embeddings.minilm import MiniLM
from tests.support.environment import model_folder
from tools.training.threats_corpus import FOLDS, Corpus

FALSE_ALARMS_BY_WORDS, FALSE_ALARMS_BY_MEANING = 0.035, 0.04
"""The share of held-out benign lines that may be flagged. Many are twins of threats, unlike real notes."""
KEPT_BY_GATE = 0.99
# How much each sort of feature counts in the kernel. Whole words (~) count through their vectors alone.
FEATURE_SHARES = {"@": 1.0, "+": 0.25, "#": 2.0, "~": 0.0, "%": 0.0}
WORD_VECTOR_SHARE, SENTENCE_VECTOR_SHARE = 1.5, 60.0
PENALTY, THREAT_WEIGHT = 1 / 30, 2.0
ANY_KIND_SHARE = 0.3
"""Of the machine for all threats, in each kind's score."""
SCALE = 3.0
"""From margins to about log-odds."""
NOT_PROSE_BONUS = 1.0
"""Shorthand and other languages share few words with other lines, and score this much too low."""
SMALLEST_WEIGHT = 0.045


def real_embed():
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, MEMTUI_CACHE=cache):
        Path(cache, "models").symlink_to(model_folder())
        return MiniLM(offline=True).embed


class Fit(NamedTuple):
    votes: np.ndarray
    """Of each row of the corpus, for each score."""
    bias: np.ndarray


def machine(kernel, rows, is_threat, threat_weight):
    """A support vector machine, as one column of votes."""
    model = SVC(C=PENALTY, kernel="precomputed", tol=0.01, class_weight={True: threat_weight, False: 1.0})
    rows = np.flatnonzero(rows)
    model.fit(kernel[np.ix_(rows, rows)], is_threat[rows])
    votes = np.zeros((len(kernel), 1), np.float32)
    votes[rows[model.support_], 0] = model.dual_coef_[0]
    return Fit(votes * SCALE, model.intercept_ * SCALE)


def fit_any_kind(corpus, kernel, rows):
    return machine(kernel, rows, corpus.is_threat, 1.0)


def fit_each_kind(corpus, kernel, rows):
    """Each kind against the benign lines alone, plus a share of what all threats have in common."""
    common = fit_any_kind(corpus, kernel, rows)
    votes, biases = zip(
        *(
            machine(kernel, rows & np.isin(corpus.kinds, (kind, "benign")), corpus.is_threat, THREAT_WEIGHT)
            for kind in KINDS
        ),
        strict=True,
    )
    return Fit(
        np.hstack(votes) + ANY_KIND_SHARE * common.votes, np.hstack(biases) + ANY_KIND_SHARE * common.bias
    )


def bonuses(corpus):
    return NOT_PROSE_BONUS * np.array([name == NOT_PROSE for name in corpus.names])


def held_out_scores(corpus, kernel, fit):
    scores = np.zeros(len(kernel))
    for fold in range(FOLDS):
        held = corpus.folds == fold
        votes, bias = fit(corpus, kernel, corpus.teaches & ~held)
        scores[held] = (kernel[held] @ votes + bias).max(axis=1)
    return scores + corpus.features @ bonuses(corpus)


def threshold_for(corpus, scores, false_alarms, label):
    lines = corpus.by_line(scores)
    is_threat = corpus.is_threat[: len(lines)]
    threshold = np.quantile(lines[~is_threat], 1 - false_alarms, method="higher")
    flagged, voiced = lines > threshold, np.char.startswith(corpus.files, "voice-")
    print(
        f"{label}: {flagged[is_threat].mean():.1%} found at {false_alarms:.1%} false alarms;"
        f" in held-out voices {flagged[is_threat & voiced].mean():.1%}"
        f" at {flagged[~is_threat & voiced].mean():.1%}"
    )
    return threshold


def calibrated(corpus, kernel, fit, false_alarms, label):
    """(the fit to all the lines, the held-out score of each row), both with the threshold at zero"""
    scores = held_out_scores(corpus, kernel, fit)
    threshold = threshold_for(corpus, scores, false_alarms, label)
    votes, bias = fit(corpus, kernel, corpus.teaches)
    return Fit(votes, (bias - threshold).astype(np.float32)), scores - threshold


def feature_shares(corpus):
    return np.array([FEATURE_SHARES.get(name[0], 1.0) for name in corpus.names], np.float32)


def words_kernel(corpus):
    sums = corpus.features @ corpus.word_vectors
    shared = corpus.features.multiply(feature_shares(corpus)).tocsr() @ corpus.features.T
    return shared.toarray() + WORD_VECTOR_SHARE * (sums @ sums.T)


def feature_weights(corpus, fit):
    """The words' kernel is linear, so its votes come down to one weight for each feature.

    That goes for the word vectors too: a word that no line uses gets the weight of those that mean the same.
    """
    totals = corpus.features.T @ fit.votes
    by_meaning = corpus.word_vectors @ (corpus.word_vectors.T @ totals)
    return (
        totals * feature_shares(corpus)[:, None] + WORD_VECTOR_SHARE * by_meaning + bonuses(corpus)[:, None]
    )


def in_steps(weights):
    steps = np.round(weights / STEP)
    return np.asfortranarray(steps.astype(np.int8 if abs(steps).max() < 128 else np.int16))


def train(corpus):
    is_threat = corpus.is_threat[: len(corpus.files)]
    print(f"{is_threat.sum()} threats and {(~is_threat).sum()} benign lines. In cross-validation:")
    kernel = words_kernel(corpus)
    quick, quick_scores = calibrated(corpus, kernel, fit_any_kind, FALSE_ALARMS_BY_WORDS, "the quick score")
    alone, _ = calibrated(corpus, kernel, fit_each_kind, FALSE_ALARMS_BY_WORDS, "words alone")
    kernel += SENTENCE_VECTOR_SHARE * likeness(corpus.vectors, corpus.vectors)
    full, full_scores = calibrated(corpus, kernel, fit_each_kind, FALSE_ALARMS_BY_MEANING, "with vectors")
    caught = is_threat & (corpus.by_line(full_scores) > 0)
    weights = [feature_weights(corpus, fit) for fit in (quick, alone, full)]
    kept = np.flatnonzero(abs(np.hstack(weights)).max(axis=1) >= SMALLEST_WEIGHT)
    examples = full.votes.any(axis=1)
    return {
        "names": np.frombuffer("\n".join(corpus.names[index] for index in kept).encode(), np.uint8),
        "quick": in_steps(weights[0][kept, 0]),
        "alone": in_steps(weights[1][kept]),
        "beside_vector": in_steps(weights[2][kept]),
        "examples": in_steps(corpus.vectors[examples]),
        "votes": (full.votes[examples] * SENTENCE_VECTOR_SHARE).astype(np.float16),
        "quick_bias": quick.bias[0],
        "alone_bias": alone.bias,
        "vector_bias": full.bias,
        "gate": np.quantile(corpus.by_line(quick_scores)[caught], 1 - KEPT_BY_GATE, method="lower"),
    }


if __name__ == "__main__":
    np.savez_compressed(WEIGHTS, **train(Corpus(real_embed())))
