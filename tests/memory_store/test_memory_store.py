import json
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import memtui
from memtui import HashingEmbedder, MemoryStore
from memtui.disk import locks
from memtui.errors import Refused, Unreadable
from tests.formats.examples.agent_memory import DAY, MEMORIES, write_store
from tests.support.agent_memory_owner import Owner, distinct_text
from tests.support.environment import REPOSITORY


class Vowels:
    """A caller's own embedder."""

    dim = 5

    def embed(self, texts):
        counts = np.array([[text.count(vowel) + 0.1 for vowel in "aeiou"] for text in texts], np.float32)
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)


@pytest.fixture
def path(home):
    return home / "memory/store.json"


def on_disk(path):
    return json.loads(path.read_text())


def found(store, query, **options):
    return [hit.entry.text for hit in store.recall(query, min_score=0.15, **options)]


def test_importing_memtui_loads_nothing_and_knows_its_version():
    script = "import sys; old = set(sys.modules); import memtui; print(set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY) == b"{'memtui'}\n"
    assert (
        memtui.__version__ == tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    )
    assert [getattr(memtui, name).__name__ for name in memtui.__all__] == memtui.__all__


@pytest.mark.parametrize("in_memory", [True, False])
def test_write_recall_update_forget(path, in_memory):
    store = MemoryStore(None if in_memory else path, HashingEmbedder())
    assert (store.recall("anything"), store.boot("anything"), store.forget("mem_0001")) == (
        [],
        (None, []),
        False,
    )
    entry = store.write("Bulbs are stored cold.", "decision", {"area": "stock"}, agent="codex")
    assert (entry.id, entry.type, entry.metadata, entry.agent) == (
        "mem_0001",
        "decision",
        {"area": "stock"},
        "codex",
    )
    assert store.write_with_status("bulbs are stored COLD") == (entry, False)
    assert store.write("bulbs are stored COLD", id="mine", dedup_threshold=1.1).id == "mine"
    with pytest.raises(ValueError, match="taken"):
        store.write("Pots are stacked by size.", id="mine")
    assert store.update("mine", "Trays are washed weekly.", "issue").type == "issue"
    assert (found(store, "washing trays"), found(store, "bulbs")) == (
        ["Trays are washed weekly."],
        [entry.text],
    )
    assert found(store, "bulbs", type_filter="issue") == found(store, "bulbs", exclude_ids={entry.id}) == []
    assert (store.forget("mine"), store.forget("mine"), store.update("mine", "Gone.")) == (True, False, None)
    entry.metadata["area"] = "changed by the caller"
    assert [each.metadata for each in store.all()] == [{"area": "stock"}]
    assert store.stats() == {
        "count": 1,
        "by_type": {"decision": 1},
        "total_tokens": entry.tokens,
        "embedding_dim": 512,
        "embedder": "HashingEmbedder",
    }
    assert path.exists() != in_memory


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"type": "rumour"}, ValueError),
        ({"text": None}, TypeError),
        ({"text": " "}, ValueError),
        ({"text": "x" * 20_001}, ValueError),
        ({"id": f"mem_{1:032d}"}, ValueError),
        ({"metadata": {"score": float("nan")}}, ValueError),
        ({"metadata": {"when": object()}}, TypeError),
    ],
)
def test_bad_input_changes_nothing(path, arguments, error):
    before = write_store(path, 3).read_bytes()
    with pytest.raises(error):
        MemoryStore(path).write(**{"text": "Trays are washed weekly.", **arguments})
    assert path.read_bytes() == before


def test_old_state_fades_and_the_budget_is_hard(path):
    texts = [
        "Orders queue on the blue broker, which restarts nightly and drops what it holds.",
        "Orders queue.",
    ]
    Owner(path).fill([(texts[0], "fact", 0), (texts[1], "state", time.time() - 7 * DAY)])
    store = MemoryStore(path)
    assert store.recall(texts[1], 1, "state")[0].score == pytest.approx(0.5, abs=1e-3)
    assert store.recall(texts[1], 1, decay=False)[0].score == pytest.approx(1, abs=1e-3)
    long, short = (entry.tokens for entry in store.all())
    assert found(store, texts[0], budget_tokens=long + short) == texts
    assert found(store, texts[0], budget_tokens=long + short - 1) == texts[:1]
    assert found(store, texts[0], budget_tokens=long - 1) == texts[1:]


def test_boot_gives_the_last_handoff_if_it_fits_and_never_twice(path):
    store = MemoryStore(write_store(path, 2))
    last = store.write(
        "Next: finish the label printer driver, then move all the trays to bay nine.", "handoff"
    )
    handoff, hits = store.boot("label printer", min_score=0.15)
    assert (handoff, [hit.entry.id for hit in hits]) == (last, ["mem_0004"])
    assert store.boot("label printer", budget_tokens=last.tokens) == (last, [])
    assert store.boot("label printer", budget_tokens=last.tokens - 1, min_score=0.15) == (None, hits)


@pytest.mark.parametrize(("version", "written"), [(1, 2), (2, 2), (3, 3)])
def test_the_format_unknown_fields_and_odd_entries_survive_and_the_owner_reads_on(path, version, written):
    def add_foreign(payload):
        payload["comment"] = payload["entries"][0]["colour"] = "KEEPME"

    store = MemoryStore(write_store(path, version, change=add_foreign))
    store.update(store.all()[0].id, "Trays are washed weekly.")
    store.write("Compost is delivered on Tuesdays.")
    payload = on_disk(path)
    assert (payload["format"], payload["comment"], payload["entries"][0]["colour"]) == (
        written,
        "KEEPME",
        "KEEPME",
    )
    owner = Owner(path, written)
    assert [entry["text"][:5] for entry, _ in owner.recall("trays washed, compost")] == ["Trays", "Compo"]

    payload["entries"].insert(0, None)
    path.write_text(json.dumps(payload))
    store.write("Bulbs are stored cold.")
    assert (len(store.all()), on_disk(path)["entries"][0]) == (9, None)


def test_a_superseded_entry_is_listed_but_never_served_nor_a_duplicate(path):
    write_store(path, 3, change=lambda p: p["entries"][6].update(status="superseded", superseded_by="x"))
    store = MemoryStore(path)
    assert (store.all()[6].superseded_by, store.latest("handoff")) == ("x", None)
    assert found(store, MEMORIES[6][0], decay=False) == []
    assert store.write_with_status(MEMORIES[6][0])[1]


def test_every_call_picks_up_outside_changes(path):
    store = MemoryStore(write_store(path, 2))
    assert found(store, "compost") == []
    Owner(path).update("mem_0002", "Compost is delivered on Tuesdays.")
    assert found(store, "compost") == ["Compost is delivered on Tuesdays."]
    path.unlink()
    assert store.all() == []


def test_a_malformed_or_newer_file_is_never_written_over(path, home):
    store, other = MemoryStore(write_store(path, 2)), MemoryStore(write_store(home / "other.json", 2))
    writes = (
        lambda: store.write("More."),
        lambda: store.forget("mem_0001"),
        store.save,
        lambda: other.save(path),
    )
    newer = path.read_bytes().replace(b'"format": 2', b'"format": 4')
    for data, error in ((newer, Refused), (newer[:500], Unreadable)):
        path.write_bytes(data)
        for write in writes:
            with pytest.raises(error, match=r"store\.json"):
                write()
        assert path.read_bytes() == data
    with pytest.raises(ValueError, match=r"line \d+"):
        MemoryStore(path)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_embedder_from_the_caller_takes_the_file_over_at_the_next_write(path, version):
    before = write_store(path, version).read_bytes()
    store = MemoryStore(path, Vowels())
    assert store.recall(MEMORIES[1][0])[0].score == pytest.approx(1) and path.read_bytes() == before
    store.write("uuu")
    payload = on_disk(path)
    assert (payload["embedder"], payload["dim"], {len(e["embedding"]) for e in payload["entries"]}) == (
        "Vowels",
        5,
        {16},
    )
    assert payload.get("embedding_config", {}).get("backend") == ("Vowels" if version == 3 else None)

    stranger = MemoryStore(path)
    stranger.write("Compost is delivered on Tuesdays.")
    assert on_disk(path)["embedder"] == "Vowels" and "embedding" not in on_disk(path)["entries"][-1]
    assert found(stranger, "label printer") == [MEMORIES[3][0]]


def test_with_no_model_a_new_store_uses_hashing(path):
    MemoryStore(path).write("Bulbs are stored cold.")
    assert (on_disk(path)["format"], on_disk(path)["embedder"]) == (2, "HashingEmbedder")


def test_a_new_store_uses_the_model_and_still_works_where_that_is_missing(
    path, with_model, home, monkeypatch
):
    store = MemoryStore(path)
    for text in ("Parcels leave by van each afternoon.", "Prices are whole pence."):
        store.write(text)
    assert store.recall("when do we ship packages?")[0].entry.id == "mem_0001"
    before = on_disk(path)
    assert (before["embedder"], before["dim"]) == ("SentenceTransformerEmbedder", 384)

    monkeypatch.setenv("MEMTUI_CACHE", str(home / "empty"))
    bare = MemoryStore(path)
    assert [bare.write_with_status("苗は朝に発送する")[1] for _ in range(2)] == [True, False]
    assert found(bare, "pence") == ["Prices are whole pence."]
    after = on_disk(path)
    assert "embedding" not in after["entries"].pop() and after == before
    assert store.recall("苗は朝に発送する")[0].score == pytest.approx(1, abs=1e-3)


def test_nothing_is_embedded_under_the_locks_though_an_owner_writes_during_every_embedding(path):
    owner, numbers = Owner(write_store(path, 2)), iter(range(100))

    class Interrupted(Vowels):
        def embed(self, texts):
            assert not Path(f"{path}.lock").exists()
            owner.write(distinct_text("owner", next(numbers)))
            return super().embed(texts)

    assert MemoryStore(path, Interrupted()).write_with_status("uuu")[1]
    assert len(on_disk(path)["entries"]) == len(MEMORIES) + next(numbers) + 1
    assert {len(entry["embedding"]) for entry in on_disk(path)["entries"] if "embedding" in entry} == {16}


def test_a_lock_that_is_not_won_is_a_timeout_error(path, monkeypatch):
    monkeypatch.setattr(locks, "WAIT_SECONDS", 0.05)
    with Owner(write_store(path, 2)).lock(), pytest.raises(TimeoutError):
        MemoryStore(path).write("More.")


def test_threads_and_another_process_lose_no_write(path):
    store = MemoryStore(write_store(path, 2, []))
    command = [sys.executable, "-m", "tests.support.agent_memory_owner", path, "2", "owner", "30"]
    with subprocess.Popen(command, cwd=REPOSITORY) as owner, ThreadPoolExecutor(3) as pool:
        while not store.all() and owner.poll() is None:
            time.sleep(0.005)
        list(pool.map(store.write, [distinct_text("ours", number) for number in range(30)]))
    assert len({entry.id for entry in store.all()}) == 60


def test_save_and_load_copy_a_store(path, home):
    store = MemoryStore(embedder=HashingEmbedder())
    entry = store.write("Bulbs are stored cold.")
    with pytest.raises(ValueError, match="pass a path"):
        store.save()
    store.save(path)
    other = MemoryStore()
    other.load(path)
    with pytest.raises(FileNotFoundError):
        other.load(home / "absent.json")
    assert other.all() == MemoryStore(path).all() == [entry]


def test_the_default_path_tells_of_memories_in_the_global_store(home, project, capsys):
    assert MemoryStore.default_path() == project / ".agent_memory/store.json"
    assert capsys.readouterr().err == ""
    write_store(home / ".agent_memory/store.json", 2)
    path = MemoryStore.default_path()
    assert "holds 7 memories" in capsys.readouterr().err
    write_store(path, 2)
    assert (MemoryStore.default_path(), capsys.readouterr().err) == (path, "")
