"""Size limits on what memtui reads. Each is far above real use, and bounds the cost of a hostile file."""

from memtui.errors import Unreadable

MIB = 1024 * 1024

JSON_BYTES = 256 * MIB
TEXT_BYTES = 8 * MIB
UNPACKED_BYTES = 128 * MIB
STORE_BYTES = 384 * MIB
"""All the files or rows of one store together."""
FILES = 20_000
NESTING = 100
JSON_CONTAINERS = 4_000_000
JSON_VALUES = 16_000_000
ENTRIES = 250_000
CAPPED_ENTRIES = 30_000
"""For formats whose owner itself keeps 10,000 at most."""
ENTRY_CHARS = 2_000_000


def check_capped(path: object, entries: int) -> None:
    """Refuse more than `CAPPED_ENTRIES` entries. Call it before building them, which is the slow part."""
    if entries > CAPPED_ENTRIES:
        raise Unreadable(str(path), f"has more than the limit of {CAPPED_ENTRIES:,} entries")
