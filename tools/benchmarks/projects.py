"""python -m tools.benchmarks.projects: the app on many projects, and its actions on many notes."""

import subprocess
import sys
import time
from statistics import median

from tests.support.terminal import MEMTUI, Terminal
from tools.benchmarks.app import BARE, FIRST_ROW, cpu_seconds, settle, until
from tools.benchmarks.homes import Home
from tools.benchmarks.table import Took, absolute, compare, ratio

_FEW, _MANY = 20, 2000
_ROUNDS = 7
_ACTIONS = {"approve": ("a", b"Approved"), "delete": ("d", b"Deleted"), "undo of a delete": ("u", b"Undid")}


def many_projects():
    home = Home("projects")
    print(f"From the home folder, with {home.fill()}", flush=True)
    times = {"bare": [], "app": []}
    for _ in range(21):
        for name, command, marker in (("bare", BARE, b"ready 0"), ("app", [MEMTUI], FIRST_ROW)):
            with Terminal(command, home.environment, cwd=home.folder) as terminal:
                times[name].append(Took(until(terminal, marker) - terminal.started, cpu_seconds(terminal)))
    compare("launch to rows / bare app", times["app"], times["bare"], 2)
    bare = median(took.wall for took in times["bare"])
    _summary(home)
    with Terminal([MEMTUI], home.environment, cwd=home.folder) as app:
        until(app, FIRST_ROW)
        app.wait_for("+ to review", gone=True)  # Until then the count is marked as a lower bound.
        ratio("  until every project is open", time.perf_counter() - app.started, bare)
        settle(app)
        before, began = cpu_seconds(app), time.monotonic()
        app.drain(60)
        absolute("idle processor", (cpu_seconds(app) - before) / (time.monotonic() - began) * 100, "%", 1)


def _summary(home):
    project = min((home.folder / "work").iterdir())
    note = next((home.folder / ".claude").rglob("MEMORY.md"))
    commands = {"bare": [sys.executable, "-c", "pass"], "summary": [MEMTUI, "summary"]}

    def took(name):
        began = time.perf_counter()
        subprocess.run(commands[name], env=home.environment, cwd=project, check=True, capture_output=True)
        return time.perf_counter() - began

    bare, kept = map(median, zip(*((took("bare"), took("summary")) for _ in range(15)), strict=True))
    changed = median(note.touch() or took("summary") for _ in range(5))
    ratio("summary, nothing changed / bare Python", kept, bare, 5)
    ratio("summary after a write / bare Python", changed, bare)


def many_notes():
    print(f"An action on screen, at {_MANY:,} notes against {_FEW}", flush=True)
    with _reviewing(_FEW) as few, _reviewing(_MANY) as many:
        times = {(name, app): [] for name in _ACTIONS for app in (few, many)}
        for _ in range(_ROUNDS):
            for name, app in times:
                key, marker = _ACTIONS[name]
                settle(app)
                since, used, began = len(app.raw), cpu_seconds(app), time.perf_counter()
                app.send(key)
                times[name, app].append(Took(until(app, marker, since) - began, cpu_seconds(app) - used))
        for name in _ACTIONS:
            compare(name, times[name, many], times[name, few], 3)


def _reviewing(notes):
    home = Home(f"notes-{notes}")
    project = home.add_project("shop", notes)
    home.review(project, waiting=_ROUNDS + 5)
    app = Terminal([MEMTUI], home.environment, cwd=project)
    until(app, FIRST_ROW)
    return app


if __name__ == "__main__":
    many_projects()
    many_notes()
