"""Running something in a child process that is sent SIGKILL at a chosen step."""

import os
import pickle
import signal
import sqlite3
import time
import traceback
import warnings

from memtui.disk import linux

_FILE_CALLS = ("open", "fchmod", "fsync", "replace", "rename", "unlink", "link", "mkdir", "close")
_WRITING_STATEMENTS = ("BEGIN", "COMMIT", "VACUUM", "PRAGMA wal_checkpoint")


def before_every_step(call):
    """For a child process: `call` comes before each file-system call and each database commit."""
    busy = False

    def step():
        nonlocal busy
        if not busy:
            busy = True
            call()
            busy = False

    def stepping(function):
        return lambda *arguments, **options: (step(), function(*arguments, **options))[1]

    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: sql.startswith(_WRITING_STATEMENTS) and step())
        return connection

    for name in _FILE_CALLS:
        setattr(os, name, stepping(getattr(os, name)))
    linux._rename = stepping(linux._rename)
    sqlite3.connect = connect


class Child:
    def __init__(self, work):
        reading, writing = os.pipe()
        with warnings.catch_warnings(action="ignore"):  # Forking beside idle threads.
            self.pid = os.fork()
        if not self.pid:
            try:
                with open(writing, "wb") as pipe:
                    try:
                        pickle.dump((work(), None), pipe)
                    except BaseException:
                        pickle.dump((None, traceback.format_exc()), pipe)
            finally:
                os._exit(0)
        os.close(writing)
        self._reading = reading

    def result(self):
        """What the work returned, or KILLED."""
        with open(self._reading, "rb") as pipe:
            answer = pipe.read()
        if status := os.waitpid(self.pid, 0)[1]:
            assert os.WTERMSIG(status) == signal.SIGKILL
            return KILLED
        value, failure = pickle.loads(answer)
        assert not failure, failure
        return value


KILLED = object()


def steps_that_write(work, folder):
    """Do the work, and list the steps at which the disk is not as it was at the one before."""

    def disk():
        paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
        paths = [path for path in paths if not path.endswith("ledger.sqlite-journal")]  # SQLite's own care.
        return [
            (path, (status := os.stat(path)).st_ino, status.st_size, status.st_mtime_ns) for path in paths
        ]

    def count():
        seen = [disk()]
        before_every_step(lambda: seen.append(disk()))
        work()
        return [number for number in range(1, len(seen)) if seen[number] != seen[number - 1]]

    return Child(count).result()


def killed_at(number, work):
    """True if the work got as far as that step."""

    def doomed():
        steps = iter(range(1, 10**6))
        before_every_step(lambda: next(steps) == number and os.kill(os.getpid(), signal.SIGKILL))
        work()

    return Child(doomed).result() is KILLED


def killed_after(seconds, work):
    child = Child(work)
    time.sleep(seconds)
    os.kill(child.pid, signal.SIGKILL)
    return child.result() is KILLED
