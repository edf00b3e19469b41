import codecs
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memtui.disk import limits
from memtui.disk.files import decode, is_within, peek, read_file, splice, walk
from memtui.errors import Refused, Unreadable


def test_a_file_is_read_up_to_the_limit(tmp_path):
    (path := tmp_path / "a").write_bytes(b"12345")
    assert read_file(path, 5) == b"12345"
    assert read_file(tmp_path / "absent", 5) is read_file(path / "below", 5) is None
    with pytest.raises(Unreadable, match="larger than the limit"):
        read_file(path, 4)


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="needs /proc")
def test_the_limit_holds_for_a_file_that_gives_no_size():
    with pytest.raises(Unreadable, match="larger than the limit"):
        read_file("/proc/self/maps", 100)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (os.mkfifo, "a named pipe"),
        (Path.mkdir, "a folder"),
        (lambda path: path.symlink_to("/dev/zero"), "a device"),
        (lambda path: path.symlink_to(path), "cannot be read"),
    ],
)
def test_what_is_no_file_is_named_and_not_opened(make, words, tmp_path):
    make(tmp_path / "a")
    assert peek(tmp_path / "a") == b""
    with pytest.raises(Unreadable, match=words):
        read_file(tmp_path / "a", 5)


def test_walking_enters_no_linked_folder_and_gives_up_on_a_huge_one(tmp_path, monkeypatch):
    (tmp_path / "A.MD").touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list(walk(tmp_path, ".md")) == [tmp_path / "A.MD"]
    monkeypatch.setattr(limits, "FILES", 1)
    with pytest.raises(Unreadable, match="limit"):
        list(walk(tmp_path, ".md"))


def test_within_follows_links_and_whole_names(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "out").symlink_to(tmp_path)
    assert is_within(folder / "absent" / "a", folder)
    assert not is_within(folder / "out" / "a", folder) and not is_within(tmp_path / "shop-2", folder)


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_text_is_written_back_as_it_was_saved(bom, encoding):
    data = bom + "Crème\r\n".encode(encoding)
    decoded = decode("a", data)
    assert (decoded.text, decoded.newline, decoded.encode(decoded.text)) == ("Crème\r\n", "\r\n", data)


@pytest.mark.parametrize("data", [b"a\ncaf\xe9", b"a\n\0"])
def test_bad_bytes_are_told_by_line(data):
    with pytest.raises(Unreadable, match="a, line 2"):
        decode("a", data)


def test_cuts_are_made_in_one_pass_and_may_not_overlap():
    assert splice("abcd", [(3, 4, "D"), (1, 1, "x"), (1, 1, "y")]) == "axybcD"
    with pytest.raises(Refused):
        splice("abcd", [(0, 2, ""), (1, 3, "")])


def test_a_folder_that_cannot_be_listed_is_an_error_and_not_an_empty_one(tmp_path):
    for name in ("infra/db.md", "web/api.md"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("A note.")
    (tmp_path / "infra").chmod(0)
    tmp_path.chmod(0o755)
    # Root may list anything, so a child process gives that up.
    script = (
        "import os, pathlib, memtui.disk.files as files\n"
        "os.geteuid() or os.setuid(65534)\n"
        "for file in files.walk(pathlib.Path('.'), '.md'): print(file)"
    )
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    (tmp_path / "infra").chmod(0o755)
    assert result.stdout == "web/api.md\n"
    assert "infra: is a folder that cannot be listed: Permission denied" in result.stderr
