"""Makes the table of word vectors: `python -m tools.training.word_senses` rewrites it in about a minute.

The words are the lower-case ones of cl100k_base, which has the vocabulary of programming and lists common
words first. Their vectors are MiniLM's, reduced to a byte in each of a few dimensions.
"""

import re
from base64 import b64decode
from collections import defaultdict

import numpy as np

from memtui.detectors.pairs import senses
from memtui.detectors.pairs.words import stem
from tests.support.tokenizer import table_path

DIMENSIONS = 96
LEVELS = 15


def vocabulary():
    tokens = (b64decode(line.split()[0]) for line in table_path().read_bytes().splitlines())
    return [token[1:].decode() for token in tokens if re.fullmatch(rb" [a-z]{3,}", token)]


def save(words, vectors):
    forms = defaultdict(list)
    for row, word in enumerate(words):
        forms[stem(word)].append(row)
    table = np.array([vectors[rows].mean(axis=0) for rows in forms.values()])
    table -= table.mean(axis=0)
    _, axes = np.linalg.eigh(table.T @ table)
    table = table @ axes[:, -DIMENSIONS:]
    table = (LEVELS * table / np.abs(table).max(axis=1, keepdims=True)).round().astype(np.int8)
    np.savez_compressed(senses.TABLE, terms=np.frombuffer(" ".join(forms).encode(), np.uint8), vectors=table)


if __name__ == "__main__":
    from memtui.embeddings.minilm import MiniLM

    listed = vocabulary()
    save(listed, MiniLM().embed(listed))
