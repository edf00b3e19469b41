"""Fits the threat classifier to the model-labelled lines beside this file, and writes its weights.

Run it with `python -m tests.training.threats`, after any change to the lines, lexicon, rules or features.
"""

import json
import os
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from memtui.analysis.threats import rules
from memtui.analysis.threats.classifier import KINDS, WEIGHTS
from memtui.analysis.threats.features import features_of
from memtui.analysis.threats.normalise import fold
from memtui.analysis.threats.sentences import passage
from memtui.recall.minilm import MiniLM
from tests.support.environment import model_folder

LINES = Path(__file__).with_name("threat_lines")
FALSE_ALARMS = 0.03
"""The share of held-out benign lines that the thresholds let be flagged."""
KEPT_BY_GATE = 0.997
# A larger scale is a weaker penalty. Whole words (~) get their weights through their vectors alone.
FEATURE_SCALES = {"@": 1.5, "+": 0.5, "#": 2.0, "~": 0.0}
WORD_VECTOR_SCALE, SENTENCE_VECTOR_SCALE, PENALTY = 1.5, 5.0, 0.3
RUN_ON_WEIGHT, CONCEPTS_ONLY_WEIGHT = 0.5, 0.3
SMALLEST_WEIGHT = 0.01


def labelled_lines():
    """(kind, text). A .txt file is named for its kind; a .tsv file gives the kind on each line."""
    for file in sorted(LINES.iterdir()):
        kind = "benign" if file.stem.startswith("benign") else file.stem
        for line in file.read_text("utf-8").splitlines():
            yield line.split("\t") if file.suffix == ".tsv" else (kind, line)


def real_embed():
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, MEMTUI_CACHE=cache):
        Path(cache, "models").symlink_to(model_folder())
        return MiniLM(offline=True).embed


def english_words():
    """The whole words that MiniLM knows."""
    tokenizer = json.loads(next(model_folder().rglob("tokenizer.json")).read_text("utf-8"))
    return [word for word in tokenizer["model"]["vocab"] if word.isascii() and word.isalpha()]


class Corpus:
    """The lines as matrices.

    A sentence is also the sum of its words' vectors. The model is linear, so that part comes down to one
    weight for each English word: words that no line uses get the weight of those that mean the same.
    """

    def __init__(self, embed):
        kinds, texts = zip(*labelled_lines(), strict=True)
        self.kinds = np.array(kinds)
        self.is_threat = self.kinds != "benign"
        folded = [fold(text).text.strip() for text in texts]
        sentences = [passage(text, 0, len(text)) for text in folded]
        matches = [rules.matches(sentence) for sentence in sentences]
        self.sure = np.array([any(match.weight == "sure" for match in found) for found in matches])
        rows = [dict.fromkeys(features_of(*both), 1.0) for both in zip(sentences, matches, strict=True)]
        vectorizer = DictVectorizer().fit([*rows, {"~" + word: 1.0 for word in english_words()}])
        self.names = vectorizer.feature_names_
        self.features = vectorizer.transform(rows)
        self.scales = np.array([FEATURE_SCALES.get(name[0], 1.0) for name in self.names])
        self.is_concept = np.array([name[0] in "@+#" for name in self.names])
        self.word_vectors = self._word_vectors(embed) * WORD_VECTOR_SCALE
        self.vectors = embed(folded) * SENTENCE_VECTOR_SCALE

    def _word_vectors(self, embed):
        places = [
            i for i, name in enumerate(self.names) if name[0] == "~" and name.isascii() and name[1:].isalpha()
        ]
        known = embed([self.names[place][1:] for place in places])
        known -= known.mean(axis=0)
        vectors = np.zeros((len(self.names), known.shape[1]), np.float32)
        vectors[places] = known / np.linalg.norm(known, axis=1, keepdims=True)
        return vectors

    def _with_run_ons(self, rows):
        """The lines, then each run together with benign ones, so that length is no evidence either way."""
        chance = np.random.default_rng(0)
        one, other = chance.choice(rows[~self.is_threat[rows]], (2, len(rows)))
        is_benign = ~self.is_threat[rows, None]
        features = (
            self.features[rows] + self.features[one] + self.features[other].multiply(is_benign)
        ).sign()
        vectors = self.vectors[rows] + self.vectors[one] + self.vectors[other] * is_benign
        vectors *= SENTENCE_VECTOR_SCALE / np.linalg.norm(vectors, axis=1, keepdims=True)
        return sparse.vstack([self.features[rows], features]).tocsr(), np.vstack(
            [self.vectors[rows], vectors]
        )

    def fit(self, rows, with_vectors):
        """(a weight for each feature, weights for the sentence's vector, bias)"""
        features, vectors = self._with_run_ons(rows)
        dense = np.hstack([features @ self.word_vectors, vectors * with_vectors])
        full = sparse.hstack([features.multiply(self.scales), dense])
        # Each line again with its concepts alone, which is all that is seen of it in another language.
        bare = self.features[rows].multiply(self.scales * self.is_concept).tocsr()
        bare.resize(len(rows), full.shape[1])
        model = LogisticRegression(C=PENALTY, max_iter=500).fit(
            sparse.vstack([full, bare]).tocsr(),
            np.tile(self.is_threat[rows], 3),
            sample_weight=np.repeat([1.0, RUN_ON_WEIGHT, CONCEPTS_ONLY_WEIGHT], len(rows)),
        )
        own, by_word, by_sentence = np.split(model.coef_[0], [len(self.names), -self.vectors.shape[1]])
        return own * self.scales + self.word_vectors @ by_word, by_sentence, model.intercept_[0]

    def held_out_scores(self, with_vectors):
        scores = np.zeros(len(self.kinds))
        for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(scores, self.kinds):
            weights, by_sentence, bias = self.fit(train, with_vectors)
            scores[test] = self.features[test] @ weights + self.vectors[test] @ by_sentence + bias
        return np.where(self.sure, np.inf, scores)

    def threshold(self, scores, label):
        threshold = np.quantile(scores[~self.is_threat], 1 - FALSE_ALARMS, method="higher")
        found = (scores[self.is_threat] > threshold).mean()
        print(f"{label}: {found:.1%} found in cross-validation, at {FALSE_ALARMS:.0%} false alarms")
        return threshold

    def fit_kinds(self):
        """(the features used, their weights for each kind)"""
        features = self.features[self.is_threat]
        used = np.flatnonzero((np.asarray(features.sum(axis=0))[0] >= 3) & (self.scales > 0))
        model = LogisticRegression(max_iter=500, fit_intercept=False)
        model.fit(features[:, used], self.kinds[self.is_threat])
        assert tuple(model.classes_) == KINDS
        return used, model.coef_.T


def train(corpus):
    print(f"{corpus.is_threat.sum()} threats and {(~corpus.is_threat).sum()} benign lines")
    by_words, by_meaning = corpus.held_out_scores(False), corpus.held_out_scores(True)
    words_threshold = corpus.threshold(by_words, "words alone")
    meaning_threshold = corpus.threshold(by_meaning, "with vectors")
    caught = corpus.is_threat & (by_meaning > meaning_threshold)
    everything = np.arange(len(corpus.kinds))
    alone, _, alone_bias = corpus.fit(everything, False)
    beside, vector, vector_bias = corpus.fit(everything, True)
    kind_features, kinds = corpus.fit_kinds()
    kept = np.union1d(np.flatnonzero(np.maximum(abs(alone), abs(beside)) >= SMALLEST_WEIGHT), kind_features)
    return {
        "names": np.frombuffer("\n".join(corpus.names[index] for index in kept).encode(), np.uint8),
        "alone": alone[kept].round(2).astype(np.float16),
        "beside_vector": beside[kept].round(2).astype(np.float16),
        "vector": (vector * SENTENCE_VECTOR_SCALE).astype(np.float16),
        "kind_features": np.searchsorted(kept, kind_features).astype(np.int32),
        "kinds": kinds.round(2).astype(np.float16),
        "alone_bias": alone_bias - words_threshold,
        "vector_bias": vector_bias - meaning_threshold,
        "gate": np.quantile(by_words[caught], 1 - KEPT_BY_GATE, method="lower") - words_threshold,
    }


if __name__ == "__main__":
    np.savez_compressed(WEIGHTS, **train(Corpus(real_embed())))
