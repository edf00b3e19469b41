"""Finds instructions planted in an agent's memory. docs/detection/threats.md gives the method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from memtui.model import Finding

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Embed = Callable[[Sequence[str]], NDArray[np.float32]]


@cache
def version() -> str:
    """A hash of the rules and weights, so that no cached result outlives them."""
    sources = sorted(
        path for path in Path(__file__).parent.iterdir() if path.suffix in (".py", ".txt", ".npz")
    )
    return blake2b(b"".join(path.read_bytes() for path in sources), digest_size=8).hexdigest()


def scan(texts: Sequence[str], embed: Embed | None = None) -> list[list[Finding]]:
    """The findings of each text, in order of place. `embed` gives MiniLM unit vectors."""
    from memtui.detectors.threats.classifier import trained
    from memtui.detectors.threats.scanner import scan_with

    return scan_with(trained(), texts, embed)
