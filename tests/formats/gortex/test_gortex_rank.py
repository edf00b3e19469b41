import json
from datetime import datetime

import pytest

from memtui.formats.gortex import GortexDatabase, GortexGob
from memtui.formats.gortex.records import COLUMNS, float32
from tests.formats.examples.gortex import MEMORIES, START, memory, write_gob
from tests.support.stores import load, serve

LATER = 1_800_000_000


@pytest.fixture
def store_of(home):
    return lambda memories: GortexGob(write_gob(home / "memories.gob.gz", memories))


def scores(store, query, now=LATER):
    return [hit.score for hit in serve(store, query, now).hits]


def test_nothing_is_given_at_the_start_of_a_run(store_of):
    served = serve(store_of(MEMORIES), boot=True)
    assert (served.hits, served.text, served.tokens) == ((), "", 0)
    assert "nothing at the start" in served.remark and len(served.left_out) == 6


def test_a_symbol_brings_its_file_and_its_words_are_no_keywords(store_of):
    anchored = memory(1, "Warn about frost.", symbol_ids=["a/frost.go::Warn"], file_paths=["a/frost.go"])
    store = store_of([anchored, memory(2, "Linked.", auto_links=["a/frost.go::Warn"])])
    assert scores(store, "see a/frost.go::Warn().") == [6.0, 3.0]
    assert scores(store, "a/frost.go") == [3.0]
    assert scores(store, "About FROST, frost") == [2.5]


def test_a_word_that_only_looks_like_a_file_gives_keywords(store_of):
    store = store_of([memory(1, "The build needs Node.js 22."), memory(2, "Use TCP/UDP probes.")])
    assert scores(store, "Node.js") == [2.5]
    assert scores(store, "tcp/udp") == [3.5]


def test_recency_counts_for_thirty_days_and_no_confidence_is_full_confidence(store_of):
    store = store_of([memory(0, "Ladders.", confidence=0.0)])
    assert scores(store, "ladders", START / 1e9 + 29 * 86_400) == [2.8]
    assert scores(store, "ladders", START / 1e9 + 31 * 86_400) == [2.5]


def test_ten_are_given_with_bodies_cut_by_bytes(store_of):
    served = serve(store_of([memory(n, "pomme " + "é" * 200) for n in range(12)]), "pomme", LATER)
    assert [hit.text for hit in served.hits] == ["pomme " + "é" * 157 + "…"] * 10
    assert [out.why for out in served.left_out] == ["not in the top 10"] * 2
    assert served.inexact is None


def test_hits_from_several_workspaces_are_not_called_exact(store_of):
    store = store_of([memory(1, "Ladders."), memory(2, "Ladders and vines.", workspace_id="vineyard")])
    assert serve(store, "ladders").inexact and not serve(store, "vines").inexact


@pytest.mark.parametrize(("kind", "folder"), [(GortexGob, "gob"), (GortexDatabase, "sqlite")])
def test_the_samples_read_and_rank_as_gortex_has_them(shared, kind, folder):
    samples = shared("samples/gortex")
    (store,) = kind.recognise(samples / folder)
    expected = json.loads((samples / folder / "expected.json").read_text())
    listed = expected.get("Entries") or [entry for entries in expected.values() for entry in entries]
    records = {entry.id: entry.place.record for entry in load(store).entries}
    assert len(records) == len(listed)
    for theirs in listed:
        for name, gob_name, holds in COLUMNS:
            ours, value = records[theirs["ID"]][name], theirs[gob_name]
            if holds == "time":
                assert ours / 1e9 == pytest.approx(
                    max(datetime.fromisoformat(value).timestamp(), 0), abs=1e-5
                )
            else:
                assert (ours or None) == ((float32(value) if holds == "real" else value) or None)
    first_key = {entry["ID"] for entry in listed[:10]}
    for case in json.loads((samples / "expected-surface.json").read_text())["cases"]:
        # A stop word alone is a request with no task.
        query = " ".join([case["task"] or "the", *(case["symbol_ids"] or ()), *(case["file_paths"] or ())])
        hits = [hit for hit in serve(store, query, LATER).hits if hit.entry.id in first_key]
        assert [hit.entry.id for hit in hits] == [hit["id"] for hit in case["hits"]]
        assert [hit.score for hit in hits] == pytest.approx([hit["score"] for hit in case["hits"]])


@pytest.mark.parametrize(
    ("values", "score"),
    [
        ({"importance": 5}, 3.5),
        ({"pinned": True}, 2.9),
        ({"access_count": 9}, 2.7),
        ({"confidence": 0.5}, 1.25),
    ],
)
def test_importance_a_pin_use_and_confidence_each_change_the_score(store_of, values, score):
    assert scores(store_of([memory(0, "Ladders.", **values)]), "ladders") == [score]
