"""A program in a real pseudo-terminal, with its screen and its raw bytes."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import pyte

MEMTUI = str(Path(sys.executable).with_name("memtui"))
# pyte does not know these sequences, and would print their last letter or fail.
_KEYBOARD_PROTOCOLS = re.compile(rb"\x1b\[[<>?][\d;]*[um]")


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
        self._stream.feed(_KEYBOARD_PROTOCOLS.sub(b"", self.raw[self._shown :]))
        self._shown = len(self.raw)
        return "\n".join(self.screen.display)

    def wait_for(self, words, gone=False, timeout=60):
        deadline = time.monotonic() + timeout
        while (words in self.text) == gone:
            if self.read(0.05) is None or time.monotonic() > deadline:
                raise AssertionError(f"{words!r} is {'still' if gone else 'not'} on the screen:\n{self.text}")

    @property
    def is_restored(self):
        """Out of the alternate screen, with echo, a cursor and no mouse reports."""
        switched_back = (("1049h", "1049l"), ("1000h", "1000l"), ("25l", "25h"))
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO) and all(
            self.raw.rfind(f"\x1b[?{on}".encode()) < self.raw.rfind(f"\x1b[?{off}".encode())
            for on, off in switched_back
        )

    def finish(self, timeout=30):
        """Read to the end, and give the exit status."""
        deadline = time.monotonic() + timeout
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read(0.05)
        self.drain(0.05)
        return self.process.wait(1)
