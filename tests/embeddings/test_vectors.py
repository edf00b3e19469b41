import gc
import os
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import numpy as np
import psutil
import pytest

from memtui.embeddings import vectors as vectors_module
from memtui.embeddings.vectors import Vectors

NOTES = [f"Row {number} of the vineyard is pruned in winter." for number in range(20)]


@pytest.fixture
def vectors(with_model):
    with closing(Vectors()) as opened:
        assert opened.load()
        yield opened


def child_of(vectors):
    return psutil.Process(vectors._process._child.pid)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        for _ in range(1000):
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.02)
        return False
    return True


def test_with_no_model_there_are_no_vectors_and_a_reason(cache, monkeypatch):
    monkeypatch.setattr("memtui.embeddings.model_files.find_spec", bool)
    vectors = Vectors()
    assert not vectors.load() and not vectors.ready
    assert "offline" in vectors.problem
    assert vectors.embed(NOTES) is None and vectors.query("vines") is None
    vectors.forget(NOTES)
    assert not cache.exists()


def test_a_first_look_can_be_cut_short_and_the_next_command_needs_no_model(vectors, cache, home, monkeypatch):
    (home / "json.py").write_text("raise SystemExit('imported from the working folder')")
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setattr(vectors_module, "_BATCH", 8)
    steps = []
    assert vectors.embed(NOTES, lambda *step: steps.append(step), lambda: len(steps) > 1) is None
    steps.clear()
    texts = [*NOTES, "\ud800", NOTES[3]]
    fresh = vectors.embed(texts, lambda *step: steps.append(step))
    assert steps == [(0, 13), (8, 13), (13, 13)]
    assert np.array_equal(fresh[3], fresh[-1])
    assert np.allclose(vectors.query(NOTES[5]), fresh[5], atol=1e-5)
    assert child_of(vectors).terminal() is None and child_of(vectors).nice() >= max(3, os.nice(0))
    assert not any(b"vineyard" in file.read_bytes() for file in cache.glob("vectors*"))

    with closing(Vectors()) as later:
        assert later.load()
        assert np.array_equal(later.embed(texts), fresh)
        assert later._process is None


def test_a_query_overtakes_bulk_work_and_closing_ends_it(vectors):
    vectors.query("start the model")
    begun, results = threading.Event(), []
    long_texts = [f"{number} " + "grape " * 300 for number in range(64)]
    bulk = threading.Thread(target=lambda: results.append(vectors.embed(long_texts, lambda *_: begun.set())))
    bulk.start()
    begun.wait()
    assert all(vectors.query(note) is not None for note in NOTES[:3])
    vectors.close()
    bulk.join()
    assert results == [None]
    assert vectors.problem is None and not vectors.ready


def test_remembered_vectors_are_served_until_forgotten(vectors):
    matrix = np.eye(20, 384, dtype=np.float32)
    vectors.remember(NOTES, matrix)
    assert np.array_equal(vectors.embed(NOTES[::-1]), matrix[::-1])
    Vectors().forget(NOTES[:1])
    assert vectors.embed(NOTES[1:], cancelled=lambda: True) is not None
    assert vectors.embed(NOTES, cancelled=lambda: True) is None


def test_a_crash_of_the_model_means_no_model(vectors):
    vectors.warm()
    child_of(vectors).kill()
    assert vectors.embed(NOTES) is None
    assert (vectors.ready, vectors.problem) == (False, "the model's process stopped")


def test_a_model_that_hangs_is_given_up(vectors, monkeypatch):
    monkeypatch.setattr(vectors_module, "PATIENCE_SECONDS", 0.1)
    vectors.warm()
    child = child_of(vectors)
    child.suspend()
    assert vectors.query("vines") is None
    assert vectors.problem == "the model stopped answering"
    assert has_ended(child)


def test_the_model_ends_when_nobody_holds_it(with_model):
    vectors = Vectors()
    vectors.load()
    vectors.warm()
    child = child_of(vectors)
    del vectors
    gc.collect()
    assert has_ended(child)


def test_the_model_ends_with_a_parent_that_is_killed(with_model):
    code = (
        "from memtui.embeddings.vectors import Vectors; v = Vectors(); v.load(); v.warm(); print(); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", "-c", code], **pipes) as parent:
        parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        parent.kill()
    assert has_ended(child)
