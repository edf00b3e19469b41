"""Duplicates and conflicts among short facts."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.detectors.pairs import PairLink, PairText, clusters, senses
from memtui.detectors.pairs.facts import nearest
from memtui.detectors.pairs.facts import search as fact_search
from memtui.detectors.pairs.search import PairSearch
from memtui.detectors.pairs.words import terms
from memtui.embeddings.minilm import MiniLM
from tests.support.environment import REPOSITORY
from tools.evaluation.pairs import seen


def find_links(texts, vectors, fresh=None, cancelled=lambda: False):
    return PairSearch().links([PairText(text) for text in texts], vectors, fresh, cancelled)


def link_of(a, b):
    links = find_links([a, b], None)
    return links[0] if links else None


def marked(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The kiln is fired on Mondays.", "- **the kiln** is FIRED on mondays"),
        ("Don't glaze the test tiles.", "Do not glaze the test tiles"),
        ("The on-call potter has the key.", "The oncall potter has the key."),
        ("A firing takes 1,200 minutes.", "A firing takes 1200 min."),
        ("Soak the clay for 45 minutes.", "Heads up: soak the clay for forty-five minutes"),
        ("Sterilise the colour jars weekly.", "Sterilize the color jars weekly."),
        ("1. Wedge the clay before throwing.", "4. Wedge the clay before throwing."),
        ("We sell mugs, bowls and plates.", "We sell plates, bowls and mugs."),
        ("Sand the base before glazing the pot.", "Before glazing the pot, sand the base."),
        ("Orders ship from the Leeds studio.", "Orders ship from the Leeds studio. Couriers come at noon."),
        ("Печь включают по понедельникам утром.", "печь включают по понедельникам, утром"),
        ("每周一早上点火烧窑。", "每周一早上点火烧窑。温度由师傅决定。"),
    ],
)
def test_the_same_thing_said_twice_is_a_duplicate(a, b):
    assert link_of(a, b).kind == link_of(b, a).kind == "duplicate"


@pytest.mark.parametrize(
    ("a", "b", "in_a", "in_b"),
    [
        ("The shop listens on port 8080.", "The shop listens on port 9090.", "8080", "9090"),
        ("Port 8080", "port 9090", "8080", "9090"),
        ("Use npm", "Never use npm", "npm", "Never"),
        ("The glaze is 1.5 mm thick.", "The glaze is 15 mm thick.", "1.5", "15"),
        ("Use lead in the glaze.", "Never use lead in the glaze.", "lead", "Never"),
        ("Receipts are stored in Postgres.", "Receipts are stored in MySQL.", "Postgres", "MySQL"),
        ("The till calls the printer.", "The printer calls the till.", "till", "printer"),
        ("Copy stock from shop to depot.", "Copy stock to shop from depot.", "shop", "depot"),
        ("The side door is locked at night.", "The side door is unlocked at night.", "locked", "unlocked"),
        ("The shop is hosted on Render.", "The shop moved from Render to Fly.", "Render", "Render"),
        ("Магазин слушает порт 8080.", "Магазин слушает порт 9090.", "8080", "9090"),
        ("商店服务监听端口8080。", "商店服务监听端口9090。", "8080", "9090"),
    ],
)
def test_a_conflict_marks_the_words_at_odds(a, b, in_a, in_b):
    link = link_of(a, b)
    assert link.kind == link_of(b, a).kind == "conflict"
    assert in_a in " ".join(marked(a, link.a_spans))
    assert in_b in " ".join(marked(b, link.b_spans))
    assert in_a not in link.why and in_b not in link.why


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Copy the price list to the depot.", "Copy the price list from the depot."),
        ("Never call tax from mail while search is down.", "Never call search from tax while mail is down."),
        ("Never call chat from pay while chat is down.", "Never call chat from pay while mail is down."),
        ("Alert when depth < 5 in the tank.", "Alert when depth > 5 in the tank."),
        ("Pots are labelled as (width, height).", "Pots are labelled as (height, width)."),
        ("The price list overrides the coupon.", "The price list is overridden by the coupon."),
        ("Before glazing the pot, sand the base.", "Glaze the pot before sanding the base."),
        ("Put seconds in the shop window.", "Keep seconds out of the shop window."),
        ("The checkout page shows variant A.", "The checkout page shows variant B."),
        ("The fair opens on 12 March.", "The fair opens on 12 May."),
        ("The shop listens on port 8080.", "The shop listens on port 8080. The shop moved to port 9090."),
    ],
)
def test_texts_that_a_merge_would_damage_are_never_duplicates(a, b):
    assert clusters(find_links([a, b], None)) == []


BOILERPLATE = (
    "\nRead the plan first.\nRun the whole suite before you continue.\nLeave a note when you stop.\n"
)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The web shop listens on port 8080.", "The label printer listens on port 9100."),
        ("Ticket 41: the cart loses its items.", "Ticket 52: the cart loses its items."),
        ("2026-03-01 handoff: 12 tests passed.", "2026-03-02 handoff: 14 tests passed."),
        (
            "Handoff: gift cards are half done" + BOILERPLATE,
            "Handoff: the returns form is broken" + BOILERPLATE,
        ),
        ("🎉", "🔥"),
    ],
)
def test_other_subjects_and_work_logs_are_left_alone(a, b):
    assert link_of(a, b) is None


def test_one_changed_cell_in_a_long_note_is_found_and_marked():
    note = "# Kilns\n\n| kiln | limit |\n|---|---|\n| big gas kiln | {} degrees |\n" + BOILERPLATE * 6
    a, b = note.format(1280), note.format(1100)
    link = link_of(a, b)
    assert (link.kind, marked(a, link.a_spans), marked(b, link.b_spans)) == ("conflict", ["1280"], ["1100"])


def test_a_numbered_series_is_not_a_heap_of_conflicts():
    assert find_links([f"The kiln reached {900 + n} degrees." for n in range(50)], None) == []


def variants(text, count):
    return [text + "!" * (n % 25) + " " * (n // 25) for n in range(count)]


def test_600_near_copies_are_one_cluster_with_few_links_and_their_rival_stays_out():
    texts = [*variants("The shop listens on port 8080", 600), "The shop listens on port 9090"]
    links = find_links(texts, None)
    assert len(links) < 1300
    assert clusters(links) == [list(range(600))]
    assert [link.b for link in links if link.kind == "conflict"] == [600]


def test_copies_that_arrive_in_batches_end_in_one_cluster():
    texts = variants("The shop listens on port 8080", 90)
    links = [link for n in (30, 60, 90) for link in find_links(texts[:n], None, range(n - 30, n))]
    assert clusters(links) == [list(range(90))]


def test_a_new_entry_reads_only_its_neighbours(monkeypatch):
    texts = [f"Filler about topic{n}" for n in range(2000)]
    texts[7], texts[1500] = "The shop listens on port 8080.", "The shop listens on port 9090."
    vectors = nearest.word_vectors(texts)
    read = []
    monkeypatch.setattr(fact_search, "terms", lambda text: read.append(text) or terms(text))
    assert [link[:3] for link in find_links(texts, vectors, [7])] == [(7, 1500, "conflict")]
    assert len(read) <= 1 + nearest.NEIGHBOURS


def test_the_size_of_the_blocks_changes_nothing(monkeypatch):
    texts = [f"The tank{n} gauge reads {value} bar." for n in range(9) for value in (1, 2)]
    whole = find_links(texts, None)
    monkeypatch.setattr(nearest, "_BLOCK_ROWS", 4)
    assert whole and find_links(texts, None) == whole


def test_a_conflict_that_stands_out_survives_among_more_pairs_than_are_held(monkeypatch):
    monkeypatch.setattr(fact_search, "_MOST_HELD", 30)
    texts = ["The web shop listens on port 8080.", "The web shop listens on port 9090."]
    texts += [f"Shelf{n} holds glaze{n} and slip{n} for the wheel room." for n in range(200)]
    assert (0, 1, "conflict") in [link[:3] for link in find_links(texts, None)]


def test_a_cancelled_search_gives_nothing():
    assert find_links(variants("The shop opens at nine", 5), None, cancelled=lambda: True) == []


def test_a_short_text_inside_two_unlike_ones_does_not_join_them():
    short = "Orders ship from the Leeds studio."
    texts = [f"{short} Couriers come at noon.", short, f"{short} Fragile pots need double boxes."]
    assert [len(group) for group in clusters(find_links(texts, None))] == [2]


def test_a_text_that_covers_two_others_joins_them():
    parts = ["Orders ship from the Leeds studio.", "Fragile pots need double boxes."]
    assert clusters(find_links([*parts, " ".join(parts)], None)) == [[0, 1, 2]]


def test_likeness_does_not_run_along_a_chain():
    chain = [PairLink(n, n + 1, "duplicate", 0.9, "", (), ()) for n in range(5)]
    assert {len(group) for group in clusters(chain)} == {2}
    assert clusters([*chain[:2], PairLink(0, 2, "duplicate", 0.9, "", (), ())]) == [[0, 1, 2]]


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 7), st.integers(0, 7)).filter(lambda pair: pair[0] < pair[1]),
        st.tuples(st.sampled_from(["duplicate", "conflict"]), st.sampled_from([0.7, 1.0]), st.booleans()),
    )
)
def test_groups_never_overlap_or_hold_a_conflict(drawn):
    links = [
        PairLink(*pair, kind, score, "", ((0, 1),) * adds) for pair, (kind, score, adds) in drawn.items()
    ]
    groups = clusters(links)
    assert len({index for group in groups for index in group}) == sum(map(len, groups))
    for link in links:
        assert link.kind == "duplicate" or not any({link.a, link.b} <= set(group) for group in groups)


PIECES = [
    *terms("shop port 80 90 not never from to before after by"),
    "moved",
    "May",
    "```",
    *"\n.,-#端ßİ²\ud800",
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join) | st.text(), unique=True, max_size=6), st.data()
)
def test_links_are_well_formed_on_any_text(texts, data):
    fresh = [index for index in range(len(texts)) if data.draw(st.booleans())]
    for link in find_links(texts, None, fresh):
        assert link.a < link.b and (link.a in fresh or link.b in fresh)
        for text, spans in ((texts[link.a], link.a_spans), (texts[link.b], link.b_spans)):
            assert all(0 <= start < end <= len(text) for start, end in spans)


def test_a_huge_text_is_compared_like_any_other():
    huge = "".join(f"Shelf {n} holds pots of batch-{n}.\n" for n in range(8000)) + "a-" * 50_000
    assert link_of(huge, huge + "\nThe last shelf is spare.").kind == "duplicate"


def test_the_model_finds_a_rewording_among_texts_on_one_topic(with_model):
    texts = [
        "Gift cards expire two years after purchase.",
        "A gift card is valid for 2 years from the day it is bought.",
        "Gift cards can be spent online or in the studio.",
    ]
    assert seen(texts, MiniLM(offline=True).embed) == {"duplicate": {frozenset(texts[:2])}, "conflict": set()}


def test_rows_with_no_vector_are_passed_over():
    assert find_links(["Pots dry slowly.", "Kilns cool fast."], np.zeros((2, 384), np.float32)) == []


def test_the_package_loads_without_numpy():
    check = "import sys, memtui.detectors.pairs; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=REPOSITORY).returncode == 0


def test_a_status_is_not_a_copy_of_the_work_log_beside_it():
    status = "Currently moving checkout to the new gateway; refunds still use the old client."
    log = "Session on branch new-gateway. Committed: move checkout to the new gateway; drop old client."
    assert link_of(status, log) is None
    assert link_of(log, log.lower()).kind == "duplicate"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Mugs take clear glaze, whereas bowls take matt.", "Dip mugs in matt glaze and bowls in clear."),
        ("The kiln climbs 80 degrees for 30 minutes.", "For 80 minutes, raise the kiln 30 degrees."),
    ],
)
def test_a_rewording_that_swaps_partners_is_no_duplicate(a, b):
    assert clusters(find_links([a, b], None)) == []


def test_a_reminder_is_a_thing_unless_it_opens_the_text():
    assert terms("Reminder: wedge the clay.") == terms("Wedge the clay.")
    assert terms("Send the buyer a reminder.") != terms("Send the buyer a note.")


def test_a_word_is_nearer_to_its_like_than_to_a_stranger():
    assert (
        senses.answers(terms("refuse"), terms("reject"))
        > [0.5]
        > senses.answers(terms("refuse"), terms("pottery"))
    )
    assert senses.answers(terms("refuse"), ["zzqx"]) == senses.answers(terms("refuse"), []) == [0]
