"""Every test runs in a scratch home with a listed environment, so that no real store is ever opened."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.environment import SHARED, model_folder, scratch_environment

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    environment = scratch_environment(folder)
    for name in list(os.environ):
        if name not in environment and not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(home, monkeypatch):
    """An empty repository, which is also the working folder."""
    folder = home / "project"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def with_model(home):
    """Puts the real model in this test's cache. It is downloaded once for all runs."""
    if not find_spec("onnxruntime"):
        pytest.skip("the model's runtime has no build for this system")
    cache = Path(os.environ["MEMTUI_CACHE"])
    cache.mkdir(parents=True, exist_ok=True)
    (cache / "models").symlink_to(model_folder())


@pytest.fixture
def shared(tmp_path):
    """Gives a writable copy of a file or folder of ../shared, and skips the test where that is absent."""
    if not SHARED.is_dir():
        pytest.skip("../shared is not beside this checkout")

    def copy(relative):
        source, target = SHARED / relative, tmp_path / "shared" / relative
        for file in source.rglob("*") if source.is_dir() else [source]:
            if file.is_file():
                destination = target / file.relative_to(source)
                destination.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, destination)
        return target

    return copy
