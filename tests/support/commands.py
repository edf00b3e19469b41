"""Running the command line in this process, which is a hundred times quicker than starting it."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from memtui.cli.main import main


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def run(*words):
    """Words may be paths or numbers."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:  # --help and --version
            status = stop.code or 0
    return Result(status, stdout.getvalue(), stderr.getvalue())


def done(command, *words):
    """The JSON answer of a command that has to succeed."""
    result = run(command, "--json", *words)
    assert result.status == 0, result.stderr
    return result.json


def refused(*words):
    """The message of a command that has to fail, as commands do: status 2 and a line or two."""
    result = run(*words)
    lines = [line for line in result.stderr.splitlines() if "the scan is partial" not in line]
    assert result.status == 2, result
    assert 1 <= len(lines) <= 2, result.stderr
    return "\n".join(lines)


def entry_with(words, *flags):
    """The one entry of the report whose text holds `words`."""
    (entry,) = [entry for entry in done("report", *flags)["entries"] if words in entry["text"]]
    return entry
