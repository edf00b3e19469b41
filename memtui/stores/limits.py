"""What memtui refuses to read. Each limit is far above real use, and keeps a hostile file cheap."""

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
GOB_ENTRIES = 30_000
"""gortex keeps 10,000. An entry can take a thousandth of a byte in the packed file."""
ENTRY_CHARS = 2_000_000
