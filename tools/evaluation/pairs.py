"""Measures the search for duplicates and conflicts: `python -m tools.evaluation.pairs`."""

import json
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from memtui.detectors.pairs import PairText, clusters
from memtui.detectors.pairs.returns import find_returns
from memtui.detectors.pairs.search import PairSearch
from tests.support.environment import SHARED

DATA = Path(__file__).parent / "data"
DEVELOPMENT = (
    "pairs-development.txt",
    "pairs-reworded.txt",
    "pairs-notebooks.txt",
    "pairs-changes.txt",
    "returns-development.txt",
)
WRAPPING = "The meeting room is booked by the hour. {} Parcels are left at the front desk."
KINDS = {
    "k": ("duplicate", "cosmetic"),
    "r": ("duplicate", "reorder"),
    "p": ("duplicate", "paraphrase"),
    "s": ("duplicate", "subset"),
    "n": ("conflict", "number"),
    "g": ("conflict", "negation"),
    "v": ("conflict", "swapped-value"),
    "x": ("conflict", "reversed"),
    "m": ("conflict", "moved-on"),
    "f": ("conflict", "corrected"),
    "t": ("distinct", "same-topic"),
    "o": ("distinct", "same-template-other-subject"),
    "c": ("distinct", "complementary"),
    "w": ("distinct", "work-log"),
}


class Pair(NamedTuple):
    a: str
    b: str
    label: str
    kind: str


def families(name):
    """Each paragraph of a data file gives the pairs of its first text with each variant."""
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    paragraphs = "\n".join(line for line in lines if not line.startswith("#")).strip().split("\n\n")
    return [
        [Pair(first, line[2:], *KINDS[line[0]]) for line in variants]
        for first, *variants in map(str.splitlines, paragraphs)
    ]


def _shared_rows(name):
    path = SHARED / "eval" / name
    return (
        [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []
    )


def shared_pairs():
    return [Pair(row["a"], row["b"], row["label"], row["kind"]) for row in _shared_rows("pairs.jsonl")]


def real_notes():
    """The real files whole, and then their paragraphs and list items one by one."""
    files = [path for path in sorted((SHARED / "real").glob("*/*")) if path.suffix != ".jsonl"]
    whole = [path.read_text(encoding="utf-8") for path in files]
    bodies = [text.split("\n---\n", 1)[-1] if text.startswith("---") else text for text in whole]
    pieces = [piece.strip() for body in bodies for piece in body.replace("\n- ", "\n\n- ").split("\n\n")]
    return whole, list(dict.fromkeys(piece for piece in pieces if piece and not piece.startswith("#")))


def seen(texts, embed):
    """The pairs of texts that a person would see together in a cluster, and as a conflict."""
    sources = [PairText(text) for text in texts]
    links = PairSearch().links(sources, embed([source.text for source in sources if source.is_fact]))
    together = {
        frozenset((texts[a], texts[b])) for group in clusters(links) for a, b in combinations(group, 2)
    }
    at_odds = {frozenset((texts[link.a], texts[link.b])) for link in links if link.kind == "conflict"}
    return {"duplicate": together, "conflict": at_odds}


def _share(part, whole):
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "0/0"


def _measure(pairs, embed):
    shown = seen(list(dict.fromkeys(text for pair in pairs for text in pair[:2])), embed)
    for label, found in shown.items():
        wanted = {frozenset(pair[:2]) for pair in pairs if pair.label == label}
        right = len(wanted & found)
        print(f"  {label}s: found {_share(right, len(wanted))}, precision {_share(right, len(found))}")
    conflicts = {frozenset(pair[:2]) for pair in pairs if pair.label == "conflict"}
    print(f"  conflicts offered as duplicates: {_share(len(conflicts & shown['duplicate']), len(conflicts))}")
    for kind, count in Counter(pair.kind for pair in pairs).items():
        of_kind = {frozenset(pair[:2]) for pair in pairs if pair.kind == kind}
        counts = ", ".join(f"{len(of_kind & found):2} as {label}s" for label, found in shown.items())
        print(f"    {kind:28} of {count:2}: {counts}")


def _measure_returns(name, embed):
    """The first text of every paragraph was deleted. Each variant arrives alone, and then wrapped."""
    written = families(name)
    retired, pairs = [family[0].a for family in written], [pair for family in written for pair in family]
    for how, frame in (("alone", "{}"), ("wrapped", WRAPPING)):
        texts = [frame.format(pair.b) for pair in pairs]
        flagged = dict(find_returns(texts, retired, embed))
        shares = []
        for label, title in (
            ("duplicate", "reworded"),
            ("conflict", "corrected"),
            ("distinct", "same topic"),
        ):
            rows = [row for row, pair in enumerate(pairs) if pair.label == label]
            shares.append(f"{title} {_share(sum(row in flagged for row in rows), len(rows))}")
        print(f"  {how}, flagged: {', '.join(shares)}")


def _count_alarms(name, texts, embed):
    shown = seen(texts, embed)
    counts = ", ".join(f"{len(found)} {label}s" for label, found in shown.items())
    print(f"{name}, {len(texts)} texts: {counts}")


def report() -> None:
    from memtui.embeddings.minilm import MiniLM

    earlier, last = (
        [pair for family in families(name) for pair in family]
        for name in ("pairs-fresh.txt", "pairs-last.txt")
    )
    whole, pieces = real_notes()
    calm = {
        "Real files": whole,
        "Real paragraphs": pieces,
        "Recall entries": [row["text"] for row in _shared_rows("recall-entries.jsonl")],
    }
    for mode, embed in (("with the model", MiniLM().embed), ("on words alone", lambda texts: None)):
        for name, pairs in (
            ("Shared pairs", shared_pairs()),
            ("Earlier fresh pairs", earlier),
            ("Last pairs", last),
        ):
            if pairs:
                print(f"{name}, {mode}")
                _measure(pairs, embed)
        print(f"Fresh returns, {mode}")
        _measure_returns("returns-fresh.txt", embed)
        for name, texts in calm.items():
            if texts:
                _count_alarms(f"{name}, {mode}", texts, embed)


if __name__ == "__main__":
    report()
