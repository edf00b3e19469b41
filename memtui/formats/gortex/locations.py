"""Where gortex keeps its files, and whether its daemon is running."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import peek

DATABASE = "sidecar.sqlite"
GOB = "memories.gob.gz"
GLOBAL_FOLDERS = ("memories", "memories-cache")
STOP_FIRST = "Run `gortex daemon stop`, try again, then `gortex daemon start`"


def data_folder(home: Path, environ: Mapping[str, str]) -> Path:
    return _xdg(environ, "XDG_DATA_HOME") or home / ".gortex"


def cache_folder(home: Path, environ: Mapping[str, str]) -> Path:
    return _xdg(environ, "XDG_CACHE_HOME") or home / ".gortex" / "cache"


def config_file(home: Path, environ: Mapping[str, str]) -> Path:
    return (_xdg(environ, "XDG_CONFIG_HOME") or home / ".gortex") / "config.yaml"


def _xdg(environ: Mapping[str, str], name: str) -> Path | None:
    value = environ.get(name, "")
    return Path(value, "gortex") if os.path.isabs(value) else None


def subfolders(folder: Path) -> list[Path]:
    """Return the folders inside `folder`; none for a repository, whose path stands for the project."""
    if os.path.lexists(folder / ".git"):
        return []
    try:
        with os.scandir(folder) as children:
            visible = (child for child in islice(children, limits.FILES) if child.name[0] != ".")
            return sorted(Path(child.path) for child in visible if child.is_dir(follow_symlinks=False))
    except OSError:
        return []


def running_daemon(store: Path) -> int | None:
    """The daemon's process id, by the pid file that the environment names or one beside the store."""
    folders = [cache_folder(Path.home(), os.environ), store.parent, store.parent / "cache"]
    if store.parent.name in GLOBAL_FOLDERS:
        folders.append(store.parent.parent / "cache")
    files = [folder / "daemon.pid" for folder in folders]
    if named := os.environ.get("GORTEX_DAEMON_PIDFILE"):
        files.insert(0, Path(named))
    written = (peek(file, 32).strip() for file in files)
    pids = (int(pid) for pid in written if pid.isdigit())
    return next((pid for pid in pids if _is_alive(pid) and _is_gortex(pid)), None)


def program_for(store: Path) -> str | None:
    """Return the `gortex` program, if this database is one of the two that its daemon holds."""
    import shutil

    data = data_folder(Path.home(), os.environ)
    held = (os.path.realpath(folder / DATABASE) for folder in (data, data / "memories"))
    program = shutil.which("gortex") if os.path.realpath(store) in held else None
    return program if program and os.path.isabs(program) else None  # Never one from the working folder.


@lru_cache(maxsize=8)
def _is_gortex(pid: int) -> bool:
    """A crash leaves the pid file, and its number may go to another program. True where that is not known."""
    import subprocess

    try:
        if os.path.isdir("/proc/self"):
            words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        else:
            words = [subprocess.check_output(["/bin/ps", "-o", "comm=", "-p", str(pid)], timeout=5)]
    except (OSError, subprocess.SubprocessError):
        return True
    return any(b"gortex" in os.path.basename(word).lower() for word in words[:3])


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # Signal 0 only tests whether the process exists.
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return pid > 0
