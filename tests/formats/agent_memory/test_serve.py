import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui import FastEmbedEmbedder, HashingEmbedder, MemoryStore
from memtui.formats.agent_memory import AgentMemory
from memtui.formats.agent_memory.hash_embedder import hashing_vector, pack
from memtui.model import Add
from tests.formats.examples.agent_memory import DAY, MEMORIES, NOW
from tests.support.agent_memory_owner import Owner, embed, stamp
from tests.support.stores import EstimateTools, load, save, serve
from tools.benchmarks.memory_store import made_up_memories


def ids(served):
    return [hit.entry.id for hit in served.hits]


def reasons(served):
    return {left.entry.text.split()[0]: left.why for left in served.left_out}


def test_the_hashing_embedder_gives_the_sample_vectors(shared):
    for sample in json.loads(shared("samples/agent-memory/hashing-vectors.json").read_text())["vectors"]:
        (vector,) = HashingEmbedder().embed([sample["text"]])
        assert {str(slot): value for slot, value in enumerate(vector.tolist()) if value} == sample["nonzero"]
        assert pack(hashing_vector(sample["text"], 512)) == sample["base64_float16"]


@given(st.text("abThe 9éİ-_領\n"))
def test_the_hashing_embedder_agrees_with_the_owner(text):
    assert HashingEmbedder().embed([text])[0] == pytest.approx(embed(text), abs=1e-6)


def test_the_sample_gives_the_expected_rankings_and_start_text(shared):
    folder = shared("samples/agent-memory/format2")
    (store,), expected = (
        AgentMemory.recognise(folder),
        json.loads((folder / "expected-recall.json").read_text()),
    )
    now = datetime.fromisoformat(expected["now"]).timestamp()
    for case in expected["queries"]:
        hits = serve(store, case["query"], now).hits
        scores = [{"id": hit.entry.id, "score": pytest.approx(hit.score, abs=1e-4)} for hit in hits]
        assert scores == case["recall"]
        assert ids(serve(store, case["query"], now, boot=True)) == [case["boot_handoff"], *case["boot_ids"]]
    assert serve(store, now=now).text == expected["session_start_hook"].rpartition("\n\n")[0]


@pytest.mark.parametrize("version", [2, 3])
def test_recall_is_the_owners_at_every_budget_and_after_its_writes(make, version):
    memories = made_up_memories(150)
    store = make(version, memories=memories)
    owner, now = Owner(store.path, version), max(when for _, _, when in memories)
    for number, budget in enumerate(range(0, 300, 9)):
        query = " ".join(text.split()[0] for text, _, _ in memories[number : number + 6])
        if number % 4 == 0:
            owner.update(owner.entries[number]["id"], f"{query} again")
            owner.forget(owner.entries[-1]["id"])
        served, expected = (
            serve(store, query, now, budget=budget, min_score=0.05),
            owner.recall(query, now, 5, budget, 0.05),
        )
        assert served.text == "\n".join(owner.line(entry) for entry, _ in expected)
        assert [hit.score for hit in served.hits] == pytest.approx([score for _, score in expected], abs=1e-4)
        assert sum(hit.tokens for hit in served.hits) == served.tokens <= budget


def test_what_is_left_out_has_its_reason(make):
    store = make(3, lambda payload: payload["entries"][3].update(status="superseded", superseded_by="x"))
    assert reasons(serve(store, "label printer", NOW)) == {"The": "superseded"}
    assert reasons(serve(store, "greenhouse sensors", NOW + 30 * DAY)) == {"Greenhouse": "faded"}
    assert reasons(serve(store, "prices in pence", NOW, budget=20)) == {"Prices": "over budget"}
    assert reasons(serve(store, "prices pence seedlings", NOW, k=1)) == {"Fernway": "past the limit of 1"}
    assert len(serve(store, "greenhouse sensors", NOW + 30 * DAY, decay=False).hits) == 1
    assert not serve(store, "prices in pence", NOW, type="fact").hits


def test_nothing_fades_in_format_1(make):
    assert [[hit.decay for hit in serve(make(v), MEMORIES[4][0], NOW).hits] for v in (1, 2)] == [[1], [0.25]]


def test_format_3_starts_a_session_with_no_heading_and_no_old_handoff(make):
    store = make(3)
    notes = f"- [decision] {MEMORIES[1][0]}\n- [project] {MEMORIES[0][0]}"
    worklog = f"Last session: {MEMORIES[5][0]}"
    assert serve(store, now=NOW).text == f"Last handoff [codex]: {MEMORIES[6][0]}\n{worklog}\n{notes}"
    assert serve(store, now=NOW + 14 * DAY).text == f"{worklog}\n{notes}"
    assert reasons(serve(store, now=NOW + 41 * DAY)) == {"Done:": "expired", "Rewrote": "expired"}


def test_format_3_boots_with_the_handoff_once_and_shows_sources(make):
    store = make(
        3, lambda p: p["entries"][6].update(source={"path": "mail.py", "commit": "0123456789abcdef"})
    )
    details = f"(mem_{7:032d} · r1 · 2026-05-19 · mail.py · 0123456789ab)"
    assert (
        serve(store, "frost warnings", NOW, boot=True).text
        == f"Last handoff [handoff · codex]: {MEMORIES[6][0]} {details}"
    )


def test_estimated_tokens_are_mentioned_only_when_the_budget_is_tight(make):
    store = make()
    assert serve(store, "prices in pence", NOW).inexact is None
    for budget in (15, 22):
        assert "estimates" in serve(store, "prices in pence", NOW, budget=budget).inexact


def test_equal_scores_and_an_unknown_embedder_are_not_called_exact(make):
    assert "equal" in serve(make(memories=MEMORIES[:1] * 2), "seedlings", NOW).inexact
    served = serve(make(2, lambda payload: payload.update(embedder="Homemade")), "prices in pence", NOW)
    assert (ids(served), "lacks this store's embedder" in served.inexact) == (["mem_0002"], True)


def test_a_vector_of_nans_stops_format_3(make):
    store = make(3, lambda payload: payload["entries"][0].update(embedding=pack([float("nan")] * 512)))
    served = serve(store, "prices in pence", NOW)
    assert (served.hits, "is damaged" in served.remark) == ([], True)


def test_a_models_store_is_ranked_by_meaning_with_missing_vectors_filled_in(make, with_model):
    store, tools, model = make(), EstimateTools(), FastEmbedEmbedder()
    MemoryStore(store.path, model).save()
    save(store, load(store), Add("Parcels leave by van each afternoon."))
    assert "model is not loaded" in serve(store, "when do we ship packages?", NOW).inexact
    tools.embed = model.embed
    for query, best in (("when do we ship packages?", "mem_0008"), ("how is money represented?", "mem_0002")):
        served = serve(store, query, NOW, tools)
        assert ids(served)[0] == best and "installed with its model" in served.inexact
    assert serve(store, now=NOW, tools=tools).inexact is None
    store.path.unlink()
    MemoryStore(make(3).path, model).save()
    assert serve(store, "how is money represented?", NOW, tools).inexact is None


def test_format_3_looks_back_past_an_expired_handoff(make):
    handoffs = [
        (text, "handoff", NOW - 36 * DAY) for text in ("Next: mend the pump.", "Next: sow the beans.")
    ]
    store = make(3, lambda payload: payload["entries"][0].update(updated_at=stamp(NOW - DAY)), handoffs)
    for served in (serve(store, now=NOW), serve(store, "pump and beans", NOW, boot=True)):
        assert served.text.startswith("Last handoff") and served.text.count("mend the pump") == 1
        assert [(left.entry.text, left.why) for left in served.left_out] == [(handoffs[1][0], "expired")]


def test_format_2_starts_a_session_with_a_heading_and_blank_lines(make):
    memories = f"Project memories:\n- [decision] {MEMORIES[1][0]}\n- [project] {MEMORIES[0][0]}"
    parts = (f"Last handoff [codex]: {MEMORIES[6][0]}", f"Last session: {MEMORIES[5][0]}", memories)
    assert serve(make(2), now=NOW).text == "\n\n".join(parts)
