"""Whether the network may be used."""

from __future__ import annotations

import os


def is_offline(flag: bool = False) -> bool:
    """True when the caller asks for it, or MEMTUI_OFFLINE does."""
    return flag or os.environ.get("MEMTUI_OFFLINE", "").strip().lower() not in ("", "0", "false", "no", "off")
