"""Where gortex keeps its files, and whether its daemon is running."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from memtui.disk import limits
from memtui.disk.files import peek

DATABASE = "sidecar.sqlite"
GOB = "memories.gob.gz"
GLOBAL_FOLDERS = ("memories", "memories-cache")


def data_folder(home: Path, environ: Mapping[str, str]) -> Path:
    return _xdg(environ, "XDG_DATA_HOME") or home / ".gortex"


def cache_folder(home: Path, environ: Mapping[str, str]) -> Path:
    return _xdg(environ, "XDG_CACHE_HOME") or home / ".gortex" / "cache"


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
    return next((int(pid) for pid in written if pid.isdigit() and _is_alive(int(pid))), None)


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # Signal 0 only tests whether the process exists.
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return pid > 0
