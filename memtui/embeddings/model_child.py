"""The process that runs the model for `ModelProcess`.

A request is one line of JSON: `[number, urgent, texts]`. A reply is a header and then float32 rows,
or an error message.
"""

from __future__ import annotations

import json
import os
import struct
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING

from memtui.embeddings import child_process

if TYPE_CHECKING:
    from memtui.embeddings.minilm import MiniLM

REPLY_HEADER = struct.Struct("<Q?Q")
"""The request's number, whether it succeeded, and the bytes that follow."""

# Queries yield to the app, and bulk work yields to queries. On Linux each thread has its own niceness.
_QUERY_NICENESS = 3
_BULK_NICENESS = 10


def _be_nice(niceness: int) -> None:
    if hasattr(os, "nice"):
        with suppress(OSError):
            os.nice(max(0, niceness - os.nice(0)))


def _load() -> MiniLM:
    from memtui.embeddings.minilm import MiniLM

    return MiniLM(offline=True, on_bulk_thread=lambda: _be_nice(_BULK_NICENESS))


def main() -> None:
    _be_nice(_QUERY_NICENESS)
    parent, writing = child_process.take_stdout(), threading.Lock()
    queries = ThreadPoolExecutor(1)
    bulk = ThreadPoolExecutor(1, initializer=_be_nice, initargs=(_BULK_NICENESS,))
    model: Future[MiniLM] = queries.submit(_load)

    def answer(number: int, texts: list[str]) -> None:
        try:
            succeeded, body = True, model.result().embed(texts).tobytes()
        except Exception as error:
            succeeded, body = False, child_process.one_line(error).encode(errors="replace")
        with writing:
            parent.write(REPLY_HEADER.pack(number, succeeded, len(body)) + body)
            parent.flush()

    # This thread only reads, so it sees the parent go even in the middle of a batch.
    try:
        for line in sys.stdin.buffer:
            number, urgent, texts = json.loads(line)
            (queries if urgent else bulk).submit(answer, number, texts)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
