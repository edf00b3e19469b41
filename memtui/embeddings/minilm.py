"""all-MiniLM-L6-v2 through fastembed, in this process."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memtui.embeddings import model_files
from memtui.embeddings.child_process import one_line
from memtui.embeddings.model_files import DIMENSIONS, REPOSITORY
from memtui.embeddings.model_files import MODEL_NAME as MODEL_NAME
from memtui.embeddings.model_input import MAX_TOKENS, readable_part
from memtui.errors import MemtuiError

# Attention takes memory by the square of the length, and larger batches are no faster on a CPU.
_BATCH_TOKENS = 512
_MAX_THREADS = 4
_registering = threading.Lock()


class MiniLM:
    """Embeds texts, with the same results as sentence-transformers. Thread-safe.

    Each batch runs on one core, side by side with others, so a query never queues behind a batch.
    `on_bulk_thread` is called at the start of each thread that runs such batches.
    """

    dim = DIMENSIONS

    def __init__(self, offline: bool = False, on_bulk_thread: Callable[[], None] | None = None) -> None:
        folder = model_files.ensure(offline)
        try:
            self._model = _open(folder)
        except Exception as error:  # onnxruntime and tokenizers have no narrower common class.
            model_files.distrust(folder)
            raise MemtuiError(f"the model could not be loaded: {one_line(error)}") from error
        self._on_bulk_thread = on_bulk_thread

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        parts = [readable_part(text) for text in texts]
        vectors = np.zeros((len(parts), self.dim), np.float32)

        def run(rows: list[int]) -> None:
            vectors[rows] = list(self._model.embed([parts[row] for row in rows], len(rows)))

        batches = list(self._batches(parts))
        if len(batches) == 1:
            run(batches[0])
        else:
            with ThreadPoolExecutor(_threads(), initializer=self._on_bulk_thread) as pool:
                list(pool.map(run, batches))
        return vectors

    def _batches(self, parts: Sequence[str]) -> Iterator[list[int]]:
        """Group texts of similar length, so that batches need little padding."""
        lengths = [len(self._model.model.tokenizer.encode(part)) for part in parts]
        batch: list[int] = []
        for row in sorted(range(len(parts)), key=lengths.__getitem__):
            if (len(batch) + 1) * lengths[row] > _BATCH_TOKENS:
                yield batch
                batch = []
            batch.append(row)
        if batch:
            yield batch


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_THREADS)


def _open(folder: Path) -> Any:
    # onnxruntime reports to its makers unless this is set before its import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Otherwise tokenizers prints a warning whenever the process forks.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    with _registering:
        if all(known["model"] != REPOSITORY for known in TextEmbedding.list_supported_models()):
            source = ModelSource(hf=REPOSITORY)
            TextEmbedding.add_custom_model(REPOSITORY, PoolingType.MEAN, True, source, DIMENSIONS)
    model: Any = TextEmbedding(
        REPOSITORY,
        str(folder.parent),
        threads=1,
        providers=["CPUExecutionProvider"],
        specific_model_path=str(folder),
        local_files_only=True,
    )
    model.model.tokenizer.enable_truncation(MAX_TOKENS)
    return model
