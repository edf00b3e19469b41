"""Rows written through the commands, judged by the vectors that Timmy's search then finds in its table."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.formats.examples.timmy import row, write_checkout
from tests.support.commands import done, entry_with, run

DEPLOYS, BEES = "Production deploys happen on Tuesdays.", "Bees pollinate the blossom."
SIGNED = json.dumps([-0.6, 0.8] + [0.0] * 382)
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def stored(project):
    with closing(sqlite3.connect(project / "data/swarm.db")) as connection:
        return dict(connection.execute("SELECT content, embedding FROM memory_entries"))


def test_every_row_that_is_written_gets_the_models_vector(project, with_model):
    from memtui.embeddings.minilm import MiniLM

    embed = MiniLM().embed
    texts = [DEPLOYS, BEES, f"The press's token is {SECRET} this year."]
    rows = [row(n, text, embedding=json.dumps(embed([text])[0].tolist())) for n, text in enumerate(texts)]
    write_checkout(project, rows)
    start, (deploys, bees, token) = stored(project), (values["id"] for values in rows)
    done("approve", "--all")
    done("edit", deploys, "--text", "Production deploys happen on Fridays.")
    assert "Fridays" in run("recall", "When is the deploy?").stdout
    done("undo")
    assert stored(project) == start
    done("edit", deploys, "--text", "Releases go out on Fridays.")
    done("add", "The tractor needs diesel.", "--type", "fact")
    with closing(sqlite3.connect(project / "data/swarm.db")) as connection, connection:
        connection.execute("DELETE FROM memory_entries WHERE id = ?", [bees])
    done("revert", bees)
    done("redact", token)
    found = stored(project)
    assert len(found) == 4 and BEES in found and SECRET not in "".join(found)
    for text, vector in found.items():
        assert np.dot(json.loads(vector), embed([text])[0]) == pytest.approx(1, abs=1e-3), text


@pytest.mark.parametrize(
    ("text", "vector", "remark"),
    [
        ("Production deploys happen on Fridays.", SIGNED, "keeps its old vector"),
        ("The tractor needs diesel.", None, "only by whole shared words"),
    ],
)
def test_without_the_model_only_a_small_correction_keeps_the_vector(project, text, vector, remark):
    write_checkout(project, [row(0, DEPLOYS, embedding=SIGNED)])
    result = run("edit", entry_with("deploys")["id"], "--text", text)
    assert stored(project) == {text: vector} and remark in result.stdout + result.stderr


def test_a_redacted_row_never_keeps_the_vector_of_its_secret(project):
    write_checkout(project, [row(0, f"The token of the old cider press is {SECRET}", embedding=SIGNED)])
    done("redact", entry_with("token of")["id"])
    assert list(stored(project).values()) == [None]


def test_a_timmy_that_hashes_gets_no_vector_from_the_model(project, with_model):
    write_checkout(project)
    done("add", BEES, "--type", "fact")
    assert stored(project)[BEES] is None


def test_a_new_row_is_not_taken_for_a_removed_one_that_shares_a_word(project):
    write_checkout(project, [row(0, BEES)])
    done("approve", "--all")
    with closing(sqlite3.connect(project / "data/swarm.db")) as connection, connection:
        connection.execute("UPDATE memory_entries SET id = 'other', content = 'The tractor needs diesel.'")
    assert (entry_with("Bees")["state"], entry_with("diesel")["state"]) == ("removed", "new")
