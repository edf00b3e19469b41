"""The model's files in the cache: one fixed revision, checked by SHA-256, fetched when missing or damaged."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.embeddings.offline import is_offline
from memtui.errors import MemtuiError
from memtui.paths import cache_folder

if TYPE_CHECKING:
    import subprocess

MODEL_NAME = "all-MiniLM-L6-v2"
DIMENSIONS = 384
REPOSITORY = f"Xenova/{MODEL_NAME}"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = {
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}

_CHECKED = "checked"
_HUB_FILES = ".cache"
"""Where `hf_hub_download` keeps its locks and partial files, including those of a killed download."""
_ATTEMPTS = 2
_POLL_SECONDS = 0.2

Progress = Callable[[str], None]


def ensure(offline: bool, progress: Progress | None = None) -> Path:
    """Return the folder of a sound copy of the model, downloading the files that it lacks."""
    if not all(map(find_spec, ("fastembed", "onnxruntime"))):
        raise MemtuiError("the model needs fastembed and onnxruntime, which are not installed on this system")
    folder = cache_folder() / "models" / MODEL_NAME
    if not (lacking := _missing_or_damaged(folder)):
        return folder
    if is_offline(offline):
        damaged = any(os.path.exists(folder / name) for name in (_CHECKED, *lacking))
        state = "is damaged" if damaged else "is not downloaded yet"
        raise MemtuiError(f"the model {state}, and memtui is offline")
    try:
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MemtuiError(f"the model cannot be saved in {folder.parent}: {error.strerror}") from error
    progress = progress or (lambda line: None)
    progress("downloading the model")
    for _ in range(_ATTEMPTS):  # The library retries a broken connection, but checks no hash.
        _download(folder, lacking, progress)
        if not (lacking := _missing_or_damaged(folder)):
            shutil.rmtree(folder / _HUB_FILES, ignore_errors=True)
            return folder
    raise MemtuiError("the model could not be downloaded: it arrived damaged")


def distrust(folder: Path) -> None:
    """Make the next start hash every file again."""
    with suppress(OSError):
        (folder / _CHECKED).unlink()


def _missing_or_damaged(folder: Path) -> list[str]:
    """List the missing or damaged files. They are hashed again only if a size or time has changed."""
    stamp = repr([(digest, _stamp(folder / name)) for name, digest in FILES.items()]).encode()
    with suppress(OSError):
        if (folder / _CHECKED).read_bytes() == stamp:
            return []
    lacking = [name for name, digest in FILES.items() if _sha256(folder / name) != digest]
    if not lacking:
        with suppress(OSError):
            (folder / _CHECKED).write_bytes(stamp)
    return lacking


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _sha256(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _download(folder: Path, names: list[str], progress: Progress) -> None:
    """Run the hub's client in a child process, where its logs and settings cannot touch this one."""
    from memtui.embeddings import child_process

    environment = {
        "HF_HOME": str(folder / _HUB_FILES),
        "HF_HUB_CACHE": str(folder / _HUB_FILES),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_XET": "1",
    }
    child = child_process.start(
        "memtui.embeddings.download_child", str(folder), *names, environment=environment
    )
    try:
        _report_progress(child, folder / _HUB_FILES, progress)
        if child.returncode and child.stdout and _missing_or_damaged(folder):
            reason = child.stdout.read().decode(errors="replace") or "the download stopped"
            raise MemtuiError(f"the model could not be downloaded: {reason}")
    finally:
        child_process.stop(child)


def _report_progress(child: subprocess.Popen[bytes], partial_files: Path, progress: Progress) -> None:
    shown = 0
    while child.poll() is None:
        time.sleep(_POLL_SECONDS)
        with suppress(FileNotFoundError):  # A finished file is renamed.
            sizes = (path.stat().st_size for path in partial_files.rglob("*"))
            if (megabytes := max(sizes, default=0) // 1_000_000) > shown:
                shown = megabytes
                progress(f"downloading the model, {megabytes} MB")
