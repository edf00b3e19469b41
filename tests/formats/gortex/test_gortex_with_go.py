"""Go's own encoding/gob on the other side of the file."""

import gzip
import json
import os
import shutil
import subprocess

import pytest

from memtui.errors import Refused
from memtui.formats.gortex import GortexGob, gob
from memtui.model import Add, Delete, Pin, Restore, Supersede, Update
from tests.support.environment import DOWNLOADS, REPOSITORY, scratch_environment
from tests.support.stores import load, named, save

pytestmark = pytest.mark.peer
REQUIRED = bool(os.environ.get("MEMTUI_REQUIRE_PEERS"))
NOW, NOW_IN_GO = 1_800_000_000.25, "2027-01-15T08:00:00.25Z"

ENTRIES = [
    {
        "ID": "mem01",
        "Timestamp": "2026-02-03T10:00:00.000000007+05:45",
        "AccessCount": 2**64 - 1,
        "Body": "Äpfel 🍎 " * 40 + "\0end",
        "Confidence": 0.3,
        "Importance": -200,
        "Tags": ["a,b", ""],
        "Pinned": True,
    },
    {"ID": "mem02", "Body": "Ladders stay in the barn.", "Title": "Ladders", "FilePaths": ["barn.go"]},
    {"ID": "mem03", "Body": "Ladders stay in the van."},
    {},
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("go"):
        (pytest.fail if REQUIRED else pytest.skip)("go is not on PATH")
    folder = tmp_path_factory.mktemp("go")
    offline = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    environment = {**scratch_environment(folder), **offline, "GOCACHE": str(DOWNLOADS / "go-build")}
    command = ["go", "build", "-buildvcs=false", "-o", folder / "gobpeer", "."]
    subprocess.run(command, cwd=REPOSITORY / "tests" / "peers" / "gob", env=environment, check=True)
    return folder / "gobpeer"


@pytest.fixture
def store(home):
    return GortexGob(home / "memories.gob.gz")


@pytest.fixture
def go(program, store):
    def run(command, version="known", value=None):
        arguments = [program, command, version, store.path]
        done = subprocess.run(arguments, input=json.dumps(value).encode(), stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout or "null")

    return run


def test_memtui_reads_what_go_writes_and_would_write_the_same_bytes(go, store):
    go("write", value={"Entries": ENTRIES})
    first, second, _, blank = load(store).entries
    assert (first.text, first.pinned, first.created) == (ENTRIES[0]["Body"], True, 1_770_092_100)
    assert first.fields[:3] == (("importance", "-200"), ("confidence", "0.3"), ("tags", '["a,b", ""]'))
    assert (second.title, dict(second.fields)["files"], blank.text) == ("Ladders", "barn.go", "")
    data = gzip.decompress(store.path.read_bytes())
    assert gob.encode(gob.decode(data)) == data


def test_go_reads_every_kind_of_edit_and_nothing_else_changes(go, store):
    go("write", value={"Version": "v1", "Entries": ENTRIES})
    old, before = go("read"), load(store)
    first, barn, van, blank = before.entries
    fields = {"importance": "5", "confidence": "0.85", "tags": "Kit", "symbols": "van.go::Load"}
    edits = [Pin(first, False), Supersede(barn, van), Update(van, "Échelles.", "Van", "gotcha", fields)]
    save(store, before, *edits, Delete(blank), Add("New.", agent="codex"), now=NOW)
    new = go("read")
    edited = {"Body": "Échelles.", "Title": "Van", "Kind": "gotcha", "Importance": 5, "Confidence": 0.85}
    changes = [
        {"Pinned": False},
        {"SupersededBy": "mem03"},
        edited | {"Tags": ["kit"], "SymbolIDs": ["van.go::Load"]},
    ]
    for was, now, change in zip(old["Entries"][:3], new["Entries"][:3], changes, strict=True):
        assert now == was | change | {"UpdatedAt": NOW_IN_GO}
    (added,) = new["Entries"][3:]
    assert (added["Body"], added["Timestamp"], added["Importance"], new["Version"]) == (
        "New.",
        NOW_IN_GO,
        3,
        "v1",
    )


def test_go_reads_a_file_that_memtui_made_from_nothing_or_emptied(go, store):
    go("write", value={"Entries": ENTRIES})
    old, lost = go("read"), load(store).entries
    store.path.unlink()
    restored = save(store, load(store), *map(Restore, lost))
    assert go("read") == old
    save(store, restored, *map(Delete, restored.entries))
    assert go("read")["Entries"] is None


def test_fields_of_a_later_version_survive_edits_and_restoring(go, store):
    origin = {"Commit": "c0ffee", "Lines": [0, -9], "Parent": {"Commit": "beef"}}
    extras = {"Votes": {"up": 3, "down": -1}, "Origin": origin, "Digest": "AP8=", "Weights": [0, -1.5e300]}
    entries = [{"ID": name, "Body": name, **extras} for name in ("one", "two")]
    go("write", "later", {"Entries": entries, "Generation": 12})
    old, before = go("read", "later"), load(store)
    after = save(store, before, Update(named(before, "one"), "uno"), Delete(named(before, "two")), now=NOW)
    after = save(store, after, Restore(named(before, "two")))
    old["Entries"][0] |= {"Body": "uno", "UpdatedAt": NOW_IN_GO}
    assert go("read", "later") == old
    with pytest.raises(Refused, match="no field Title"):
        save(store, after, Update(named(after, "two"), title="Two"))
