import json
import random
from pathlib import Path

import numpy as np
import pytest

from memtui import HashingEmbedder, MemoryStore
from memtui.formats.agent_memory.document import StoreFile
from memtui.formats.agent_memory.hash_embedder import pack, unpack
from memtui.formats.agent_memory.stored_columns import stored_columns


@pytest.mark.parametrize("dim", [1, 2, 3, 4, 5, 64, 384, 512])
@pytest.mark.parametrize("layout", [{"indent": 2}, {}, {"separators": (",", ":")}, {"sort_keys": True}])
def test_vectors_decoded_together_are_those_decoded_one_by_one(dim, layout):
    chance, records = random.Random(dim), []
    for number in range(40):
        vector = pack([chance.uniform(-1, 1) * 10 ** chance.randint(-8, 3) for _ in range(dim)])
        if number % 5 == 4:
            at = chance.randrange(len(vector))
            vector = vector[:at] + chance.choice('=!é "A') + vector[at + 1 :]
        record = {"id": str(number), "text": "café" * (number % 2), "embedding": vector}
        records.append(record | ({"metadata": {"embedding": pack([1.0] * dim)}} if number % 7 == 6 else {}))
    data = json.dumps({"dim": dim, "entries": records}, ensure_ascii=False, **layout).encode()
    document = StoreFile.read(Path("store.json"), data)
    found = stored_columns(document, list(range(40))).T
    for record, vector, read in zip(records, found, document.records, strict=True):
        expected = unpack(record.pop("embedding"), dim)
        assert vector.tolist() == list(expected) if expected else not np.isfinite(vector).all()
        assert read == record


def test_recall_goes_on_in_order_past_the_few_that_are_sorted_first():
    store = MemoryStore(embedder=HashingEmbedder())
    for number in range(80):
        store.write(f"pear {number % 50}", dedup_threshold=2)
    hits = store.recall("pear 7", k=100, min_score=-1)
    order = [(-hit.score, hit.entry.id) for hit in hits]
    assert len(set(order)) == 80 and order == sorted(order)
