"""The scratch surroundings of tests, benchmarks and screenshots."""

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"
DOWNLOADS = REPOSITORY / ".cache"

# What a download needs from the real environment. Nothing here leads to an agent's files.
_PASSED_ON = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_FOR_DOWNLOADS = ("HF_ENDPOINT", "HTTPS_PROXY", "https_proxy")
_KEPT = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
_NETWORK = {
    name: value for name, value in os.environ.items() if name in _FOR_DOWNLOADS or name.startswith("HF_HUB_")
}


def scratch_environment(home):
    """All the variables of a process that lives in `home` and stays off the network."""
    return {
        **_KEPT,
        "HOME": str(home),
        "MEMTUI_HOME": str(home / ".memtui"),
        "MEMTUI_CACHE": str(home / ".memtui-cache"),
        "MEMTUI_OFFLINE": "1",
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "TERM": "xterm-256color",
    }


@cache
def model_folder():
    """The real model, fetched on first use."""
    DOWNLOADS.mkdir(exist_ok=True)
    fetched = DOWNLOADS / "model-fetched"
    with FileLock(DOWNLOADS / "model.lock"), tempfile.TemporaryDirectory() as home:
        if not fetched.exists():
            environment = {**_KEPT, **_NETWORK, "HOME": home, "MEMTUI_CACHE": str(DOWNLOADS)}
            fetch = "from memtui.embeddings.minilm import MiniLM; MiniLM()"
            subprocess.run([sys.executable, "-c", fetch], env=environment, check=True)
            fetched.touch()
    return DOWNLOADS / "models"
