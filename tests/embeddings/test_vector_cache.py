import random
import subprocess
import sys

import pytest

from memtui.embeddings.vector_cache import VectorCache, key_of

VECTORS = {key_of(f"note {number}"): random.Random(number).randbytes(1536) for number in range(900)}
KEYS = list(VECTORS)


@pytest.fixture
def path(cache):
    path = cache / "vectors.sqlite"
    VectorCache(path).save(VECTORS)
    return path


def on_disk(path):
    return dict(VectorCache(path).find(KEYS))


def test_it_is_one_private_file(path):
    assert on_disk(path) == VECTORS
    assert list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600


def test_erasing_leaves_no_trace_and_a_late_batch_does_not_undo_it(path):
    cache, gone = VectorCache(path), KEYS[::7]
    cache.erase(gone)
    cache.save({gone[0]: VECTORS[gone[0]]})
    left = b"".join(file.read_bytes() for file in path.parent.iterdir())
    assert not any(key in left or VECTORS[key][:32] in left for key in gone)
    assert on_disk(path).keys() == set(KEYS) - set(gone)


def test_erasing_from_a_damaged_file_removes_the_file(path):
    path.write_bytes(b"rubbish" + path.read_bytes())
    VectorCache(path).erase(KEYS[:1])
    assert not path.exists()


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_file_never_gives_a_wrong_vector_and_is_filled_again(path, seed):
    chance, data = random.Random(seed), bytearray(path.read_bytes())
    reach = (120, 50_000, len(data))[seed % 3]
    for _ in range(40):
        data[chance.randrange(reach)] = chance.randrange(256)
    path.write_bytes(data[: len(data) // 2] if seed == 11 else data)
    for _ in range(3):
        found = on_disk(path)
        assert found.items() <= VECTORS.items()
        VectorCache(path).save({key: VECTORS[key] for key in KEYS if key not in found})
    assert on_disk(path) == VECTORS


def test_what_the_disk_will_not_take_stays_in_memory(home):
    (home / "file").touch()
    cache = VectorCache(home / "file" / "vectors.sqlite")
    cache.save(VECTORS)
    cache.erase(KEYS[:1])
    assert dict(cache.find(KEYS)) == {key: VECTORS[key] for key in KEYS[1:]}


def test_two_processes_fill_one_cache(cache):
    code = """if True:
        import pathlib, sys
        from memtui.embeddings.vector_cache import VectorCache, key_of
        cache = VectorCache(pathlib.Path(sys.argv[1]))
        for number in range(int(sys.argv[2]), 100, 2):
            cache.save({key_of(f"note {number}"): b"vector"})
    """
    path = cache / "vectors.sqlite"
    writers = [subprocess.Popen([sys.executable, "-c", code, path, first]) for first in "01"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert on_disk(path).keys() == set(KEYS[:100])
