"""Fits the weights of the finished-work detector: python -m tools.training.finished

It learns from the corpus's tuning projects and from the notes in finished_notes/. The threshold has the
best F0.5, which favours precision, with each project scored by weights that never saw it.
"""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import fbeta_score

from memtui.detectors.finished import WEIGHTS
from memtui.detectors.finished.signs import signs_of
from memtui.model import Entry
from tools.evaluation import corpus
from tools.evaluation.upkeep import note_of

NOTES = Path(__file__).with_name("finished_notes")
BETA = 0.5


class Example(NamedTuple):
    entry: Entry
    finished: bool
    project: str
    source: str


def examples():
    def real(kind, project, path, source):
        text = corpus.projects()[project]["files"][path]
        return Example(note_of(path, text), kind == "finished", project, source)

    for row in corpus.labels():
        if row["kind"] in ("finished", "lasting"):
            yield real(row["kind"], row["project"], row["a"]["path"], "the corpus's labels")
    for line in (NOTES / "labels.tsv").read_text("utf-8").splitlines()[1:]:
        yield real(*line.split("\t"), "added labels")
    for number, block in enumerate((NOTES / "written.txt").read_text("utf-8").split("\n== ")[1:]):
        head, _, text = block.partition("\n")
        kind, file, note_type, description = map(str.strip, head.split("|"))
        entry = Entry(text, type=note_type, fields=(("file", file), ("description", description)))
        yield Example(entry, kind == "finished", f"written {number % 4}", "written notes")


def fit(signs, finished, shares):
    """Return a logistic regression's weights, none negative, and its bias."""

    def loss(fitted):
        weights, scores = fitted[:-1], signs @ fitted[:-1] + fitted[-1]
        errors = shares * (expit(scores) - finished)
        value = shares @ (np.logaddexp(0, scores) - finished * scores) + weights @ weights / 2
        return value, np.append(errors @ signs + weights, errors.sum())

    bounds = [(0, None)] * signs.shape[1] + [(None, None)]
    *weights, bias = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return np.array(weights), bias


def main():
    everything = list(examples())
    signed = {example: signs.signed() for example in everything if (signs := signs_of(example.entry))}
    signs = np.array([list(row.values()) for row in signed.values()], float)
    finished = np.array([example.finished for example in signed])
    projects = np.array([example.project for example in signed])
    # Two projects hold most of the labels, and must not decide alone.
    sizes = Counter((example.project, example.finished) for example in signed)
    shares = np.array([sizes[example.project, example.finished] ** -0.5 for example in signed])
    shares /= shares.mean()

    scores = np.zeros(len(signs))
    for project in set(projects):
        rest = projects != project
        weights, bias = fit(signs[rest], finished[rest], shares[rest])
        scores[~rest] = signs[~rest] @ weights + bias
    threshold = max(
        scores, key=lambda cut: fbeta_score(finished, scores >= cut, beta=BETA, sample_weight=shares)
    )
    found = [example for example, score in zip(signed, scores, strict=True) if score >= threshold]
    for source, total in Counter(example.source for example in everything if example.finished).items():
        right = [example.finished for example in found if example.source == source]
        print(f"{source}: {sum(right)} of {total} found, {len(right) - sum(right)} false")

    weights, bias = fit(signs, finished, shares)
    named = dict(zip(next(iter(signed.values())), weights.round(3).tolist(), strict=True))
    WEIGHTS.write_text(
        json.dumps({"weights": named, "threshold": round(threshold - bias, 3)}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
