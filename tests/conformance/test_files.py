"""Each format's files: found, named, saved in other ways, damaged and rebuilt."""

import codecs
import stat
from pathlib import Path

import pytest

from memtui.actions.edit import EditEntries
from memtui.actions.undo import Undo
from memtui.disk.database import file_of
from tests.conformance.specimen import files_under
from tests.support.commands import done, refused, run

TEXT = "Zebra crossings are repainted each August."


def files_of(example):
    return sorted({Path(file_of(part)) for part in example.open_store.snapshot.image})


def text_files_of(example):
    return [path for path in files_of(example) if path.suffix not in (".sqlite", ".db", ".gz")]


def test_it_is_one_store_however_it_is_found(example):
    if example.store.format == "markdown-folder":
        pytest.skip("it has no known place, and is opened only by its own path")
    before = files_under(example.home)
    example.approve_all()
    found = done("report")
    assert [store["path"] for store in found["stores"]] == [str(example.store.path)]
    assert {entry["state"] for entry in found["entries"]} == {"reviewed"}
    assert len(found["entries"]) >= 5
    assert done("report", "--store", example.path)["entries"] == found["entries"]
    for file in files_of(example):
        assert [store["path"] for store in done("stores", "--store", file)["stores"]] == [
            str(example.store.path)
        ], file
    assert files_under(example.home) == before


def test_file_modes_and_links_survive(example):
    files = files_of(example)
    for number, path in enumerate(files):
        real = path.rename(path.with_name(f".real-{number}"))
        real.chmod(0o640)
        path.symlink_to(real.name)
    for tracked in example.ordinary()[:3]:
        example.core.run(
            EditEntries([example.open_store.by_key[tracked.key]], f"{tracked.entry.text} {TEXT}")
        )
    assert len(example.holding(TEXT)) == 3
    assert [(path.is_symlink(), stat.S_IMODE(path.stat().st_mode)) for path in files] == [
        (True, 0o640)
    ] * len(files)


SAVED_AS = {
    "BOM": lambda data: codecs.BOM_UTF8 + data,
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "no last newline": lambda data: data.rstrip(b"\n"),
    "blank lines at the end": lambda data: data + b"\n\n\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_reads_the_same_and_keeps_its_ways(one_of_each, way):
    example = one_of_each
    example.approve_all()
    ids = [tracked.id for tracked in example.entries()]
    for path in text_files_of(example):
        path.write_bytes(SAVED_AS[way](path.read_bytes()))
    assert [(tracked.id, tracked.state) for tracked in example.entries()] == [
        (name, "reviewed") for name in ids
    ]
    if fault := example.open_store.snapshot.owner_error:
        assert way == "BOM"
        assert "BOM" in fault or "byte order mark" in fault or "byte-order mark" in fault
        assert not example.served()
        done("repair", *example.flags)
        assert example.served()
        assert example.states() == {"reviewed"}
        return
    before = example.contents()
    example.core.run(EditEntries(example.ordinary()[:1], TEXT))
    for path in text_files_of(example) if way == "CRLF" else ():
        assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    example.core.run(Undo())
    assert example.contents() == before


def damages_for(example):
    own = {name: damage for name, damage in example.module.MALFORMED.items() if name == example.example}
    for file, data in (own or example.module.MALFORMED).values():
        yield (example.path / file if file else example.path), data


def test_a_malformed_file_is_named_and_never_written_over(example):
    name = example.open_store.entries[0].id
    for path, data in damages_for(example):
        sound = path.read_bytes()
        path.write_bytes(data)
        before = files_under(example.home)
        result = run("report", "--json", *example.flags)
        assert result.status == 2
        assert str(path) in result.json["stores"][0]["error"]
        assert result.json["entries"] == []
        for words in (["add", TEXT], ["edit", name, "--text", TEXT], ["approve", "--all"], ["sweep"]):
            assert str(path) in refused(*words, *example.flags)
        assert files_under(example.home) == before
        path.write_bytes(sound)


def test_restore_rebuilds_a_corrupt_store(example):
    example.approve_all()
    approved = example.contents()[1]
    path, data = next(damages_for(example))
    path.write_bytes(data)
    if path.suffix in (".sqlite", ".db"):  # Only its owner can lay out a database.
        assert str(path) in refused("restore", *example.flags)
        assert path.read_bytes() == data
        return
    done("restore", *example.flags)
    assert example.contents()[1] == approved
    assert example.states() == {"reviewed"}
    assert [copy.read_bytes() for copy in example.home.rglob("*.damaged-*")] == [data]


def test_restore_rebuilds_a_wiped_store(example):
    example.approve_all()
    approved, served = example.contents()[1], example.served()
    for path in files_of(example):
        if path.suffix in (".sqlite", ".db"):
            for tracked in example.open_store.entries:
                if not example.store.path.is_dir() or tracked.entry.type == "fact":
                    example.agent_deletes(tracked)
        else:
            path.unlink()
    assert {tracked.state for tracked in example.open_store.entries} == {"removed"}
    done("restore", *example.flags)
    assert example.contents()[1] == approved
    assert example.served() == served
    assert example.states() == {"reviewed"}


def test_a_wiped_store_is_still_in_the_inbox(example):
    example.approve_all()
    count = len(example.entries())
    for path in files_of(example):
        path.unlink()
    assert [entry["state"] for entry in done("report")["entries"]] == ["removed"] * count


def test_repair_parts_two_records_that_were_joined_and_keeps_the_damaged_file(build):
    example = build("mcp_memory:graph")
    example.approve_all()
    damaged = example.path.read_bytes().replace(b"}\n{", b"}{", 1)
    example.path.write_bytes(damaged)
    assert "memtui repair" in refused("report", *example.flags)
    done("repair", *example.flags)
    assert example.states() == {"reviewed"}
    assert [copy.read_bytes() for copy in example.home.rglob("*.damaged-*")] == [damaged]
