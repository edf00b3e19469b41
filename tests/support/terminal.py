"""A program in a real pseudo-terminal, with its screen and its raw bytes."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

MEMTUI = str(Path(sys.executable).with_name("memtui"))


class Terminal:
    def __init__(self, command, environment, size=(120, 40), cwd=None):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self._shown = 0
        self.raw = bytearray()
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd=cwd,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        """As when an SSH link drops."""
        if self._master is not None:
            os.close(self._master)
            self._master = None

    def send(self, keys):
        os.write(self._master, keys.encode())

    def read(self, timeout):
        """What arrives within `timeout`; None once the program has closed the terminal."""
        if not select.select([self._master], [], [], timeout)[0]:
            return b""
        try:
            data = os.read(self._master, 1 << 20)
        except OSError:
            return None
        self.raw += data
        return data or None

    def drain(self, quiet=0.3):
        """Read until nothing has come for `quiet` seconds, and give the number of bytes."""
        before = len(self.raw)
        while self.read(quiet):
            pass
        return len(self.raw) - before

    @property
    def text(self):
        # pyte does not know the keyboard protocol's sequences, and would print their last letter.
        fresh = bytes(self.raw[self._shown :])
        for unknown in (b"\x1b[>1u", b"\x1b[>25u", b"\x1b[<u"):
            fresh = fresh.replace(unknown, b"")
        self._stream.feed(fresh)
        self._shown = len(self.raw)
        return "\n".join(self.screen.display)

    def wait_for(self, words, gone=False, timeout=60):
        deadline = time.monotonic() + timeout
        while (words in self.text) == gone:
            if self.read(0.05) is None or time.monotonic() > deadline:
                raise AssertionError(f"{words!r} is {'still' if gone else 'not'} on the screen:\n{self.text}")

    def finish(self, timeout=30):
        """Read to the end, and give the exit status."""
        deadline = time.monotonic() + timeout
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read(0.05)
        self.drain(0.05)
        return self.process.wait(1)
