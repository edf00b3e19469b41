"""all-MiniLM-L6-v2 through fastembed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memtui.folders import cache_folder

MODEL_NAME = "all-MiniLM-L6-v2"
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"


class MiniLM:
    dim = 384

    def __init__(self, offline: bool = False) -> None:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        if all(known["model"] != _REPOSITORY for known in TextEmbedding.list_supported_models()):
            TextEmbedding.add_custom_model(
                _REPOSITORY, PoolingType.MEAN, True, ModelSource(hf=_REPOSITORY), self.dim
            )
        self._model = TextEmbedding(_REPOSITORY, str(cache_folder() / "models"), local_files_only=offline)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        vectors = np.zeros((len(texts), self.dim), np.float32)
        for index, vector in zip(order, self._model.embed([texts[i] for i in order], 32), strict=True):
            vectors[index] = vector
        return vectors
