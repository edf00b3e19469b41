"""The model in a child process, so that neither its import nor its work holds up this one."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from memtui.embeddings import child_process
from memtui.embeddings.model_child import REPLY_HEADER
from memtui.embeddings.model_input import readable_part
from memtui.errors import MemtuiError

_STOPPED = "the model's process stopped"


class ModelProcess:
    """Sends texts to the model's child process. Once that has exited or failed, `ended` says why."""

    def __init__(self, cache: Path) -> None:
        # numpy's own threads would only spin.
        environment = {"MEMTUI_CACHE": str(cache), "OPENBLAS_NUM_THREADS": "1"}
        self._child = child_process.start("memtui.embeddings.model_child", environment=environment)
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[bytes]] = {}
        self.ended: str | None = None
        self._writing = threading.Lock()
        self._reader = threading.Thread(target=self._read, name="memtui-model", daemon=True)
        self._reader.start()

    def submit(self, texts: Sequence[str], urgent: bool) -> Future[bytes]:
        """Request the float32 rows for these texts. On failure the future holds a MemtuiError."""
        reply: Future[bytes] = Future()
        number = next(self._numbers)
        request = json.dumps([number, urgent, [readable_part(text) for text in texts]]).encode()
        with self._writing:
            if self.ended or not self._child.stdin:
                reply.set_exception(MemtuiError(self.ended))
                return reply
            self._waiting[number] = reply
            with suppress(OSError):  # The reader sees the end too, and fails the reply.
                self._child.stdin.write(request + b"\n")
                self._child.stdin.flush()
        return reply

    def kill(self) -> None:
        self._child.kill()
        if threading.current_thread() is not self._reader:  # The garbage collector may call from there.
            self._reader.join()

    def _read(self) -> None:
        reason = self._pass_on_replies()
        self._child.kill()
        with self._writing:
            self.ended = reason
            child_process.stop(self._child)
        for reply in self._waiting.values():
            reply.set_exception(MemtuiError(reason))

    def _pass_on_replies(self) -> str:
        """Resolve each waiting future until the child stops, and return the reason that it did."""
        pipe = self._child.stdout
        while pipe and len(header := pipe.read(REPLY_HEADER.size)) == REPLY_HEADER.size:
            number, succeeded, size = REPLY_HEADER.unpack(header)
            if number not in self._waiting or len(body := pipe.read(size)) < size:
                break
            if not succeeded:
                return body.decode(errors="replace")
            self._waiting.pop(number).set_result(body)
        return _STOPPED
