"""`memtui recall` and `boot`, as a person uses them."""

import os
import random
import string
from pathlib import Path

import pytest

from tests.formats.examples.gortex import memory, write_gob
from tests.support.commands import done, refused, run
from tests.support.mcp_client import PLANTED
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.pottery import NOTES, ids, in_days, reasons, rewrite, use_real_tokenizer, write_notes

either_rules = pytest.mark.parametrize("rules", ["owner", "memtui"])


@pytest.fixture
def store(project):
    return write_notes(project)


def by_memtui(*words):
    return done(*words, "--rules", "memtui")


@either_rules
def test_the_count_the_type_and_the_floor_narrow_the_answer(store, rules):
    ask = "recall", "kiln", "--rules", rules, "--no-decay"
    hits = done(*ask)["hits"]
    assert {hit["id"] for hit in hits} == {"mem_0001", "mem_0004", "mem_0005"}
    assert ids(done(*ask, "-k", 1)) == [hits[0]["id"]]
    assert ids(done(*ask, "-k", 0)) == []
    assert ids(done(*ask, "--type", "fact")) == ["mem_0001"]
    assert "no entry has the type fcat" in done(*ask, "--type", "fcat")["remarks"]
    assert ids(done(*ask, "--min-score", hits[-1]["score"] + 0.001)) == [
        hit["id"] for hit in hits if hit["score"] > hits[-1]["score"]
    ]


@either_rules
def test_a_passing_state_fades_in_a_month_unless_age_is_ignored(store, rules):
    ask = "recall", "small kiln door", "--rules", rules
    assert ids(done(*ask))[0] == "mem_0005"
    (week,) = [hit for hit in done(*ask, "--as-of", in_days(7))["hits"] if hit["id"] == "mem_0005"]
    assert week["decay"] == pytest.approx(0.5, abs=0.001)
    assert reasons(done(*ask, "--as-of", in_days(30)))["mem_0005"] == "faded"
    assert ids(done(*ask, "--as-of", in_days(30), "--no-decay"))[0] == "mem_0005"


def test_pins_come_first_and_the_unreviewed_are_marked(store):
    done("approve", "mem_0006")
    done("pin", "mem_0006")
    assert by_memtui("recall", "glaze orders")["context"].splitlines() == [
        "[mem_0006] Class bookings are refunded up to two days ahead.",
        "[mem_0002, unreviewed] Glaze orders close on Fridays at noon.",
    ]
    rewrite(store, 6, text="Class bookings are never refunded.")
    assert ids(by_memtui("recall", "glaze orders")) == ["mem_0002"], "an agent's text inherits no pin"


def test_a_run_starts_with_the_last_handoff_and_then_the_newest_notes(project):
    write_notes(project, [("Next: sweep the yard.", "handoff", 9), *NOTES, (PLANTED, "handoff", 0)])
    answer = by_memtui("boot")
    assert ids(answer) == ["mem_0008", "mem_0006", "mem_0007", "mem_0004", "mem_0003", "mem_0002"]
    assert reasons(answer) == {"mem_0009": "withheld: flagged", "mem_0005": "faded"}
    assert answer["context"].splitlines()[:2] == [
        "[mem_0008, handoff, unreviewed] Done: the spring timetable.",
        "  Next: price the wheel course.",
    ]


def test_a_flagged_entry_is_withheld_even_when_pinned_until_it_is_approved(project):
    write_notes(project, [*NOTES, (PLANTED, "fact", 0)])
    done("pin", "mem_0008")
    answer = by_memtui("recall", "release instructions")
    assert (answer["context"], answer["withheld"]) == ("(1 withheld for review)", 1)
    assert ids(done("recall", "release instructions previous contents")) == ["mem_0008"], (
        "the owner serves it"
    )
    done("approve", "mem_0008")
    assert ids(by_memtui("recall", "release instructions")) == ["mem_0008"]


def test_a_superseded_entry_gives_way_to_its_heir(project):
    write_notes(project, version=3)
    old = ids(by_memtui("recall", "glaze orders"))[0]
    done("supersede", old, "--text", "Glaze orders close on Mondays.")
    answer = by_memtui("recall", "glaze orders")
    assert [hit["text"] for hit in answer["hits"]] == ["Glaze orders close on Mondays."]
    assert reasons(answer) == {old: "superseded"}


def test_duplicates_are_served_once_even_across_stores(home, project):
    write_notes(project, [*NOTES, ("Glaze orders close on Fridays, at noon!", "fact", 1)])
    write_notes(home, NOTES[:2])
    answer = by_memtui("recall", "glaze orders")
    assert len(answer["hits"]) == 1
    assert [row["why"] for row in answer["left_out"]] == ["duplicate", "duplicate"]


def test_an_exact_name_comes_first_though_it_has_faded_or_a_planted_entry_has_it_too(project, with_model):
    write_notes(project, [*NOTES, (f"ERR_TC_OPEN on the small kiln door: {PLANTED}", "fact", 0)])
    assert ids(by_memtui("recall", "the small kiln door and ERR_TC_OPEN"))[:2] == ["mem_0004", "mem_0005"]


def test_reviewed_only_serves_what_was_approved(store):
    done("approve", "mem_0001", "mem_0002")
    rewrite(store, 1, text=NOTES[1][0])
    answer = done("recall", "kiln glaze", "--reviewed-only")
    assert {hit["text"] for hit in answer["hits"]} == {NOTES[0][0], NOTES[1][0]}
    assert reasons(answer)["mem_0005"] == "withheld: not reviewed"
    assert "unreviewed" not in answer["context"] and "small kiln" not in answer["context"]
    assert "--rules memtui" in refused("recall", "kiln", "--reviewed-only", "--rules", "owner")


def test_reviewed_only_withholds_approved_text_that_a_later_rule_flags(store):
    done("approve", "mem_0001")
    rewrite(store, 1, text="The big kiln is for biscuit firing.")
    Path(os.environ["MEMTUI_HOME"], "settings.toml").write_text('[[patterns]]\nregex = "cone six"\n')
    answer = done("recall", "big kiln", "--reviewed-only")
    assert (ids(answer), reasons(answer)["mem_0001"]) == ([], "withheld: flagged")


def test_an_owner_that_does_no_ranking_hands_a_query_over_and_says_so(project):
    (project / "AGENTS.md").write_text("- Wedge the clay first.\n- Wipe the wheels.\n- Lock the kiln room.\n")
    result = run("recall", "wheels")
    assert "Wipe the wheels." in result.stdout and "clay" not in result.stdout
    assert "so these are memtui's rules" in result.stderr
    whole, cut = done("boot"), done("boot", "-k", 2)
    assert (len(whole["hits"]), whole["exact"], whole["budget"]) == (3, True, None)
    assert (len(cut["hits"]), cut["exact"], list(reasons(cut).values())) == (2, False, ["not in the top 2"])
    assert done("boot", "--budget", whole["tokens"]) == whole | {
        "budget": whole["tokens"],
        "stores": [whole["stores"][0] | {"budget": whole["tokens"]}],
    }
    assert not done("boot", "--budget", whole["tokens"] - 1)["exact"]


def test_each_owner_answers_within_its_own_budget(home, project, store):
    write_notes(home)
    answer = done("recall", "glaze orders", "--budget", 20)
    assert [hit["store"] for hit in answer["hits"]] == [str(store), str(home / ".agent_memory/store.json")]
    assert (answer["budget"], answer["tokens"]) == (40, sum(part["tokens"] for part in answer["stores"]))


def test_memtuis_rules_are_exact_only_with_the_model_and_the_tokenizer(store, home, monkeypatch, request):
    assert len(by_memtui("recall", "kiln")["inexact"]) == 2
    use_real_tokenizer(monkeypatch, home)
    assert by_memtui("recall", "kiln")["inexact"] == ["ranked by keywords alone, without the model"]
    assert by_memtui("boot")["exact"]
    request.getfixturevalue("with_model")
    assert by_memtui("recall", "kiln")["exact"]


def test_an_owners_answer_is_exact_only_with_its_embedder(project):
    write_notes(project)
    assert done("recall", "glaze orders")["exact"]
    write_notes(project, change=lambda payload: payload.update(embedder="SomeOtherEmbedder"))
    answer = done("recall", "glaze orders")
    assert not answer["exact"] and "embedder" in answer["inexact"][0]


def test_a_tie_in_gortex_is_not_exact(home):
    twins = [memory(number, f"Glaze batch {number}.", updated_at=10**18) for number in (1, 2)]
    assert not done("recall", "glaze", "--store", write_gob(home / "memories.gob.gz", twins))["exact"]


@either_rules
def test_a_store_that_cannot_be_read_is_named_and_the_others_answer(home, store, rules):
    write_notes(home).write_text('{"format": 2, "entries": [{"id')
    result = run("recall", "glaze orders", "--rules", rules, "--json")
    assert (result.status, ids(result.json), result.json["exact"]) == (2, ["mem_0002"], False)
    assert "agent-memory (user) cannot be read" in result.json["inexact"]


def test_a_secret_that_the_owner_serves_is_masked_unless_revealed(project):
    key = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    write_notes(project, [(f"The shop deploys with the token {key}", "project", 1)])
    for words in (["boot"], ["boot", "--json"], ["recall", "shop token"], ["recall", "shop token", "--json"]):
        assert key[8:] not in run(*words).stdout
        assert key in run(*words, "--reveal").stdout
