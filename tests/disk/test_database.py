import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memtui.disk import connections
from memtui.disk.database import Table, encode_row, write_rows
from memtui.errors import Refused, Unreadable

SCHEMA = """
    CREATE TABLE jars (id TEXT PRIMARY KEY, label, shelf INTEGER DEFAULT 4);
    INSERT INTO jars VALUES ('a', 'quince', 1), ('b', 'damson', 2);
"""


def make(folder, first="PRAGMA journal_mode = WAL;", then=""):
    path = folder / "pantry #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA synchronous = OFF;" + first + SCHEMA + then)
    return Table(path, "jars", ("id",))


def labels(table):
    return [row["label"] for _, row in table.rows(table.read())]


def change(table, key, **values):
    part = table.part({"id": key})
    before = table.read()[part]
    return {part: (before, encode_row(json.loads(before) | values))}


def on_disk(folder):
    return folder.stat().st_mtime_ns, {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def owner(tmp_path):
    """A running owner, whose newest row is only in the log."""
    table = make(tmp_path)
    with closing(sqlite3.connect(table.path, isolation_level=None)) as connection:
        connection.execute("INSERT INTO jars VALUES ('c', 'medlar', 3)")
        yield table, connection


def test_reading_leaves_the_folder_as_it_was(tmp_path):
    table = make(tmp_path)
    before = on_disk(tmp_path)
    assert labels(table) == ["quince", "damson"]
    assert table.columns() == ["id", "label", "shelf"]
    assert on_disk(tmp_path) == before


def test_rows_in_the_log_of_a_running_owner_are_read_also_through_a_link(owner, home):
    table, _ = owner
    (home / "link.db").symlink_to(table.path)
    assert labels(table)[-1] == labels(Table(home / "link.db", "jars", ("id",)))[-1] == "medlar"


@pytest.mark.parametrize("suffixes", [("", "-wal"), ("", "-wal", "-shm")])
def test_a_log_that_was_left_behind_is_read_and_not_folded_in(owner, tmp_path_factory, suffixes):
    folder = tmp_path_factory.mktemp("copy")
    for suffix in suffixes:
        shutil.copyfile(f"{owner[0].path}{suffix}", folder / f"copy.db{suffix}")
    before = on_disk(folder)
    assert labels(Table(folder / "copy.db", "jars", ("id",)))[-1] == "medlar"
    after = on_disk(folder)
    for state in (before, after):
        state[1].pop("copy.db-shm", None)  # SQLite rebuilds this index, which holds no data.
    assert after == before


def test_a_write_during_an_unlocked_read_makes_it_start_again(tmp_path):
    table = make(tmp_path)
    counts = []

    def count(connection):
        counts.append(connection.execute("SELECT count(*) FROM jars").fetchone()[0])
        if len(counts) == 1:
            with closing(sqlite3.connect(table.path)) as writer, writer:
                writer.execute("INSERT INTO jars VALUES ('c', zeroblob(9000), 3)")
        return counts[-1]

    assert connections.inspect(table.path, count) == 3
    assert os.listdir(tmp_path) == [table.path.name]


def test_a_database_in_a_read_only_folder_is_read_but_not_written(tmp_path):
    table = make(tmp_path)
    tmp_path.chmod(0o555)
    # Root ignores the bits, so the reader gives up root once it is inside the folder.
    script = """if True:
        import os, pathlib, sys, urllib.request  # Newer Pythons import the last on first use.
        from memtui.disk.database import Table
        if os.getuid() == 0:
            os.chroot("."), os.setuid(65534)
        print(len(Table(pathlib.Path(sys.argv[1]).absolute(), "jars", ("id",)).read()))
    """
    command = [sys.executable, "-c", script, table.path.name]
    assert subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout == b"2\n"
    with pytest.raises(Refused, match="folder is read-only"):
        write_rows(str(table.path), change(table, "a", label="pear"))
    tmp_path.chmod(0o755)


def test_nothing_is_written_if_the_owner_changed_one_of_the_rows(owner):
    table, connection = owner
    changes = change(table, "a", label="pear") | change(table, "b", label="plum")
    connection.execute("UPDATE jars SET label = 'sloe' WHERE id = 'b'")
    assert not write_rows(str(table.path), changes)
    assert labels(table) == ["quince", "sloe", "medlar"]


def test_a_new_row_can_be_written_twice_and_taken_back_though_the_table_has_more_columns(tmp_path):
    table = make(tmp_path)
    row = {"id": "c", "label": "fig"}
    for _ in range(2):
        assert write_rows(str(table.path), {table.part(row): (None, encode_row(row))})
    assert labels(table) == ["quince", "damson", "fig"]
    assert write_rows(str(table.path), {table.part(row): (encode_row(row), None)})
    assert labels(table) == ["quince", "damson"]
    assert os.listdir(tmp_path) == [table.path.name]


@pytest.mark.parametrize(
    "value", ["x'00ff'", "CAST(x'41ff' AS TEXT)", "'a' || char(0) || 'é'", "9e999", "NULL"]
)
def test_any_value_survives_an_edit_to_another_column(tmp_path, value):
    table = make(tmp_path, then=f"UPDATE jars SET label = {value};")
    assert write_rows(str(table.path), change(table, "a", shelf=9))
    with closing(sqlite3.connect(table.path)) as connection:
        found = connection.execute("SELECT hex(label), typeof(label), shelf FROM jars").fetchall()
    assert found[0] == (*found[1][:2], 9)


def test_text_is_written_properly_to_a_utf16_database(tmp_path):
    table = make(tmp_path, first="PRAGMA encoding = 'UTF-16le';")
    assert write_rows(str(table.path), change(table, "a", label="mirabelle à l'eau"))
    assert labels(table)[0] == "mirabelle à l'eau"


def test_rows_that_share_a_key_are_all_shown_and_never_written(tmp_path):
    table = make(tmp_path, then="UPDATE jars SET id = NULL;")
    assert labels(table) == ["quince", "damson"]
    for part, data in table.read().items():
        with pytest.raises(Refused, match="share the key"):
            write_rows(str(table.path), {part: (data, None)})


def test_a_missing_database_or_table_is_empty_and_is_not_created(tmp_path):
    for table in (Table(tmp_path / "gone.db", "jars", ("id",)), Table(make(tmp_path).path, "tins", ("id",))):
        assert table.read() == {}
        with pytest.raises(Refused, match="start the agent once"):
            write_rows(str(table.path), {table.part({"id": "a"}): (None, b'{"id": "a"}')})
    assert not (tmp_path / "gone.db").exists()


@pytest.mark.parametrize("spoil", [os.mkfifo, os.mkdir, lambda path: path.write_text("not a database" * 50)])
def test_what_is_not_a_database_is_named(tmp_path, spoil):
    spoil(tmp_path / "x.db")
    with pytest.raises(Unreadable, match=r"x\.db"):
        Table(tmp_path / "x.db", "jars", ("id",)).read()


def test_a_trigger_that_never_ends_is_stopped(tmp_path, monkeypatch):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    table = make(tmp_path, then=f"CREATE TRIGGER spin AFTER UPDATE ON jars BEGIN SELECT ({endless}); END;")
    changes = change(table, "a", label="pear")
    monkeypatch.setattr(connections, "_STATEMENT_SECONDS", 0)
    with pytest.raises(Refused, match="interrupted"):
        write_rows(str(table.path), changes)
    assert labels(table) == ["quince", "damson"]


def test_erasing_traces_clears_free_pages_and_the_log(owner, tmp_path):
    table, connection = owner
    connection.executescript("PRAGMA secure_delete = OFF; DELETE FROM jars WHERE id != 'a';")
    assert b"medlar" in b"".join(on_disk(tmp_path)[1].values())
    assert table.erase_traces() == []
    left = b"".join(on_disk(tmp_path)[1].values())
    assert b"medlar" not in left and b"damson" not in left and b"quince" in left
