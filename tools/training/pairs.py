"""Trains the judge of pairs: `python -m tools.training.pairs` rewrites its weights.

It learns from the development sets alone, and prints how it does on families that it was not shown.
"""

import json
from collections import Counter
from itertools import product

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from memtui.detectors.pairs import network
from memtui.detectors.pairs.features import SENSE_FEATURES, StatementPair
from memtui.detectors.pairs.statement import Statement
from tools.evaluation.pairs import DEVELOPMENT, Pair, families

MEMBERS, HIDDEN, PENALTY = 5, 8, 10.0
WORDING_PENALTY, WORDING_SHARE = 6.0, 0.4
PLAINLY_WORDED = ("pairs-development.txt", "pairs-notebooks.txt")


def examples(embed):
    """Gives (family, pair): the written pairs, those that follow from them, and near strangers."""
    for name in DEVELOPMENT:
        written = {f"{name} {number}": family for number, family in enumerate(families(name))}
        for key, family in written.items():
            yield from ((key, pair) for pair in [*family, *derived(family)])
        yield from strangers(written, embed)


def derived(family):
    for same, other in product(family, family):
        if same.kind in ("paraphrase", "reorder") and other.label != "duplicate":
            yield Pair(same.b, other.b, other.label, "derived")
        elif same.kind == other.kind == "paraphrase" and same.b < other.b:
            yield Pair(same.b, other.b, "duplicate", "derived")


def strangers(written, embed):
    """From one file only: another file may well state the same fact."""
    owners = {text: key for key, family in written.items() for pair in family for text in pair[:2]}
    texts = list(owners)
    vectors = embed(texts)
    for a, b in np.argwhere(np.triu(vectors @ vectors.T, 1) > 0.55):
        if owners[texts[a]] != owners[texts[b]]:
            yield owners[texts[a]], Pair(texts[a], texts[b], "distinct", "stranger")


def table(pairs, embed):
    """The features of each pair, with the cosine last."""
    cosines = (embed([pair.a for pair in pairs]) * embed([pair.b for pair in pairs])).sum(axis=1)
    rows = [StatementPair(Statement(pair.a), Statement(pair.b)).features() for pair in pairs]
    return np.column_stack([np.array(rows, float), cosines])


def fit(rows, pairs, groups):
    """Two committees as one network. Rival values are near in sense, so one sees only the wording."""
    plain = np.flatnonzero([group.startswith(PLAINLY_WORDED) for group in groups])
    blinded = rows[plain]
    blinded[:, :SENSE_FEATURES] = 0
    wording = committee(blinded, [pairs[index] for index in plain], WORDING_PENALTY, WORDING_SHARE)
    wording.inner[:SENSE_FEATURES] = 0
    senses = committee(rows, pairs, PENALTY, 1 - WORDING_SHARE)
    return network.Network(
        np.hstack([senses.inner, wording.inner]),
        np.hstack([senses.inner_bias, wording.inner_bias]),
        np.vstack([senses.outer, wording.outer]),
        senses.outer_bias + wording.outer_bias,
    )


def committee(rows, pairs, penalty, share):
    """Several small networks, laid side by side as one whose output is their mean, times `share`."""
    labels = [network.LABELS.index(pair.label) for pair in pairs]
    weights = [0.35 if pair.kind == "derived" else 1 for pair in pairs]
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    members = [
        MLPClassifier((HIDDEN,), alpha=penalty, solver="lbfgs", max_iter=150, random_state=seed).fit(
            (rows - mean) / spread, labels, sample_weight=weights
        )
        for seed in range(MEMBERS)
    ]
    inner = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    return network.Network(
        inner,
        np.hstack([member.intercepts_[0] for member in members]) - mean @ inner,
        np.vstack([member.coefs_[1] for member in members]) * share / MEMBERS,
        np.mean([member.intercepts_[1] for member in members], axis=0) * share,
    )


def held_out(rows, pairs, groups):
    """The chances that each pair gets from a network that never saw its family."""
    chances = np.zeros((len(pairs), len(network.LABELS)))
    for shown, hidden in GroupKFold(5).split(rows, groups=groups):
        trained = fit(rows[shown], [pairs[index] for index in shown], [groups[index] for index in shown])
        chances[hidden] = [trained.chances(row) for row in rows[hidden]]
    return chances


def main(embed):
    groups, pairs = zip(*examples(embed), strict=True)
    rows = table(pairs, embed)
    saved = {}
    for name, columns in (("meaning", rows), ("words", rows[:, :-1])):
        guesses = held_out(columns, pairs, groups).argmax(axis=1)
        right = Counter(p.kind for p, g in zip(pairs, guesses, strict=True) if network.LABELS[g] == p.label)
        print(
            name, {kind: f"{right[kind]}/{count}" for kind, count in Counter(p.kind for p in pairs).items()}
        )
        saved[name] = [layer.round(4).tolist() for layer in fit(columns, pairs, groups)]
    network.WEIGHTS.write_text(json.dumps(saved, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    from memtui.embeddings.minilm import MiniLM

    main(MiniLM().embed)
