"""The installed app in a real pseudo-terminal, each figure beside a baseline from the same run."""

import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles

import psutil

from tests.support.terminal import MEMTUI, Terminal
from tools.benchmarks.bench import record
from tools.benchmarks.table import Took, absolute, compare, ratio

BARE = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
FIRST_ROW = b"1 of "
_QUERY = "how does the invoice queue retry after a deploy"


def until(terminal, marker, since=0):
    deadline = time.monotonic() + 300
    while marker not in terminal.raw[since:]:
        if terminal.read(1) is None or time.monotonic() > deadline:
            raise AssertionError(f"{marker!r} never came:\n{terminal.text}")
    return time.perf_counter()


def _press(terminal, key, quiet=0.04):
    """Seconds to the last byte of all that the key caused, and the number of bytes."""
    time.sleep(random.random() * 0.02)  # Out of step with the frame timer.
    before, sent = len(terminal.raw), time.perf_counter()
    terminal.send(key)
    terminal.read(5)
    last = time.perf_counter()
    while terminal.read(quiet):
        last = time.perf_counter()
    return last - sent, len(terminal.raw) - before


def _p95(values):
    return quantiles(values, n=20)[-1]


def _family(terminal):
    parent = psutil.Process(terminal.process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(terminal):
    return sum(sum(process.cpu_times()[:2]) for process in _family(terminal))


def settle(terminal):
    """Until the background work is over."""
    while True:
        before, began = cpu_seconds(terminal), time.monotonic()
        terminal.drain(1.0)
        if cpu_seconds(terminal) - before < 0.05 * (time.monotonic() - began):
            return


def _megabytes(terminal):
    """The sum of each process's peak, the model's included."""
    peaks = (
        line
        for process in _family(terminal)
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
    )
    return sum(int(line.split()[1]) for line in peaks if line.startswith("VmHWM")) / 1000


def _open(bench, command=None, **more):
    return Terminal(command or [MEMTUI], bench.environment | more, cwd=bench.project)


def launch(bench):
    cases = {"bare": (BARE, b"ready 0", {}), "app": (None, FIRST_ROW, {})}
    cases["first"] = (None, FIRST_ROW, {"MEMTUI_HOME": str(bench.home / "never-reviewed")})
    cases["key"] = (None, b"store order", {})
    cases["cold"] = (None, FIRST_ROW, {**cases["first"][2], "MEMTUI_CACHE": str(bench.home / "no-cache")})
    times = {name: [] for name in cases}
    for _ in range(21 if bench.size <= 10_000 else 5):
        for name, (command, marker, more) in cases.items():
            shutil.rmtree(bench.home / "no-cache", ignore_errors=True)
            with _open(bench, command, **more) as terminal:
                if name == "key":
                    until(terminal, FIRST_ROW)
                    terminal.send("6")
                times[name].append(Took(until(terminal, marker) - terminal.started, cpu_seconds(terminal)))
    target = 1.5 if bench.size <= 10_000 else None
    compare("launch to rows / bare app", times["app"], times["bare"], target)
    compare("with nothing reviewed / bare app", times["first"], times["bare"], target)
    compare("to the answer to a key / bare app", times["key"], times["bare"], None)
    compare("first launch ever / bare app", times["cold"], times["bare"], None)


def keys(bench):
    with _open(bench, BARE) as bare, _open(bench) as app:
        until(app, FIRST_ROW)
        loading = [_press(app, "j", 0.005)[0] for _ in range(60)]
        settle(app)
        _press(app, "6", 0.5)
        before = cpu_seconds(app), cpu_seconds(bare)
        pairs = [(_press(app, "j"), _press(bare, "j")) for _ in range(200)]
        used = (cpu_seconds(app) - before[0]) / len(pairs), (cpu_seconds(bare) - before[1]) / len(pairs)
    moves, bare_keys = [move for move, _ in pairs], [seconds for _, (seconds, _) in pairs]
    ratio("key to frame, p95 / bare app", _p95([seconds for seconds, _ in moves]), _p95(bare_keys), 1.5)
    ratio("  while the model loads", _p95(loading), _p95(bare_keys))
    ratio("  mean, in processor time", *used)
    absolute("bytes for a cursor move, median", median(size for _, size in moves), "B", 4000)
    absolute("  at most (the list scrolls)", max(size for _, size in moves), "B", 4000)


def typing(bench):
    with _open(bench, BARE) as bare, _open(bench) as app:
        until(app, FIRST_ROW)
        settle(app)
        _press(app, "6", 0.5)
        _recall(bench, app, median(_press(bare, "j")[0] for _ in range(50)))
        absolute("peak memory, with the model", _megabytes(app), "MB", 600 if bench.size <= 10_000 else None)


def watching(bench):
    with _open(bench) as app:
        until(app, FIRST_ROW)
        _agent_writes(bench, app)
        settle(app)
        time.sleep(3)
        before, began = cpu_seconds(app), time.monotonic()
        absolute("idle output in 20 s", app.drain(20), "B", 1)
        absolute("idle processor", (cpu_seconds(app) - before) / (time.monotonic() - began) * 100, "%", 1)


def _recall(bench, app, bare_key):
    with bench.core() as core:
        times = []
        for length in range(1, len(_QUERY)):
            began = time.perf_counter()
            core.text_tools.vectors.query(_QUERY[:length])
            times.append(time.perf_counter() - began)
    for rules in ("the owner's", "memtui's"):
        _press(app, "r", 0.3)
        _press(app, "x", 0.3)
        settle(app)
        _press(app, "\x7f", 0.5)
        typed = [_press(app, letter, 0.25)[0] for letter in _QUERY]
        assert "keywords alone" not in app.text, app.text
        ratio(
            f"keystroke to preview, {rules} rules",
            median(typed),
            bare_key + median(times),
            3 if bench.size <= 10_000 else None,
        )
        for key in ("\t", "\x7f", "t"):
            _press(app, key, 0.3)


def _agent_writes(bench, app):
    seen, parsing = [], []
    _press(app, "g", 0.3)
    for number in range(7):
        word = f"Fresh{number}note"
        bench.records.append(record(len(bench.records) + 1, f"{word} on the {number + 2} nightly exports."))
        staged, since = bench.stage(), len(app.raw)
        settle(app)
        time.sleep(random.random() * 0.2)
        began = time.perf_counter()
        staged.replace(bench.store)
        seen.append(until(app, word.encode(), since) - began)
        settle(app)
        began = time.perf_counter()
        json.loads(bench.store.read_bytes())
        parsing.append(time.perf_counter() - began)
    ratio(
        "agent's write to its row / parsing",
        median(seen),
        median(parsing),
        10 if bench.size >= 10_000 else None,
    )


def commands(bench):
    runs = {
        "bare": [sys.executable, "-c", "pass"],
        "--help": [MEMTUI, "--help"],
        "summary": [MEMTUI, "summary"],
    }
    times = {name: [] for name in runs}
    for _ in range(21):
        for name, command in runs.items():
            began = time.perf_counter()
            subprocess.run(command, env=bench.environment, cwd=bench.project, check=True, capture_output=True)
            times[name].append(time.perf_counter() - began)
    for name, target in (("--help", 10), ("summary", 5)):
        ratio(f"memtui {name} / bare Python", median(times[name]), median(times["bare"]), target)
