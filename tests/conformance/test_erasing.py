"""After a redaction or a purge no file holds the secret, and every other memory is whole."""

import pytest

from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.supersede import SupersedeEntries
from memtui.actions.undo import Redo, Undo
from memtui.errors import Refused
from memtui.model import Add
from tests.conformance.specimen import traces
from tests.support.commands import done

RANDOM = "".join(reversed("8Zq3Lw7Rt2Xv9Kp4Mn6Bd1Hf5Js0Gc8YaEuW"))
KEY = "ghp" + "_" + RANDOM
PIECES = RANDOM[:8], RANDOM[-8:]
ARMOUR = "-----{} RSA PRIVATE" + " KEY-----"
BODY = f"MIIE{RANDOM}{RANDOM[:24]}\n{RANDOM[8:]}{RANDOM}"
LEAKS = {
    "key": (f"Deploys use the token {KEY} from now on.", PIECES),
    "password in a URL": (
        f"Reports read postgres://ro:{RANDOM[:14]}@db.internal/shop nightly.",
        (RANDOM[:8],),
    ),
    "password with quotes": (
        f"Reports log in with DB_PASSWORD='é\"{RANDOM[:8]}\\<&' nightly.",
        (RANDOM[:8],),
    ),
    "private key": (
        f"Deploys sign with this.\n{ARMOUR.format('BEGIN')}\n{BODY}\n{ARMOUR.format('END')}\nDone.",
        PIECES,
    ),
    "weak password": ("The wifi password is marmalade", ("marmalade",)),
}


def texts(example):
    return sorted(tracked.entry.text for tracked in example.entries() if not tracked.entry.scaffold)


def bystander(example):
    return next(tracked for tracked in example.ordinary() if "Ask Ines." not in tracked.entry.text)


def leak(example, text):
    """An agent saves it, and the person looks at it and works on, so that copies spread."""
    example.agent_writes(lambda _: Add(text))
    example.approve_all()
    example.core.scan()
    (tracked,) = example.holding(text)
    example.core.run(EditEntries([tracked], f"{text} Ask Ines."))
    example.core.run(DeleteEntries(example.holding(text)))
    example.core.run(Undo())
    example.core.run(EditEntries([bystander(example)], "Zebra crossings are repainted each August."))
    return example.holding(text)[0]


@pytest.mark.parametrize("kind", LEAKS)
def test_redact(one_of_each, kind):
    example, (text, pieces) = one_of_each, LEAKS[kind]
    tracked = leak(example, text)
    others = [other for other in texts(example) if other != tracked.entry.text]
    answer = done("redact", tracked.id, *example.flags)
    assert traces(example.home, *pieces) == []
    (clean,) = example.holding("[redacted]")
    assert texts(example) == sorted([*others, clean.entry.text])
    assert clean.entry.text.endswith("Ask Ines.")
    assert clean.entry.text in example.served()
    assert (answer["id"], example.states()) == (clean.id, {"reviewed"})
    with pytest.raises(Refused, match="cannot be undone"):
        example.core.run(Undo())


@pytest.mark.parametrize("kind", ["private key", "weak password"])
def test_purge(one_of_each, kind):
    example, (text, pieces) = one_of_each, LEAKS[kind]
    tracked = leak(example, text)
    others = [other for other in texts(example) if other != tracked.entry.text]
    done("delete", "--purge", tracked.id, *example.flags)
    assert traces(example.home, *pieces, text[:18]) == []
    assert texts(example) == others
    assert example.states() == {"reviewed"}


def test_purge_erases_every_earlier_wording_of_a_plain_memory(example):
    tracked = leak(example, "Okapi is the name of the unannounced product.")
    example.core.run(EditEntries([tracked], "The product has a name that is not public."))
    done("delete", "--purge", tracked.id, *example.flags)
    assert traces(example.home, "okapi", "not public") == []


@pytest.mark.parametrize("editor", ["person", "agent"])
def test_redact_reaches_a_secret_that_was_edited_out_earlier(one_of_each, editor):
    example = one_of_each
    tracked = leak(example, LEAKS["key"][0])
    text = "Deploys use the token in the vault from now on."
    if editor == "person":
        example.core.run(EditEntries([tracked], text))
    else:
        example.agent_rewrites(tracked, text)
        example.approve_all()
    before = texts(example)
    done("redact", tracked.id, *example.flags)
    assert traces(example.home, *PIECES) == []
    assert texts(example) == before


@pytest.mark.parametrize("way", ["merge", "supersede", "delete"])
def test_redact_reaches_a_secret_that_left_with_its_entry(one_of_each, way):
    example = one_of_each
    tracked = leak(example, LEAKS["key"][0])
    if way == "delete":
        example.core.run(DeleteEntries([tracked]))
    elif way == "merge":
        (tracked,) = example.core.run(
            MergeEntries([bystander(example), tracked], "Deploys use the vault.")
        ).entries
    else:
        (tracked,) = example.core.run(SupersedeEntries([tracked], text="Deploys use the vault.")).entries
    example.core.run(Undo())
    example.core.run(Redo())
    done("redact", tracked.id, *example.flags)
    assert traces(example.home, *PIECES) == []


def test_redact_reaches_titles_and_other_fields(one_of_each):
    example = one_of_each
    abilities = example.open_store.abilities
    example.agent_writes(lambda _: Add(f"Deploys use {KEY}", title=f"Token {KEY}", agent=KEY))
    for name in abilities.fields:
        if name in ("tags", "description", "hook"):
            example.core.run(EditEntries(example.holding("Deploys"), fields={name: KEY}))
    example.core.run(EditEntries(example.holding("Deploys"), "Deploys need a token."))
    done("redact", example.holding("Deploys")[0].id, *example.flags)
    assert traces(example.home, *PIECES) == []
    assert len(example.holding("Deploys need a token.")) == 1


def test_a_secret_goes_from_every_open_store_and_from_where_it_was_moved_from(build):
    first, second, third = map(build, ("gortex:gortex-gob", "hermes:notes", "agent_memory:format3"))
    leak(third, f"CI reads {KEY} at night.")
    tracked = leak(first, LEAKS["key"][0])
    moved = done("move", tracked.id, "--to", second.path)
    done("redact", moved["id"])
    assert traces(first.home, *PIECES) == []
    assert third.holding("CI reads [redacted] at night.")


def test_no_id_is_made_from_a_secret_and_no_memory_gives_way_for_that(one_of_each):
    added = [
        f"Token {KEY} is for the nightly build.",
        f"Token {KEY[:4]}{RANDOM[::-1]} lets Ines publish labels.",
    ]
    before = texts(one_of_each)
    for text in added:
        assert RANDOM[:8].lower() not in done("add", text, *one_of_each.flags)["id"].lower()
    assert all(one_of_each.holding(text) for text in added)
    assert set(before) <= set(texts(one_of_each))
