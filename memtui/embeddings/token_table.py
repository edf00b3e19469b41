"""The cl100k_base table: found on this machine or fetched, and always checked."""

from __future__ import annotations

import binascii
import hashlib
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.paths import cache_folder

if TYPE_CHECKING:
    from tiktoken import Encoding

URL = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken"
NAME_IN_TIKTOKEN_CACHE = hashlib.sha1(URL.encode(), usedforsecurity=False).hexdigest()
FETCH_SECONDS = 8.0

_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_BYTES = 1_681_126
_RETRY_SECONDS = 3600
# Part of the encoding's definition. tiktoken gives it out only together with its own download.
_SPLIT = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)


def load(offline: bool) -> Encoding | None:
    """Return the encoding, with no special tokens, or None if its table is not available."""
    own = cache_folder() / "cl100k_base.tiktoken"
    table = _read(own) or _from_tiktoken_cache() or (None if offline else _fetch_into(own))
    if table is None:
        return None
    try:
        from tiktoken import Encoding
    except ImportError:
        return None
    # A plain loop, so that other threads get their turns.
    ranks = {binascii.a2b_base64(line.split()[0]): rank for rank, line in enumerate(table.splitlines())}
    return Encoding("cl100k_base", pat_str=_SPLIT, mergeable_ranks=ranks, special_tokens={})


def _checked(table: bytes) -> bytes | None:
    return table if hashlib.sha256(table).hexdigest() == _SHA256 else None


def _read(path: Path) -> bytes | None:
    try:
        return _checked(path.read_bytes()) if path.stat().st_size == _BYTES else None
    except OSError:
        return None


def _from_tiktoken_cache() -> bytes | None:
    folder = os.environ.get("TIKTOKEN_CACHE_DIR", os.environ.get("DATA_GYM_CACHE_DIR"))
    if folder is None:
        with suppress(OSError):
            folder = os.path.join(tempfile.gettempdir(), "data-gym-cache")
    return _read(Path(folder, NAME_IN_TIKTOKEN_CACHE)) if folder else None


def _fetch_into(path: Path) -> bytes | None:
    failure = path.with_suffix(".failed")
    with suppress(OSError):
        if abs(time.time() - failure.stat().st_mtime) < _RETRY_SECONDS:
            return None
    table = _fetch()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if table is None:
            failure.touch()
        else:
            path.write_bytes(table)  # A torn copy fails its check and is fetched again.
            failure.unlink(missing_ok=True)
    return table


def _fetch() -> bytes | None:
    """Download the table in a thread, since a socket's timeout covers neither DNS nor a slow trickle."""
    from httpx2 import Client, HTTPTransport

    from memtui.embeddings.proxy import proxy_for

    received: list[bytes] = []

    def download(url: str) -> None:
        with (
            suppress(Exception),  # httpx and its SOCKS library have no narrower common class.
            Client(transport=HTTPTransport(proxy=proxy_for(url)), timeout=FETCH_SECONDS) as client,
            client.stream("GET", url, follow_redirects=True) as reply,
        ):
            received.append(next(reply.iter_bytes(_BYTES), b""))

    thread = threading.Thread(target=download, args=(URL,), name="memtui-token-table", daemon=True)
    thread.start()
    thread.join(FETCH_SECONDS)
    return _checked(received[0]) if received else None
