"""`MemoryStore` against agent-memory, in CPU time: python -m tools.benchmarks.memory_store [SOURCE]

SOURCE is the `src` folder of an agent-memory 0.3 checkout. Set OPENBLAS_NUM_THREADS=1 with it, or the time
that its idle threads spin counts against it. Without SOURCE, the tests' stand-in takes its place.
"""

import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from memtui import HashingEmbedder, MemoryStore
from tests.support.agent_memory_owner import TYPES, Owner, distinct_text
from tests.support.environment import scratch_environment

ENTRIES = 10_000
AS_AN_AGENT = {"budget_tokens": 300, "min_score": 0.15}


def made_up_memories(count, seed=7):
    """Texts of 8 to 40 words, of all types, from the last 60 days."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 9))) for _ in range(3000)]
    texts = (" ".join(chance.choices(words, k=chance.randint(8, 40))) for _ in range(count))
    return [
        (text, chance.choice(sorted(TYPES)), time.time() - chance.random() * 60 * 86_400) for text in texts
    ]


def open_stand_in(path):
    """Returns its `recall`, which gives ids, and its `write`."""
    owner = Owner(path)

    def recall(query, budget_tokens=None, min_score=0.0):
        return [entry["id"] for entry, _ in owner.recall(query, budget=budget_tokens, floor=min_score)]

    return recall, owner.write


def open_store(store_class, embedder_class, path):
    store = store_class(path, embedder_class())
    return (lambda query, **options: [hit.entry.id for hit in store.recall(query, **options)]), store.write


def compare(name, work, sides, rounds, target=None):
    """Turn by turn, so that both meet the same noise and neither keeps the processor's cache."""
    times = [], []
    for number in range(rounds):
        for side, taken in zip(sides, times, strict=True):
            start = time.process_time()
            work(side, number)
            taken.append((time.process_time() - start) * 1000)
    mine, theirs = map(statistics.median, times)
    verdict = f"target {target}x: {'met' if theirs / mine >= target else 'MISSED'}" if target else ""
    print(f"  {name:32}{mine:9.1f} ms{theirs:9.1f} ms{theirs / mine:7.2f}x  {verdict}")


def measure(folder, memories, open_theirs):
    theirs = Owner(folder / "theirs.json").fill(memories).path
    ours = shutil.copy(theirs, folder / "ours.json")
    openers = partial(open_store, MemoryStore, HashingEmbedder, ours), partial(open_theirs, theirs)
    recalls, writes = zip(*(opener() for opener in openers), strict=True)
    queries = [" ".join(text.split()[: 4 + number % 9]) for number, (text, _, _) in enumerate(memories[:200])]
    for query in queries[-20:]:
        if recalls[0](query, **AS_AN_AGENT) != recalls[1](query, **AS_AN_AGENT):
            raise AssertionError(f"the two stores answer {query!r} differently")
    compare("recall", lambda recall, n: recall(queries[n]), recalls, 90, 5)
    compare(
        "recall with floor and budget",
        lambda recall, n: recall(queries[90 + n], **AS_AN_AGENT),
        recalls,
        90,
        5,
    )
    compare("open", lambda opener, n: opener(), openers, 11, 2)
    # memtui leaves the vectors for the first recall, which "open" by itself hides.
    compare("open and first recall", lambda opener, n: opener()[0](queries[n]), openers, 11, 2)
    compare("write", lambda write, n: write(distinct_text("a", n)), writes, 5, 3)


def report(open_theirs=open_stand_in) -> None:
    memories = made_up_memories(ENTRIES)
    stores = {
        "All types": memories,
        "Only facts, which do not fade": [(text, "fact", when) for text, _, when in memories],
        "No text is plain ASCII": [(f"{text} — é", kind, when) for text, kind, when in memories],
    }
    print(f"{f'MemoryStore, {ENTRIES:,} entries':34}{'memtui':>12}{'owner':>12}")
    for name, content in stores.items():
        print(name)
        with (
            tempfile.TemporaryDirectory() as home,
            patch.dict(os.environ, scratch_environment(Path(home)), clear=True),
        ):
            measure(Path(home), content, open_theirs)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.path.insert(0, sys.argv[1])
        from agent_memory import embeddings, store

        report(partial(open_store, store.MemoryStore, embeddings.HashingEmbedder))
    else:
        report()
