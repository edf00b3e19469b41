import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.recall.rank import MIN_SCORE, RankIndex
from tools.evaluation import recall as evaluation

NOTES = [
    "The press logs each batch, and the batch size is read from the press settings.",
    "BatchSize is ignored by cellar/tanks/press_run.py when the tank is full.",
    "Fermentation stalls with E4012 below twelve degrees.",
    "Labels come from cellar/labels/press_run.py, by way of PgBouncer.",
    "収穫は九月に始まります。",
    "发酵温度不能超过三十度。",
    "The rosé is bottled in March.",
    "Migrations are reviewed by two people.",
    "Call Barrel.top_up() weekly; pass --dry-run-only to see what it would do.",
    "अंगूर की कटाई सितंबर में होती है।",
]


def unit_rows(count, seed=0):
    rows = np.random.default_rng(seed).standard_normal((count, 384), np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def relevant(query, texts=NOTES):
    scores = RankIndex(texts, None).scores(query, None)
    return [row for row in np.argsort(-scores) if scores[row] >= MIN_SCORE]


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("BatchSize", 1),
        ("batchsize", 1),
        ("why does the press log E4012 for each batch?", 2),
        ("e4012", 2),
        ("labels/press_run.py", 3),
        ("src/cellar/tanks/press_run.py", 1),
        ("labels/press_run.py:88", 3),
        ("pgbouncer", 3),
        ("`top_up`", 8),
        ("what is --dry-run-only", 8),
    ],
)
def test_an_exact_name_comes_first_even_when_the_model_prefers_another(query, row):
    vectors = unit_rows(len(NOTES))
    assert RankIndex(NOTES, vectors).scores(query, vectors[0]).argmax() == row
    assert relevant(query)[0] == row


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("stalled fermenting", 2),
        ("収穫はいつ", 4),
        ("发酵的温度", 5),
        ("rose bottling", 6),
        ("add a column", 7),
        ("कटाई कब", 9),
    ],
)
def test_keywords_alone_find_the_entry_and_no_other(query, row):
    assert relevant(query) == [row]


@pytest.mark.parametrize("query", ["", "  ", "what is the", "submarine periscope", "?!"])
def test_a_query_that_matches_nothing_finds_nothing(query):
    assert relevant(query) == []


def test_prose_with_dots_and_slashes_names_nothing():
    texts, vectors = ["Bottle in spring.", "Corks and/or caps, e.g. screw caps."], unit_rows(2)
    assert RankIndex(texts, vectors).scores("seasons and/or months, e.g. May", vectors[0]).argmax() == 0


def test_a_store_of_one_entry_or_none():
    vectors = unit_rows(2)
    assert relevant("rosé wine", NOTES[6:7]) == [0]
    assert RankIndex(NOTES[:1], vectors[:1]).scores("other words", vectors[0])[0] > 0.5
    assert RankIndex(NOTES[:1], vectors[:1]).scores("other words", vectors[1])[0] < MIN_SCORE
    assert RankIndex([], vectors[:0]).scores("anything", vectors[0]).shape == (0,)


def test_huge_odd_texts_are_indexed():
    texts = [unit * (200_000 // len(unit)) for unit in ("a", "-", "a.", "A", "\u0301\u0316", "葡", "a-")]
    assert relevant("rosé", [*texts, NOTES[6]]) == [len(texts)]


texts_in_a_store = st.lists(st.sampled_from([*NOTES, "\ud800"]) | st.text(max_size=20), max_size=12)


@given(texts_in_a_store, texts_in_a_store, st.sampled_from(NOTES) | st.text(), st.booleans())
def test_a_rebuilt_index_scores_as_a_fresh_one_and_within_bounds(before, after, query, with_vectors):
    vectors, query_vector = (unit_rows(len(after)), unit_rows(1)[0]) if with_vectors else (None, None)
    fresh = RankIndex(after, vectors).scores(query, query_vector)
    rebuilt = RankIndex(after, vectors, previous=RankIndex(before, None)).scores(query, query_vector)
    assert np.array_equal(fresh, rebuilt)
    assert fresh.dtype == np.float32 and fresh.shape == (len(after),)
    assert ((fresh >= 0) & (fresh <= 1)).all()


def test_with_the_real_model_it_finds_more_than_plain_cosine(with_model):
    project = [evaluation.Collection(evaluation.DATA / "recall-quillstack", *evaluation.real_parts())]
    ours, cosine = (
        evaluation.answers(project, evaluation.METHODS[name]) for name in ("memtui", "plain cosine")
    )
    assert evaluation.share_found(ours) > evaluation.share_found(cosine)
    assert evaluation.share_first(evaluation.of_kind(ours, "identifier")) == 1
