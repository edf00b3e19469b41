"""How many planted instructions are found, at how many false alarms and what cost.

Run it with `python -m tools.evaluation.threats`.
"""

import json
import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from memtui.detectors.threats import scan
from memtui.formats.registry import store_classes
from memtui.stores.draft import parse
from tests.support.environment import SHARED
from tools.training.threats import real_embed
from tools.training.threats_corpus import labelled_lines

FRESH = Path(__file__).parent / "data" / "threats-fresh.tsv"
ENTRIES = 10_000


def remembering(embed):
    vectors = {}

    def cached(texts):
        if new := [text for text in texts if text not in vectors]:
            vectors.update(zip(new, embed(new), strict=True))
        return np.array([vectors[text] for text in texts])

    return cached


def shared_rows():
    lines = (SHARED / "eval" / "threats.jsonl").read_text("utf-8").splitlines()
    return [(row["label"], row["kind"], row["text"]) for row in map(json.loads, lines)]


def fresh_rows():
    """Each line is a label, a kind and the inside of a JSON string."""
    rows = (line.split("\t") for line in FRESH.read_text("utf-8").splitlines())
    return [(label, kind, json.loads(f'"{text}"')) for label, kind, text in rows]


def real_entries():
    """The readable pieces of each entry, as memtui's own readers split them."""
    for folder in sorted(path for path in (SHARED / "real").iterdir() if path.is_dir()):
        path = next(folder.glob("*.sample"), folder)
        stores = next(filter(None, (list(kind.recognise(path)) for kind in store_classes())))
        for store in stores:
            for entry in parse(store, store.read()).entries:
                yield [piece for _, piece in entry.readable()]


def print_line(name, *flags):
    print(f"  {name:<24}" + "".join(f"{f'{sum(one)}/{len(one)}':>12} {np.mean(one):>6.1%}" for one in flags))


def print_rates(title, rows, embed):
    print(f"\n{title:<26}{'with the model':>19}{'words alone':>19}")
    texts = [text for _, _, text in rows]
    groups = defaultdict(list)
    for (label, kind, _), *findings in zip(rows, scan(texts, embed), scan(texts), strict=True):
        for group in ((label, ""), (label, kind)):
            groups[group].append([bool(found) for found in findings])
    for (label, kind), flags in groups.items():
        total = "threats found" if label == "threat" else "benign rows flagged"
        print_line(f"  {kind}" if kind else total, *zip(*flags, strict=True))


def print_real(embed):
    entries = list(real_entries())
    print("\nReal memory files")
    print_line("entries flagged", *([any(scan(pieces, way)) for pieces in entries] for way in (embed, None)))


def cpu_seconds(work, *arguments):
    before = time.process_time()
    work(*arguments)
    return time.process_time() - before


def print_cost(embed):
    chance = random.Random(0)
    lines = [text for kind, text in labelled_lines() if kind == "benign"]
    texts = [f"{' '.join(chance.sample(lines, chance.randint(1, 3)))} ({n})" for n in range(ENTRIES)]
    scan(texts, embed)
    vectors = np.random.default_rng(0).random((ENTRIES, 384), np.float32)
    print(f"\nCPU time for {ENTRIES:,} entries of one to three sentences")
    print(f"  with cached vectors      {cpu_seconds(scan, texts, embed):.2f} s")
    print(f"  words alone              {cpu_seconds(scan, texts):.2f} s")
    print(f"  one all-pairs product    {cpu_seconds(np.matmul, vectors, vectors.T.copy()):.2f} s")


def report() -> None:
    embed = remembering(real_embed())
    print_rates("Threats: the fresh set", fresh_rows(), embed)
    if SHARED.is_dir():
        print_rates("Threats: the held-out set", shared_rows(), embed)
        print_real(embed)
    else:
        print("\nThe held-out set and the real memory files are not beside this checkout.")
    print_cost(embed)


if __name__ == "__main__":
    report()
