import hashlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from memtui.embeddings import model_files
from memtui.errors import MemtuiError

WEIGHTS = b"weights " * 1000


@pytest.fixture
def hub(server, monkeypatch):
    """A loopback hub that holds a model of one small file."""
    monkeypatch.setattr(model_files, "FILES", {"onnx/model.onnx": hashlib.sha256(WEIGHTS).hexdigest()})
    monkeypatch.setattr(model_files, "find_spec", bool)  # A download needs no runtime.
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.delenv("MEMTUI_OFFLINE")
    server.size, server.body_for = len(WEIGHTS), lambda name: WEIGHTS
    return server


@pytest.fixture
def weights(cache):
    path = cache / "models" / model_files.MODEL_NAME / "onnx" / "model.onnx"
    path.parent.mkdir(parents=True)
    path.write_bytes(WEIGHTS)
    return path


def test_a_download_that_arrives_damaged_is_fetched_again_in_silence(hub, home, cache, capfd):
    hub.body_for = lambda name: WEIGHTS if len(hub.downloads) > 1 else WEIGHTS.upper()
    lines = []
    folder = model_files.ensure(False, lines.append)
    assert (folder / "onnx" / "model.onnx").read_bytes() == WEIGHTS
    assert hub.downloads == ["model.onnx"] * 2
    assert lines[0] == "downloading the model"
    assert capfd.readouterr() == ("", "")
    assert list(home.iterdir()) == [cache]
    assert sorted(path.name for path in folder.parent.rglob("*") if path.is_file()) == [
        "checked",
        "model.onnx",
    ]


def test_processes_that_start_together_all_get_the_model(hub):
    with ThreadPoolExecutor(2) as pool:
        folders = list(pool.map(model_files.ensure, [False] * 2))
    assert [(folder / "onnx" / "model.onnx").read_bytes() for folder in folders] == [WEIGHTS] * 2


def test_a_sound_model_needs_no_network_and_a_truncated_one_is_replaced(hub, weights):
    model_files.ensure(False)
    assert hub.downloads == []
    os.truncate(weights, 100)
    model_files.ensure(False)
    assert weights.read_bytes() == WEIGHTS


def test_offline_a_changed_byte_is_reported(hub, weights):
    model_files.ensure(True)
    weights.write_bytes(WEIGHTS.title())
    os.utime(weights, (1, 1))
    with pytest.raises(MemtuiError, match="is damaged, and memtui is offline"):
        model_files.ensure(True)
    assert hub.downloads == []


def test_with_no_network_the_reason_is_one_line(hub, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(MemtuiError, match=r"^the model could not be downloaded: 127.0.0.1: .*refused.*$"):
            model_files.ensure(False)


def test_a_cache_that_cannot_be_written_is_named(hub, cache):
    cache.write_text("a file in the folder's place")
    with pytest.raises(MemtuiError, match="cannot be saved in"):
        model_files.ensure(False)
