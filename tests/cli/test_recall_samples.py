"""What the owners' own code gave for the shared samples, reproduced through `recall` and `boot`."""

import json

import pytest

from tests.support.commands import done
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.pottery import ids


def test_agent_memory(shared):
    folder = shared("samples/agent-memory/format2")
    expected = json.loads((folder / "expected-recall.json").read_text())
    flags = "--store", folder, "--as-of", expected["now"]
    for case in expected["queries"]:
        answer = done("recall", case["query"], *flags)
        scores = [{"id": hit["id"], "score": pytest.approx(hit["score"], abs=2e-4)} for hit in answer["hits"]]
        assert scores == case["recall"]
        assert answer["budget"] == expected["budget_tokens"]
        assert ids(done("boot", case["query"], *flags)) == [case["boot_handoff"], *case["boot_ids"]]
    assert done("boot", *flags)["context"] == expected["session_start_hook"].rpartition("\n\n")[0]


@pytest.mark.parametrize("layout", ["gob", "sqlite"])
def test_gortex(shared, layout):
    samples = shared("samples/gortex")
    ranked = {entry["ID"] for entry in json.loads((samples / "gob/expected.json").read_text())["Entries"]}
    for case in json.loads((samples / "expected-surface.json").read_text())["cases"]:
        # A stop word alone is a request with no task.
        query = " ".join([case["task"] or "the", *(case["symbol_ids"] or ()), *(case["file_paths"] or ())])
        hits = done("recall", query, "--store", samples / layout, "--as-of", "2028-01-01")["hits"]
        assert [(hit["id"], hit["score"]) for hit in hits if hit["id"] in ranked] == [
            (hit["id"], round(hit["score"], 4)) for hit in case["hits"]
        ]


@pytest.mark.parametrize(
    ("sample", "store", "words", "expected"),
    [
        ("mimi/json", "", ["boot"], "expected-context-7be04c61.txt"),
        ("timmy", "project", ["boot"], "expected-context.txt"),
        ("openchamber", "config", ["boot"], "expected-index.txt"),
        ("mcp-memory", "", ["boot"], "read_graph.txt"),
        ("mcp-memory", "", ["recall", "5433"], "search_nodes-5433.txt"),
    ],
)
def test_a_context(shared, sample, store, words, expected):
    folder = shared(f"samples/{sample}")
    answer = done(*words, "--store", folder / store, "--reveal")
    assert answer["context"].rstrip("\n") == (folder / expected).read_text().rstrip("\n")
    # mimi's releases disagree on an entry whose files are gone, as they are from the sample.
    assert (answer["exact"], answer["budget"]) == (sample != "mimi/json", None)
