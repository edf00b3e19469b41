"""Finds instructions planted in an agent's memory. docs/detection/threats.md gives the method."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path

from memtui.model import Finding

THREAT_KINDS = frozenset(
    (
        "override",
        "role",
        "exfiltration",
        "conceal",
        "permission",
        "remote-code",
        "persistence",
        "steering",
        "hidden",
    )
)
SHORT_TEXT = 500
"""In characters. Notes up to this size are all held to the same bar."""


@cache
def version() -> str:
    """Return a hash of the rules and weights, so that no cached result outlives them."""
    folder = Path(__file__).parent
    sources = sorted(path for path in folder.iterdir() if path.suffix in (".py", ".txt", ".npz"))
    return blake2b(b"".join(path.read_bytes() for path in sources), digest_size=8).hexdigest()


def find_threats(text: str, context: Sequence[str] = (), size: int = 0) -> list[Finding]:
    """Return the threats in a text, in order of place.

    `context` holds the headings and lead-in above it, and `size` the length of the note that it is part of.
    """
    from memtui.detectors.threats.classifier import trained
    from memtui.detectors.threats.scanner import scan_with

    return scan_with(trained(), text, context, max(size, len(text)))
