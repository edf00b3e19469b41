"""Code review for the memory of coding agents. The names here load on first use, so importing is free."""

__version__ = "0.2.0"
__all__ = ["FastEmbedEmbedder", "HashingEmbedder", "MemoryEntry", "MemoryStore", "RecallHit"]

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` is slow to import.
if TYPE_CHECKING:
    from memtui.memory_store import FastEmbedEmbedder, HashingEmbedder, MemoryEntry, MemoryStore, RecallHit


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("memtui.memory_store"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
