"""Replacing files while others may be writing them. The other writer comes at the worst moment."""

import os
import stat
import sys

import pytest

from memtui.disk import linux
from memtui.disk.write import HalfWritten, Overtaken, write_parts
from memtui.errors import Refused

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's conditional rename and leases")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "notes.md").write_bytes(b"old")
    return tmp_path / "notes.md"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def just_before(monkeypatch, owner, name, *intrusions):
    """Each intrusion comes before one call, in turn."""
    real, waiting = getattr(owner, name), list(intrusions)

    def call(*arguments):
        if waiting:
            waiting.pop(0)()
        return real(*arguments)

    monkeypatch.setattr(owner, name, call)


def test_files_are_changed_made_and_removed_together(file, tmp_path):
    (tmp_path / "gone").write_bytes(b"x")
    write_parts(
        {
            str(file): (b"old", b"new"),
            str(tmp_path / "made"): (None, b"y"),
            str(tmp_path / "gone"): (b"x", None),
        }
    )
    assert contents(tmp_path) == {"notes.md": b"new", "made": b"y"}


def test_mode_and_link_survive(file, tmp_path):
    file.chmod(0o640)
    (link := tmp_path / "link.md").symlink_to(file)
    write_parts({str(link): (b"old", b"new")})
    assert link.is_symlink() and file.read_bytes() == b"new" and stat.S_IMODE(file.stat().st_mode) == 0o640


@linux_only
def test_extended_attributes_survive(file):
    try:
        os.setxattr(file, "user.colour", b"green")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    write_parts({str(file): (b"old", b"new")})
    assert os.getxattr(file, "user.colour") == b"green"


def test_long_names_that_start_alike_are_not_mixed_up(tmp_path):
    wanted = {f"{'🥐' * 61}{number}.md": b"%d" % number for number in range(2)}
    write_parts({str(tmp_path / name): (None, data) for name, data in wanted.items()})
    assert contents(tmp_path) == wanted


def test_two_names_of_one_file_get_one_content_or_none(file, tmp_path):
    (link := tmp_path / "link.md").symlink_to(file)
    with pytest.raises(Refused, match="are one file"):
        write_parts({str(file): (b"old", b"one"), str(link): (b"old", b"two")})
    write_parts({str(file): (b"old", b"one"), str(link): (b"old", b"one")})
    assert file.read_bytes() == b"one"


def test_when_one_file_has_moved_on_the_others_are_put_back(file, tmp_path):
    with pytest.raises(Overtaken):
        write_parts({str(tmp_path / "made"): (None, b"grows first"), str(file): (b"older", b"new")})
    assert contents(tmp_path) == {"notes.md": b"old"}


def test_when_they_cannot_be_put_back_it_says_so(file, tmp_path, monkeypatch):
    made = tmp_path / "made"
    just_before(monkeypatch, os, "fsync", *[lambda: None] * 2, lambda: made.write_bytes(b"theirs"))
    with pytest.raises(HalfWritten):
        write_parts({str(made): (None, b"grows first"), str(file): (b"older", b"new")})
    assert contents(tmp_path) == {"notes.md": b"old", "made": b"theirs"}


@linux_only
@pytest.mark.parametrize(
    ("before", "after", "owner", "call"),
    [
        (b"old", b"new", linux, "exchange"),
        (b"old", None, os, "replace"),
        (None, b"new", linux, "rename_to_new"),
    ],
)
def test_a_write_between_the_last_check_and_the_rename_stands(before, after, owner, call, file, monkeypatch):
    if before is None:
        file.unlink()
    just_before(monkeypatch, owner, call, lambda: file.write_bytes(b"theirs"))
    with pytest.raises(Overtaken):
        write_parts({str(file): (before, after)})
    assert contents(file.parent) == {"notes.md": b"theirs"}


@linux_only
def test_a_file_deleted_at_the_last_moment_stays_deleted(file, monkeypatch):
    just_before(monkeypatch, linux, "exchange", file.unlink)
    with pytest.raises(Overtaken):
        write_parts({str(file): (b"old", b"new")})
    assert not contents(file.parent)


def test_a_program_that_has_opened_the_file_but_not_yet_written_loses_nothing(file, monkeypatch):
    if linux.is_open_for_writing(str(file)) is None:
        pytest.skip("this file system cannot tell")
    opened = []
    just_before(monkeypatch, linux, "exchange", lambda: opened.append(file.open("ab")))
    with pytest.raises(Overtaken):
        write_parts({str(file): (b"old", b"new")})
    with opened[0] as theirs:
        theirs.write(b" and theirs")
    assert contents(file.parent) == {"notes.md": b"old and theirs"}


def test_it_works_where_there_is_only_the_plain_rename(file, tmp_path, monkeypatch):
    monkeypatch.setattr(linux, "_rename", lambda *arguments: False)
    write_parts({str(file): (b"old", b"new"), str(tmp_path / "made"): (None, b"y")})
    assert contents(tmp_path) == {"notes.md": b"new", "made": b"y"}
