"""A budget, once set, is never passed: by any format, under either rules, with either way of counting."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.embeddings import token_table
from memtui.recall.answers import Question
from tests.conformance.specimen import EXAMPLES, MODULES
from tests.support.commands import done
from tests.support.mcp_client import PLANTED
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.pottery import rewrite, scanned_core, use_real_tokenizer, write_notes

LABELS_ARE_FREE = ("agent_memory:format1", "agent_memory:format2")
"""These owners charge for a memory's text and not for the label before it, and the preview follows them."""
budgets = st.integers(0, 120) | st.integers(0, 700)
_table_read_once = cache(token_table.load)


@pytest.fixture(params=["estimate", "cl100k_base"])
def tokenizer(request, monkeypatch, home):
    if request.param != "estimate":
        use_real_tokenizer(monkeypatch, home)
        monkeypatch.setattr(token_table, "load", _table_read_once)
    return request.param


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_budget_is_never_passed(name, tokenizer, home, project):
    module, example = name.split(":")
    path = MODULES[module].EXAMPLES[example](home, project)
    with scanned_core(path) as core:
        assert core.text_tools.tokens.name == tokenizer
        count, texts = core.text_tools.count, [tracked.entry.full_text for tracked in core.queues().living]
        words = st.lists(
            st.sampled_from(sorted({word for text in texts for word in text.split()})), max_size=6
        )
        seen = set()

        @settings(max_examples=25)
        @given(words.map(" ".join), budgets, st.none() | st.integers(0, 9))
        def holds(query, budget, k):
            for rules, boot in (("owner", False), ("owner", True), ("memtui", False), ("memtui", True)):
                for store in core.queues().open_stores if rules == "owner" else [None]:
                    answer = core.preview.answer(Question(query, rules, boot, k, budget, 0.0, store=store))
                    assert answer.budget == budget
                    assert sum(row.tokens for row in answer.hits) <= budget >= answer.tokens
                    if answer.rules == "owner" and name in LABELS_ARE_FREE:
                        assert sum(count(row.text) for row in answer.hits) <= budget
                        assert (count(answer.text) > budget) == ("with its labels" in str(answer.remarks))
                    else:
                        assert count(answer.text) <= budget
                    seen.update((rules, row.why) for row in (*answer.hits, *answer.left_out))

        holds()
        assert seen >= {(rules, why) for rules in ("owner", "memtui") for why in ("", "over budget")}

    for command, rules in (("recall", "owner"), ("boot", "owner"), ("recall", "memtui"), ("boot", "memtui")):
        answer = done(command, "--store", path, "--rules", rules, "--budget", 40, "--", texts[-1].split()[-1])
        assert all(store["tokens"] <= store["budget"] == 40 for store in answer["stores"])
        assert sum(hit["tokens"] for hit in answer["hits"]) <= answer["budget"] >= answer["tokens"]


def test_odd_text_and_the_count_of_what_is_withheld_stay_inside_the_budget(tokenizer, project):
    odd = [
        "kiln <|endoftext|>",
        "kiln 窯は夜に焚く",
        "kiln\n\n\n- vents\r\n- cones",
        "kiln door!",
        "kiln .",
        PLANTED + " kiln",
    ]
    path = write_notes(project, [(text, "fact", 1) for text in odd])
    rewrite(path, 4, text="kiln key \ud83d!")
    with scanned_core(path) as core:
        for budget in range(120):
            answer = core.preview.answer(Question("kiln", "memtui", k=9, budget=budget, min_score=0.0))
            assert core.text_tools.count(answer.text.encode().decode()) <= answer.tokens <= budget
        assert len(answer.hits) >= 4 and answer.text.endswith("withheld for review)")
