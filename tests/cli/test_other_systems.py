"""Systems that lack something. `.ci/check-install` also runs memtui where the runtime is really absent."""

import sys

import pytest

from tests.support.commands import done, run


def test_native_windows_is_pointed_to_wsl(monkeypatch):
    monkeypatch.setitem(sys.modules, "fcntl", None)
    status, stdout, stderr = run("stores")
    assert (status, stdout, len(stderr.splitlines())) == (2, "", 1) and "WSL" in stderr


@pytest.mark.parametrize("missing", ["fastembed", "onnxruntime"])
def test_without_the_runtime_it_works_on_words_and_says_so(missing, project, monkeypatch):
    monkeypatch.setitem(sys.modules, missing, None)
    done("add", "The kilns are fired on Fridays.")
    result = run("recall", "firing the kiln", "--rules", "memtui")
    assert "The kilns are fired" in result.stdout
    assert "working on keywords" in result.stderr and "onnxruntime" in result.stderr
