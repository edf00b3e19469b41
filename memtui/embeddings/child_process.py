"""Child processes that stay clear of the terminal and the working folder, and end with their parent."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import BinaryIO


def start(module: str, *arguments: str, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """Run a module in a child process. It must exit when its standard input closes."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # With -P, this keeps an untrusted repository off the import path, even under PYTHONPATH=.
        cwd=os.path.abspath(os.sep),
        env={**os.environ, **environment},
        start_new_session=True,
    )


def stop(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.wait()
    for pipe in (child.stdin, child.stdout):
        if pipe:
            with suppress(OSError):
                pipe.close()


def take_stdout() -> BinaryIO:
    """In the child, return the pipe to the parent, and send all later prints to standard error."""
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return pipe


def one_line(error: BaseException) -> str:
    """Return the first line of an error's message, cut to 160 characters."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
