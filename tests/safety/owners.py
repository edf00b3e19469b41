"""Little agents that write a list of notes, each in one of the ways that real owners do.

python -m tests.safety.owners HABIT PATH NAME COUNT PAUSE
"""

import fcntl
import os
import random
import sys
import time
from pathlib import Path

HERMES_MARK = "\n§\n"


def note(name, number):
    return f"{name} saved note {number}."


def hermes(path, text):
    with open(f"{path}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _replace(path, path.read_text() + HERMES_MARK + text)


def renames(path, text):
    _replace(path, f"{path.read_text()}- {text}\n")


def rewrites(path, text):
    path.write_text(f"{path.read_text()}- {text}\n")


def appends(path, text):
    with path.open("a") as file:
        file.write(f"- {text}\n")


def _replace(path, text):
    temporary = path.with_name(f".mem_{os.getpid()}.part")
    temporary.write_text(text)
    os.replace(temporary, path)


if __name__ == "__main__":
    habit, path, name, count, pause = sys.argv[1:]
    chance = random.Random(name)
    for number in range(int(count)):
        globals()[habit](Path(path), note(name, number))
        time.sleep(chance.uniform(0, 2 * float(pause)))
