"""Memory that a rename leaves behind is noticed, and `relink` carries it over."""

import json
import os
import shutil
import time
from contextlib import chdir

import pytest

from tests.formats.examples import openchamber
from tests.safety.kill import killed_at, steps_that_write
from tests.safety.world import HomeCopy
from tests.support.commands import done, entry_with, refused, run
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.projects import memory_of, remember, repository, states, write

TILLS, VANS = "The tills close at six.", "Vans leave from the north gate. See [[tills]]."


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def shop(home):
    folder = repository(home / "work" / "shop.app", {})
    write(
        memory_of(folder),
        {"MEMORY.md": "<!-- kept by hand -->\n# Shop\n\n## Never\n- refund in cash\n\n## Notes\n"},
    )
    remember(folder, tills=TILLS, vans=VANS)
    time.sleep(0.02)  # File times are coarser than the clock.
    return folder


def review(folder):
    with chdir(folder):
        done("approve", "--all")
        done("pin", "tills.md")


@pytest.mark.parametrize("reviewed", [True, False])
def test_stranded_memory_is_noticed_and_the_new_folder_offered(home, shop, reviewed):
    blog = repository(home / "sites" / "blog")
    if reviewed:
        review(shop)
    store = shop.rename(home / "work" / "store")
    for folder in (store, home):
        with chdir(folder):
            for command in ("report", "stores"):
                (stranded,) = done(command)["stranded"]
                assert stranded["likely"] == str(store)
                assert f"memtui relink {stranded['old']} {store}" in run(command).stdout
    with chdir(blog):
        assert done("report")["stranded"] == []
    done("relink", stranded["old"], store)
    assert TILLS in (memory_of(store) / "tills.md").read_text()


def test_a_deleted_project_is_offered_to_no_neighbour(home, shop):
    shutil.rmtree(shop)
    with chdir(repository(home / "work" / "later")):
        assert done("report")["stranded"] == []
    assert [each["likely"] for each in done("report")["stranded"]] == [None]


def test_relink_moves_the_bytes_and_the_state_as_one_undo_step(home, shop):
    review(shop)
    os.utime(memory_of(shop) / "vans.md", (1e9, 1e9))
    (memory_of(shop) / "vans.md").chmod(0o600)
    before = files(memory_of(shop))
    store = shop.rename(home / "work" / "store")
    with chdir(store):
        done("relink", shop, ".")
        assert (files(memory_of(store)), files(memory_of(shop))) == (before, {})
        status = (memory_of(store) / "vans.md").stat()
        assert (status.st_mtime, status.st_mode & 0o777) == (1e9, 0o600)
        assert set(states().values()) == {"reviewed"} and entry_with("close at six")["pinned"]
        assert [each["path"] for each in done("stores", "--all-projects")["stores"]] == [
            str(memory_of(store))
        ]
        done("undo")
        assert (files(memory_of(store)), files(memory_of(shop))) == ({}, before)
        assert set(states("--all-projects").values()) == {"reviewed"}
        done("redo")
        assert files(memory_of(store)) == before


def test_relink_merges_with_what_is_there_and_keeps_every_state(home, shop):
    remember(shop, hours="We open at nine.", gone="An agent will drop this.")
    review(shop)
    (memory_of(shop) / "gone.md").unlink()
    vans = memory_of(shop) / "vans.md"
    vans.write_text(vans.read_text().replace("north", "south"))
    with chdir(shop):
        expected = states()
    store = shop.rename(home / "work" / "store")
    remember(store, stock="Stock is counted on Fridays.")
    before = files(memory_of(shop)), files(memory_of(store))
    with chdir(store):
        done("relink", shop, store)
        assert states() == expected | {"Stock is counted on Fridays.": "new"}
        assert entry_with("close at six")["pinned"]
        assert "## Never\n- refund in cash" in (memory_of(store) / "MEMORY.md").read_text()
        assert done("report", "--all-projects")["stranded"] == []
        done("undo")
    assert (files(memory_of(shop)), files(memory_of(store))) == before


def test_a_note_in_both_is_kept_once_unless_the_two_differ(home):
    shop, store = home / "shop", repository(home / "store", {})
    remember(shop, tills=TILLS, vans=VANS)
    remember(store, tills=TILLS, vans="Vans leave from the yard.")
    before = files(home / ".claude")
    assert "each have their own vans.md" in refused("relink", shop, store)
    assert files(home / ".claude") == before
    done("delete", "store:vans.md")
    done("relink", shop, store)
    assert set(files(memory_of(store))) == {"MEMORY.md", "tills.md", "vans.md"}
    assert VANS in (memory_of(store) / "vans.md").read_text()


def test_relink_refuses_what_cannot_be_a_move(home, shop):
    other = repository(home / "other")
    assert "still there" in refused("relink", shop, other)
    assert "is not a folder" in refused("relink", shop, home / "typo")
    assert "no memory or review state" in refused("relink", home / "typo", other)
    assert not memory_of(other).exists()


def test_other_agents_memory_goes_too(home):
    old, new = home / "old", repository(home / "new", {})
    chamber = openchamber.build_project(home, old).read_bytes()
    write(home, {".gemini/tmp/old/memory/MEMORY.md": "- Tag on main.\n"})
    write(home, {".gemini/projects.json": json.dumps({"projects": {str(old): "old"}})})
    assert "start its agent once" in done("relink", old, new)["remarks"][0]
    assert openchamber.project_file(home, new).read_bytes() == chamber
    write(home, {".gemini/projects.json": json.dumps({"projects": {str(old): "old", str(new): "new"}})})
    done("relink", old, new)
    assert (home / ".gemini/tmp/new/memory/MEMORY.md").read_text() == "- Tag on main.\n"


def test_relink_brings_approvals_that_did_not_follow_by_themselves(home):
    with chdir(repository(home / "shop")):
        done("approve", "--all")
    shutil.rmtree(home / "shop")
    with chdir(repository(home / "store")):
        assert set(states().values()) == {"new"}
        done("relink", home / "shop", ".")
        assert set(states().values()) == {"reviewed"}
        done("undo")
        assert set(states().values()) == {"new"}


def test_a_merge_that_would_overfill_the_index_moves_nothing(home):
    shop, store = home / "shop", repository(home / "store", {})
    remember(shop, tills=TILLS, vans=VANS)
    write(memory_of(store), {"MEMORY.md": "".join(f"- Fact {number}.\n" for number in range(199))})
    before = files(home / ".claude")
    assert "memtui fit" in refused("relink", shop, store)
    assert files(home / ".claude") == before


@pytest.mark.parametrize("merging", [False, True])
def test_a_relink_that_is_killed_happens_wholly_or_not_at_all(home, merging):
    shop, store = home / "shop", write(home / "store", {".git/HEAD": ""})
    remember(shop, tills=TILLS, vans=VANS)
    if merging:
        remember(store, stock="Stock is counted on Fridays.")
    done("approve", "--all", "--all-projects")
    expected, start, outcomes = states(), HomeCopy(home), []

    def relink():
        run("relink", shop, store)

    for step in steps_that_write(relink, home):
        start.return_to()
        killed_at(step, relink)
        assert states() == expected, step
        (moved,) = {(memory_of(store) / name).exists() for name in ("tills.md", "vans.md")}
        assert (memory_of(shop) / "tills.md").exists() != moved
        outcomes.append(moved)
    assert outcomes == sorted(outcomes) and set(outcomes) == {False, True}
