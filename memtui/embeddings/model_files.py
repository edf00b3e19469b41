"""The model's files in the cache: one fixed revision, checked by SHA-256, fetched when missing or damaged."""

from __future__ import annotations

import hashlib
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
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
_ATTEMPTS = 2
_POLL_SECONDS = 0.2

Progress = Callable[[str], None]


def ensure(offline: bool, progress: Progress | None = None) -> Path:
    """The folder of a sound copy of the model. The network is used only if there is none."""
    folder = cache_folder() / "models" / MODEL_NAME
    if not _lacking(folder):
        return folder
    if is_offline(offline):
        state = "is damaged" if os.path.exists(folder) else "is not downloaded yet"
        raise MemtuiError(f"the model {state}, and memtui is offline")
    try:
        _fetch_once_for_all(folder, progress or (lambda line: None))
    except OSError as error:
        raise MemtuiError(f"the model cannot be saved in {folder.parent}: {error.strerror}") from error
    return folder


def distrust(folder: Path) -> None:
    """Has the next start check every byte again."""
    with suppress(OSError):
        (folder / _CHECKED).unlink()


def _lacking(folder: Path) -> list[str]:
    """The files that are missing or damaged. They are hashed again only after they have been touched."""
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


def _fetch_once_for_all(folder: Path, progress: Progress) -> None:
    """Of several processes that start together, one downloads and the others wait for it."""
    from filelock import FileLock

    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.parent.mkdir(exist_ok=True)
    progress("downloading the model")
    with FileLock(folder.parent / "download.lock"):
        for _ in range(_ATTEMPTS):
            if lacking := _lacking(folder):
                _fetch(folder, lacking, progress)
        if _lacking(folder):
            raise MemtuiError("the model could not be downloaded: it arrived damaged")


def _fetch(folder: Path, names: list[str], progress: Progress) -> None:
    staging = folder.parent / "download"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        _download(staging, names, progress)
        for name in names:
            if _sha256(staging / name) == FILES[name]:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(staging / name, folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _download(staging: Path, names: list[str], progress: Progress) -> None:
    """The hub's client runs in a child, where its logs, settings and retries cannot touch this process."""
    from memtui.embeddings import child_process

    environment = {
        "HF_HOME": str(staging / "hub"),
        "HF_HUB_CACHE": str(staging / "hub"),
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_HUB_DISABLE_XET": "1",
    }
    child = child_process.start(
        "memtui.embeddings.download_child", str(staging), *names, environment=environment
    )
    try:
        _watch(child, staging, progress)
        if child.returncode and child.stdout:
            reason = child.stdout.read().decode(errors="replace") or "the download stopped"
            raise MemtuiError(f"the model could not be downloaded: {reason}")
    finally:
        child_process.stop(child)


def _watch(child: subprocess.Popen[bytes], staging: Path, progress: Progress) -> None:
    shown = 0
    while child.poll() is None:
        time.sleep(_POLL_SECONDS)
        with suppress(FileNotFoundError):  # A finished file is renamed.
            megabytes = sum(path.stat().st_size for path in staging.rglob("*")) // 1_000_000
            if megabytes > shown:
                shown = megabytes
                progress(f"downloading the model, {megabytes} MB")
