"""How much of what is relevant memtui's ranking finds, beside plain cosine.

Run it with `python -m tools.evaluation.recall`.
"""

import json
import os
import tempfile
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from statistics import mean
from unittest import mock

import numpy as np

from memtui.embeddings.minilm import MiniLM
from memtui.embeddings.tokens import TokenCounter
from memtui.recall.answers import Question
from memtui.recall.rank import MIN_SCORE, RankIndex
from tests.support.environment import SHARED, model_folder, scratch_environment
from tests.support.pottery import scanned_core, write_notes
from tests.support.tokenizer import install_table

DATA = Path(__file__).parent / "data"
PROJECTS = ("orchard", "quillstack", "emberfall")
KINDS = ("paraphrase", "identifier", "task")
HITS, BUDGET = 5, 300


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


class Collection:
    """One project's entries and queries, and the ways to score them."""

    def __init__(self, prefix, model, counter):
        self.entries = read_rows(Path(f"{prefix}-entries.jsonl"))
        self.queries = read_rows(Path(f"{prefix}-queries.jsonl"))
        texts = [entry["text"] for entry in self.entries]
        self.costs = [counter.count(text) for text in texts]
        self.vectors = model.embed(texts)
        self.query_vectors = model.embed([query["query"] for query in self.queries])
        self.index = RankIndex(texts, self.vectors)

    def cosine(self, query, vector):
        """With no floor, which favours it."""
        return self.pack(self.vectors @ vector, -1)

    def cosine_with_floor(self, query, vector):
        """agent-memory's floor for this model."""
        return self.pack(self.vectors @ vector, 0.2)

    def memtui(self, query, vector):
        return self.pack(self.index.scores(query, vector), MIN_SCORE)

    def keywords(self, query, vector):
        return self.pack(self.index.scores(query, None), MIN_SCORE)

    def through_the_core(self, query, vector):
        """As `memtui recall --rules memtui` gives it, with ids, marks, clusters and withholding."""
        answer = self.core.preview.answer(Question(query, "memtui", k=HITS, budget=BUDGET))
        return [self.entries[row.tracked.position]["id"] for row in answer.hits]

    @cached_property
    def core(self):
        """On a store of these entries, none of them reviewed yet."""
        folder = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
        return scanned_core(write_notes(folder, [(entry["text"], "fact", 0) for entry in self.entries]))

    def pack(self, scores, floor):
        hits, room = [], BUDGET
        for row in np.argsort(-scores, kind="stable"):
            if len(hits) < HITS and scores[row] >= floor and self.costs[row] <= room:
                hits.append(self.entries[row]["id"])
                room -= self.costs[row]
        return hits


METHODS = {
    "plain cosine": Collection.cosine,
    "memtui": Collection.memtui,
    "memtui recall": Collection.through_the_core,
    "memtui, no model": Collection.keywords,
}


def answers(collections, method):
    """Each query with its hits."""
    return [
        (query, method(collection, query["query"], vector))
        for collection in collections
        for query, vector in zip(collection.queries, collection.query_vectors, strict=True)
    ]


def share_found(answered):
    found = sum(len(set(hits) & set(query["relevant"])) for query, hits in answered)
    return found / sum(len(query["relevant"]) for query, _ in answered)


def share_first(answered):
    return mean(bool(hits) and hits[0] in query["relevant"] for query, hits in answered)


def of_kind(answered, kind):
    return [(query, hits) for query, hits in answered if query["kind"] == kind]


def print_table(title, collections):
    print(f"\nRecall, {HITS} hits in {BUDGET} tokens: {title}")
    columns = ("found", "per query", *KINDS, "first hit", "name first")
    print(" " * 18 + "".join(f"{column:>12}" for column in columns))
    for name, method in METHODS.items():
        answered = answers(collections, method)
        figures = (
            share_found(answered),
            mean(share_found([answer]) for answer in answered),
            *(share_found(of_kind(answered, kind)) for kind in KINDS),
            share_first(answered),
            share_first(of_kind(answered, "identifier")),
        )
        print(f"{name:18}" + "".join(f"{figure:12.1%}" for figure in figures))


def print_off_topic(collections, model):
    queries = (DATA / "recall-off-topic.txt").read_text(encoding="utf-8").splitlines()
    pairs = list(zip(queries, model.embed(queries), strict=True))
    for name, method in {**METHODS, "plain cosine": Collection.cosine_with_floor}.items():
        silent = mean(not method(collection, *pair) for collection in collections for pair in pairs)
        print(f"{name}: no hit for {silent:.0%} of off-topic queries")


def real_parts():
    with tempfile.TemporaryDirectory() as scratch:
        folders = {"MEMTUI_CACHE": model_folder().parent, "TIKTOKEN_CACHE_DIR": install_table(scratch)}
        with mock.patch.dict(os.environ, {name: str(folder) for name, folder in folders.items()}):
            counter = TokenCounter(offline=True)
            counter.load()
            return MiniLM(offline=True), counter


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory() as home:
        environment = scratch_environment(Path(home)) | {"TIKTOKEN_CACHE_DIR": str(install_table(home))}
        (cache := Path(environment["MEMTUI_CACHE"])).mkdir()
        (cache / "models").symlink_to(model_folder())
        with mock.patch.dict(os.environ, environment, clear=True):
            yield


@scratch_home()
def report() -> None:
    model, counter = real_parts()
    own = [Collection(DATA / f"recall-{project}", model, counter) for project in PROJECTS]
    print_table("the tuning sets", own)
    print_off_topic(own, model)
    if (SHARED / "eval" / "recall-entries.jsonl").exists():
        print_table("the held-out set", [Collection(SHARED / "eval" / "recall", model, counter)])
    else:
        print("\nThe held-out set is not beside this checkout.")


if __name__ == "__main__":
    report()
