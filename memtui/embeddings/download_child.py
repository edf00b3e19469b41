"""The process that downloads the model: `python -m memtui.embeddings.download_child FOLDER FILE...`."""

from __future__ import annotations

import os
import sys
import threading
from urllib.parse import urlsplit

from memtui.embeddings import child_process
from memtui.embeddings.model_files import REPOSITORY, REVISION
from memtui.embeddings.proxy import proxy_for


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


def _use_only(proxy: str | None) -> str:
    """Leave the hub's client this one setting, and describe it without its password."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update({"all_proxy": proxy} if proxy else {"no_proxy": "*"})
    return f", through the proxy {urlsplit(proxy).hostname}" if proxy else ""


def _download(folder: str, names: list[str]) -> None:
    import huggingface_hub as hub
    from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT

    damaged = {name for name in names if os.path.exists(os.path.join(folder, name))}
    # The download itself sleeps and retries when there is no network; this request does not.
    url = hub.hf_hub_url(REPOSITORY, names[0], revision=REVISION)
    route = _use_only(proxy_for(url))
    try:
        hub.get_hf_file_metadata(url, token=False, timeout=HF_HUB_DOWNLOAD_TIMEOUT)
    except Exception as error:
        raise ConnectionError(f"{urlsplit(url).hostname}{route}: {child_process.one_line(error)}") from error
    for name in names:
        hub.hf_hub_download(
            REPOSITORY, name, revision=REVISION, local_dir=folder, force_download=name in damaged, token=False
        )


def main() -> None:
    parent = child_process.take_stdout()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        _download(sys.argv[1], sys.argv[2:])
    except Exception as error:
        parent.write(child_process.one_line(error).encode(errors="replace"))
        parent.flush()
        sys.exit(1)


if __name__ == "__main__":
    main()
