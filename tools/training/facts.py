"""Trains the judge of short facts: `python -m tools.training.facts` rewrites its weights.

It learns from the development sets alone, and prints how it does on families that it was not shown.
"""

import json
from collections import Counter
from itertools import product

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from memtui.detectors.pairs.facts import network
from memtui.detectors.pairs.facts.judge import FactPair, decide, read_fact
from tools.evaluation.pairs import DEVELOPMENT, Pair, families

MEMBERS, HIDDEN, PENALTY = 4, 8, 8.0
LABELS = network.Chances._fields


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


def fit(rows, pairs):
    """Fit several small networks, and lay them side by side as one whose output is their mean."""
    labels = [LABELS.index(pair.label) for pair in pairs]
    weights = [0.35 if pair.kind == "derived" else 1 for pair in pairs]
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    members = [
        MLPClassifier((HIDDEN,), alpha=PENALTY, solver="lbfgs", max_iter=120, random_state=seed).fit(
            (rows - mean) / spread, labels, sample_weight=weights
        )
        for seed in range(MEMBERS)
    ]
    inner = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    return network.Network(
        inner,
        np.hstack([member.intercepts_[0] for member in members]) - mean @ inner,
        np.vstack([member.coefs_[1] for member in members]) / MEMBERS,
        np.mean([member.intercepts_[1] for member in members], axis=0),
    )


def unseen_chances(rows, pairs, groups):
    """Return the chances that each pair gets from a network that never saw its family."""
    chances = {}
    for shown, hidden in GroupKFold(4).split(rows, groups=groups):
        trained = fit(rows[shown], [pairs[index] for index in shown])
        chances |= {index: trained.chances(rows[index]) for index in hidden}
    return [chances[index] for index in range(len(pairs))]


def main(embed):
    groups, pairs = zip(*examples(embed), strict=True)
    compared = [FactPair(read_fact(pair.a), read_fact(pair.b)) for pair in pairs]
    cosines = (embed([pair.a for pair in pairs]) * embed([pair.b for pair in pairs])).sum(axis=1)
    rows = np.column_stack([np.array([pair.features() for pair in compared], float), cosines])
    saved = {}
    for name, columns in (("meaning", rows), ("words", rows[:, :-1])):
        links = map(decide, compared, unseen_chances(columns, pairs, groups))
        counts = Counter((pair.kind, link and link.kind) for pair, link in zip(pairs, links, strict=True))
        print(name)
        for kind, count in Counter(pair.kind for pair in pairs).items():
            duplicates, conflicts = counts[kind, "duplicate"], counts[kind, "conflict"]
            print(f"  {kind:28} of {count:4}: {duplicates:4} duplicates, {conflicts:4} conflicts")
        saved[name] = [layer.round(4).tolist() for layer in fit(columns, pairs)]
    network.WEIGHTS.write_text(json.dumps(saved, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    from memtui.embeddings.minilm import MiniLM

    main(MiniLM().embed)
