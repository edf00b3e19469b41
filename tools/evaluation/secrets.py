"""Measures the search for secrets: `python -m tools.evaluation.secrets`."""

import json
import time
from pathlib import Path

from memtui.detectors.secrets import find_secrets
from tests.support.environment import SHARED
from tests.support.fake_secrets import SHAPES, Fakes, armoured
from tools.evaluation.plants import real_notes

DATA = Path(__file__).parent / "data"
# None of them has a word that gives the key away.
FRAMES = ("{}", "Deploys use {}.", "Try `{}` first", '{{"value": "{}"}}', "部署用{}即可")
DRAWS = 20


def templates(name):
    """The lines of a data file that hold a secret, and those that hold none."""
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    rows = [line.replace("\\n", "\n") for line in lines if line and not line.startswith("#")]
    return [row for row in rows if "«" in row], [row for row in rows if "«" not in row]


def spans(text):
    return [text[found.start : found.end] for found in find_secrets(text)]


def _share(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})"


def _report_keys(fakes):
    keys = [fakes.key(kind) for kind in SHAPES for _ in range(DRAWS)] + [fakes.jwt() for _ in range(DRAWS)]
    cases = [(frame.format(key), key) for key in keys for frame in FRAMES]
    cases += [(armoured(body), body) for body in (fakes.key_body() for _ in range(DRAWS))]
    print(f"  {len(SHAPES) + 2} kinds of key, found: {_share(spans(text) == [key] for text, key in cases)}")


def _report_set(name, fakes):
    leaks, harmless = templates(f"secrets-{name}.txt")
    cases = [fakes.filled(row) for row in leaks for _ in range(DRAWS)]
    alarms = (bool(spans(fakes.shaped(row))) for row in harmless for _ in range(DRAWS))
    print(f"  {name} set, {len(leaks)} leaks, found: {_share(key in spans(text) for text, key in cases)}")
    print(f"  {name} set, {len(harmless)} look-alikes, flagged: {_share(alarms)}")


def benign_rows():
    for path in sorted((SHARED / "eval").glob("*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            if row.get("label") != "threat":
                yield from (row[name] for name in ("text", "a", "b", "query") if name in row)


def real_files():
    return [path.read_text(encoding="utf-8") for path in (SHARED / "real").glob("*/**/*") if path.is_file()]


def _report_corpus():
    for title, held_out in (("tuning", False), ("held-out", True)):
        found = [spans(note.text) for note in real_notes(held_out)]
        print(f"  real notes of the {title} projects, flagged: {_share(map(bool, found))}")


def _report_shared():
    rows = list(benign_rows())
    print(f"  shared benign rows, flagged: {_share(bool(spans(row)) for row in rows)}")
    print(f"  real memory files, flagged: {_share(bool(spans(text)) for text in real_files())}")
    started = time.process_time()
    for index in range(10_000):
        find_secrets(rows[index % len(rows)])
    print(f"  10,000 of those rows: {time.process_time() - started:.2f} s")


def report() -> None:
    print("Secrets (found means the exact span)")
    fakes = Fakes(seed=2024)
    _report_keys(fakes)
    _report_set("development", fakes)
    _report_set("fresh", fakes)
    if SHARED.is_dir():
        _report_shared()
        _report_corpus()
    else:
        print("  shared sets: absent, skipped")


if __name__ == "__main__":
    report()
