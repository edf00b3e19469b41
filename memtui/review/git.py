"""Whether git tracks a file, and holds it as it is."""

from __future__ import annotations

import hashlib
import os

from memtui.review.states import GitState


def git_state(path: str, data: bytes) -> GitState:
    import subprocess

    folder, name = os.path.split(os.path.realpath(path))
    # Only the index is read. fsmonitor is the one setting by which a repository could run a program here.
    command = ["git", "-c", "core.fsmonitor=false", "--literal-pathspecs", "ls-files", "--stage", "--", name]
    try:
        listed = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return GitState()
    fields = listed.stdout.split()
    if listed.returncode or len(fields) < 2:
        return GitState()
    algorithm = "sha1" if len(fields[1]) == 40 else "sha256"
    forms = (b"blob %d\0%s" % (len(form), form) for form in (data, data.replace(b"\r\n", b"\n")))
    return GitState(
        True, any(hashlib.new(algorithm, form).hexdigest().encode() == fields[1] for form in forms)
    )
