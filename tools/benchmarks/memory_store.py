"""`MemoryStore` against a plain store that works entry by entry: python -m tools.benchmarks.memory_store"""

import json
import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from memtui import HashingEmbedder, MemoryStore
from memtui.formats.agent_memory import AgentMemory
from memtui.memory_store.entries import count_tokens
from tests.support.agent_memory_owner import TYPES, Owner, distinct_text

ENTRIES = 10_000


def made_up_memories(count, seed=7):
    """Texts of 8 to 40 words, of all types, from the last 60 days."""
    chance = random.Random(seed)
    words = ["".join(chance.choices("etaoinshrdlucmfwyp", k=chance.randint(3, 9))) for _ in range(3000)]
    texts = (" ".join(chance.choices(words, k=chance.randint(8, 40))) for _ in range(count))
    return [
        (text, chance.choice(sorted(TYPES)), time.time() - chance.random() * 60 * 86_400) for text in texts
    ]


def compare(name, ours, plain, rounds, target=None, clock=time.perf_counter):
    """Turn by turn, so that both meet the same noise. Prints the medians."""
    times = {ours: [], plain: []}
    for number in range(rounds):
        for work, taken in times.items():
            start = clock()
            work(number)
            taken.append((clock() - start) * 1000)
    mine, theirs = map(statistics.median, times.values())
    verdict = f"target {target}x: {'met' if theirs / mine >= target else 'MISSED'}" if target else ""
    print(f"{name:28}{mine:9.1f} ms{theirs:9.1f} ms{theirs / mine:7.2f}x  {verdict}")


def report(clock=time.perf_counter) -> None:
    memories = made_up_memories(ENTRIES)
    queries = [" ".join(text.split()[:5]) for text, _, _ in memories[:40]]
    with tempfile.TemporaryDirectory() as folder:
        plain = Owner(Path(folder, "plain.json")).fill(memories)
        path = Path(shutil.copy(plain.path, Path(folder, "store.json")))
        store = MemoryStore(path, HashingEmbedder())

        def recall(source, number):
            return source.recall(queries[number], budget_tokens=300, min_score=0.15)

        def plain_recall(source, number):
            return source.recall(queries[number], count=count_tokens)

        for number in range(len(queries)):
            if [hit.entry.id for hit in recall(store, number)] != [
                e["id"] for e, _ in plain_recall(plain, number)
            ]:
                raise AssertionError(f"the two stores answer {queries[number]!r} differently")

        print(f"{f'MemoryStore, {ENTRIES:,} entries':28}{'memtui':>12}{'plain':>12}")
        rows = [
            # A single recall is shorter than the scheduler's time slice, so one delay would swamp it.
            (
                f"{len(queries)} recalls",
                lambda _: [recall(store, n) for n in range(len(queries))],
                lambda _: [plain_recall(plain, n) for n in range(len(queries))],
                5,
                5,
            ),
            (
                "write",
                lambda n: store.write(distinct_text("a", n)),
                lambda n: plain.write(distinct_text("a", n)),
                7,
                3,
            ),
            ("open", lambda n: MemoryStore(path, HashingEmbedder()), lambda n: Owner(path), 7, 2),
            (
                "open and first recall",
                lambda n: recall(MemoryStore(path), n),
                lambda n: plain_recall(Owner(path), n),
                7,
            ),
        ]
        for row in rows:
            compare(*row, clock=clock)
        image = AgentMemory(path).read()
        data = image[str(path)]
        compare(
            "parse (plain: json.loads)",
            lambda n: AgentMemory(path).parse(image),
            lambda n: json.loads(data),
            7,
            clock=clock,
        )


if __name__ == "__main__":
    report()
