"""Conflicts, duplicates and overlaps among notes and the items of Markdown files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.detectors.pairs import PairText
from memtui.detectors.pairs.notes import search as note_search
from memtui.detectors.pairs.search import PairSearch

FIRST = "The studio opens late in winter.\n\n{}\n\n**Why:** The last supplier let us down twice."
SECOND = (
    "{}\n\n**Why:** Ines asked for it after the spring fair.\n\n**How to apply:** Check before you start."
)


def links_of(*texts):
    return PairSearch().links([text if isinstance(text, PairText) else PairText(text) for text in texts])


def item(text, *context, file="CLAUDE.md"):
    return PairText(text, context, "", file)


@pytest.mark.parametrize(
    ("a", "b", "why"),
    [
        ("The label printer listens on port 9100.", "The label printer is served on port 9200.", "numbers"),
        ("Gift cards expire after 2 weeks.", "Gift cards expire after 30 days.", "numbers"),
        ("Run the till tests with `make test`.", "The till tests are run with `pytest -q`.", "commands"),
        ("Glaze recipes live in `docs/glazes/`.", "Keep the glaze recipes under `studio/recipes/`.", "paths"),
        ("Use pnpm for installs.", "Never use pnpm for installs.", "denies"),
        ("Always squash commits before merging.", "Do not squash commits when merging.", "denies"),
        ("Receipts are stored in Postgres.", "Receipts are stored in MySQL.", "values"),
        ("Run all 2129 tests before a release.", "The project has 1813 tests, so use them.", "numbers"),
        ("商店服务监听端口8080。", "商店服务监听端口9090。", "numbers"),
    ],
)
def test_a_conflict_is_found_among_reasons_and_points_at_its_two_sentences(a, b, why):
    first, second = FIRST.format(a), SECOND.format(b)
    (link,) = links_of(first, second)
    assert (link.kind, first[slice(*link.a_sentence)], second[slice(*link.b_sentence)]) == ("conflict", a, b)
    assert why in link.why
    assert all(link.a_sentence[0] <= start < end <= link.a_sentence[1] for start, end in link.a_spans)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The label printer listens on port 9100.", "The web shop listens on port 8080."),
        ("The staging shop listens on port 8080.", "The production shop listens on port 8443."),
        ("Gift cards expire after 2 weeks.", "Gift cards expire after 14 days."),
        ("Glaze recipes live in `docs/glazes/`.", "Firing logs live in `docs/firings/`."),
        ("Glaze recipes live in `studio/docs/glazes/`.", "Glaze recipes live in `docs/glazes/`."),
        ("Never edit `stock/counts.csv` by hand.", "Never edit `stock/prices.csv` by hand."),
        ("Never glaze a pot without a bisque firing.", "Glaze a pot after its bisque firing."),
        ("Never stack wet pots.", "Stacking wet pots breaks them."),
        ("Use tongs instead of bare hands.", "Never use bare hands."),
        ("2026-03-01: the firing took 9 hours.", "2026-04-02: the firing took 11 hours."),
        ("The firing was 9 hours long.", "The firing was 11 hours long."),
        ("The kiln2 timer is set to 40 minutes.", "The kiln7 timer is set to 55 minutes."),
        ("Batch 3 needs 40 mugs.", "Batch 4 needs 60 mugs."),
    ],
)
def test_parallel_items_records_and_sentences_that_agree_are_no_conflict(a, b):
    assert [link.kind for link in links_of(FIRST.format(a), SECOND.format(b))] == []


def test_a_heading_tells_what_a_short_item_is_about():
    note = SECOND.format("The label printer listens on port 9200.")
    assert [link.kind for link in links_of(item("Listens on port 9100.", "Label printer"), note)] == [
        "conflict"
    ]
    assert links_of(item("Listens on port 9100.", "Web shop"), note) == []


@pytest.mark.parametrize(
    ("above_a", "above_b", "kinds"),
    [
        ("Always", "Never", ["conflict"]),
        ("Do:", "Don't:", ["conflict"]),
        ("Frontend", "Backend", []),
        ("Till", "Web shop", []),
        ("Never", "Things to avoid", ["duplicate"]),
    ],
)
def test_one_item_under_two_headings(above_a, above_b, kinds):
    links = links_of(item("squash commits", above_a), item("squash commits", above_b))
    assert [link.kind for link in links] == kinds


def test_the_files_of_two_folders_neither_repeat_nor_contradict_each_other():
    def pair(a, b):
        return links_of(
            item(a, "Setup", file="/shop/till/CLAUDE.md"), item(b, "Setup", file="/shop/web/CLAUDE.md")
        )

    rule = "The dev server of this package listens on port {} behind the proxy."
    assert pair(rule.format(3000), rule.format(4000)) == pair(rule.format(3000), rule.format(3000)) == []


BISQUE = """Every pot gets a bisque firing to cone 04 before it is glazed. Load the electric kiln on Monday,
and leave the lid cracked for two hours so that steam can escape.

**Why:** Raw glazing cracked a whole shelf of mugs in March, and the customers had to wait a month.

**How to apply:** Write the cone and the date in `firings/log.csv`. Wipe the dust off with a damp sponge
before dipping."""
BISQUE_REWORDED = """Don't glaze anything until it has been bisque fired to cone 04. The kiln is
loaded on Mondays, with its lid left cracked for the first two hours to let the steam out.

**Why:** In March a shelf full of raw-glazed mugs cracked, which kept customers waiting for a month.

**How to apply:** Record the date and cone in `firings/log.csv`, and sponge off the dust before you dip."""
GLAZE_FIRING = """The glaze firing goes to cone 6 in the gas kiln, on Thursday. Keep the damper half shut
for the last hour, and never open the door above 200 degrees.

**Why:** Opening early crazed the celadon bowls.

**How to apply:** Write the gas meter's reading in `firings/log.csv`, and grind the shelves afterwards."""


def test_a_reworded_note_is_a_duplicate_and_one_on_the_same_topic_is_not():
    assert [link[:3] for link in links_of(BISQUE, GLAZE_FIRING, BISQUE_REWORDED)] == [(0, 2, "duplicate")]


def test_two_copies_that_differ_in_a_number_are_a_conflict_and_no_duplicate():
    assert [link.kind for link in links_of(BISQUE, BISQUE.replace("two hours", "five hours"))] == ["conflict"]


def test_notes_that_share_half_of_what_they_say_overlap():
    other = (
        BISQUE.partition("**Why")[0]
        + "Tall vases go on the bottom shelf, with stilts under the lids."
        + " Ask Ines for the key to the shed, where spare elements are kept."
    )
    links = links_of(PairText(BISQUE, (), "Bisque firing"), PairText(other, (), "Loading a bisque firing"))
    assert [link.kind for link in links] == ["overlap"]


def test_a_note_that_says_what_a_file_does_repeats_it():
    items = [
        item("Pots get a bisque firing to cone 04 before they are glazed.", "Kilns"),
        item(
            "Load the electric kiln on Monday; leave the lid cracked for two hours so steam can escape.",
            "Kilns",
        ),
        item("Parcels go out on Friday.", "Shop"),
    ]
    repeating, fuller = BISQUE.partition("\n\n**How")[0], BISQUE
    assert [link[:3] for link in links_of(*items, repeating)] == [(3, 1, "repeat")]
    assert links_of(*items, fuller) == []


def test_one_stale_sentence_does_not_fill_the_queue():
    notes = [f"Note on shelf{n}.\n\nGift cards expire after {n + 20} days." for n in range(8)]
    assert 4 <= len([link for link in links_of(*notes) if link.kind == "conflict"]) <= 8


def test_after_one_change_only_that_note_is_read_and_judged(monkeypatch):
    texts = [PairText(FIRST.format(f"The kiln{n} timer is set to 40 minutes.")) for n in range(30)]
    search = PairSearch()
    search.links(texts)
    judged, judge = [], note_search.conflict_between
    monkeypatch.setattr(note_search, "conflict_between", lambda *pair: judged.append(pair) or judge(*pair))
    changed = PairText(SECOND.format("The kiln7 timer is set to 55 minutes."))
    assert [link[:3] for link in search.links([*texts, changed], fresh=[30])] == [(7, 30, "conflict")]
    assert all(changed in (a.note.source, b.note.source) for a, b, _ in judged)


WORDS = "shop port 80 90 not never without from to `a/b` tests 1200 Why: Always"
PIECES = [*WORDS.split(), "`make x`", "```", *"\n.,-#|端ß²\ud800", "\n\n"]
TEXTS = st.lists(st.sampled_from(PIECES)).map(" ".join)


@given(
    st.lists(
        st.builds(
            PairText, TEXTS, st.lists(TEXTS, max_size=1).map(tuple), TEXTS, st.sampled_from(["", "a.md"])
        ),
        unique=True,
        max_size=5,
    )
)
def test_links_are_well_formed_on_any_notes(texts):
    for link in PairSearch().links(texts):
        assert link.a != link.b
        for text, (start, end) in ((texts[link.a], link.a_sentence), (texts[link.b], link.b_sentence)):
            assert link.kind != "conflict" or 0 <= start < end <= len(text.text)
