import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.recall.sections import excerpt, sections_of
from memtui.text.passages import passages
from tests.support.commands import done

FILLER = "".join(
    f"- Shelf {number} holds the test tiles of one glaze, sorted by cone.\n" for number in range(12)
)
SENTENCES = "Each tile has a number on its back, and a line in the log. " * 12


def excerpt_with(words, text):
    (section,) = [section for section in sections_of(text) if words in text[slice(*section.span)]]
    return excerpt(text, [section])


@pytest.mark.parametrize(
    ("governor", "text"),
    [
        ("Never run:", f"Some words first. Never run:\n{FILLER}- `make reset-db`\n"),
        ("**Forbidden**", f"**Forbidden**\n\n{FILLER}- `make reset-db`\n"),
        ("Never run:", f"{SENTENCES} Never run:\n\n`make reset-db`"),
        ("# Never", f"# Never\n\n## In production\n\n{FILLER}\n## Locally\n\n{FILLER}- `make reset-db`\n"),
        ("- Never run", f"- Never run\n{FILLER.replace('- ', '  - ')}  - `make reset-db`\n"),
        ("**Never:**", f"**Never:** {SENTENCES} Or `make reset-db`."),
        ("| Forbidden |", f"| Forbidden |\n|---|\n{FILLER.replace('- ', '| ')}| `make reset-db` |"),
        ("These wipe the data.", f"These wipe the data.\n\n```sh\n{FILLER}\nmake reset-db\n```"),
        ("# never in production", f"```sh\n# never in production\n{FILLER}make reset-db\n```"),
    ],
    ids=["lead-in", "label", "paragraph", "outer heading", "parent", "inline", "table", "code", "comment"],
)
def test_an_excerpt_keeps_what_governs_it(governor, text):
    shown = excerpt_with("make reset-db", text)
    assert shown.index(governor) < shown.index("make reset-db")
    assert len(shown) < len(text) * 0.6


@pytest.mark.parametrize("before", range(8))
def test_a_warning_stays_with_the_sentence_before_it(before):
    text = f"{'The tiles are in the shed. ' * before}Run `make reset-db` here. Never do so live."
    assert "Never do so" in excerpt_with("make reset-db", f"{text} {SENTENCES}")


def test_a_lead_in_ends_with_its_list_and_a_heading_with_its_section():
    text = (
        f"## Danger\n\nNever run:\n{FILLER}\n## Daily\n\nAlways run:\n{FILLER}\n{SENTENCES}\n\nUse `make up`."
    )
    shown = excerpt_with("make up", text)
    assert "## Daily" in shown and not any(words in shown for words in ("Danger", "Never", "Always"))


@given(
    st.lists(st.sampled_from(["# a", "- b", "  - c", "D:", "| e |", "```", "\n", "\n\n", "F g. " * 40, "。"]))
)
def test_sections_cover_every_sentence_once_and_add_no_word(pieces):
    text = "".join(pieces)
    sections = sections_of(text)
    for passage in passages(text):
        holders = sum(each.span.start <= passage.start and passage.end <= each.span.end for each in sections)
        assert holders == 1 or passage.kind == "heading"
    for section in sections:
        assert all(line.strip(" …") in text for line in excerpt(text, [section]).splitlines())


@pytest.fixture
def memory(project):
    folder = project / ".claude/agent-memory/potter"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- [Studio](studio.md) — how the studio runs\n")
    (folder / "studio.md").write_text(
        f"## Tiles\n\n{FILLER * 3}\n## Bookings\n\nNever run:\n{FILLER}- `make reset-db`\n"
        f"\n## Kiln\n\n{SENTENCES}\n\nA cracked shelf is replaced by the supplier within a week.\n"
    )
    return folder


def test_recall_gives_the_part_of_a_long_note_that_answers(memory):
    answer = done("recall", "reset-db", "--rules", "memtui")
    (hit,) = answer["hits"]
    assert hit["excerpt"] and answer["tokens"] <= 300
    assert "## Bookings\nNever run: …\n" in hit["text"] and "make reset-db" in hit["text"]
    assert answer["context"].startswith("[studio.md, unreviewed, excerpt] ## Bookings")


def test_a_note_that_fits_the_budget_is_given_whole(memory):
    (hit,) = done("recall", "reset-db", "--rules", "memtui", "--budget", 5000)["hits"]
    assert (hit["text"], hit["excerpt"]) == ((memory / "studio.md").read_text().strip(), False)


def test_the_model_finds_a_section_in_other_words(memory, with_model):
    (hit,) = done("recall", "who sends new kiln furniture when a piece breaks", "--rules", "memtui")["hits"]
    assert "replaced by the supplier" in hit["text"]


def test_a_line_of_a_page_comes_with_every_heading_and_the_lead_in_over_it(project):
    (project / "CLAUDE.md").write_text("# Production\n\n## Database\n\nNever run:\n- `make reset-db`\n")
    answer = done("recall", "reset-db", "--rules", "memtui")
    assert answer["context"].endswith("] Production > Database: Never run: `make reset-db`")
