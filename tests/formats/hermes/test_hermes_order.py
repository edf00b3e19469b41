"""The order of Hermes' entries is approved with them."""

import random

import pytest

from tests.support.commands import done

FACTS = [
    "Pears ripen indoors.",
    "The ladder is in the barn.",
    "Never prune in frost.",
    "Cider takes a month.",
]


@pytest.fixture(params=["MEMORY.md", "USER.md"])
def file(request, home, project):
    path = home / ".hermes/memories" / request.param
    path.parent.mkdir(parents=True)
    write(path, FACTS)
    done("approve", "--all")
    return path


def write(path, texts):
    path.write_text("\n§\n".join(texts))


def waiting():
    return {e["text"]: e["state"] for e in done("report")["entries"] if e["state"] != "reviewed"}


def test_a_moved_entry_is_listed_until_it_is_approved(file):
    write(file, [FACTS[3], *FACTS[:3]])
    assert waiting() == {FACTS[3]: "changed"}
    done("approve", "--all")
    assert waiting() == {}
    write(file, FACTS)
    assert waiting() == {FACTS[3]: "changed"}


def test_a_new_entry_does_not_move_the_others(file):
    write(file, ["Wasps like plums.", *FACTS])
    assert waiting() == {"Wasps like plums.": "new"}


def test_a_revert_brings_back_the_approved_order(file):
    approved, chance = file.read_bytes(), random.Random(file.name)
    for _ in range(8):
        texts = chance.sample([*FACTS, "Wasps like plums."], chance.randint(3, 5))
        texts[1] += chance.choice(["", " Mostly."])
        write(file, texts)
        changed = file.read_bytes()
        assert bool(waiting()) == (changed != approved)
        done("revert", *(e["id"] for e in done("report")["entries"] if e["state"] != "reviewed"))
        assert (file.read_bytes(), waiting()) == (approved, {})
        done("undo")
        assert file.read_bytes() == changed
        write(file, FACTS)
