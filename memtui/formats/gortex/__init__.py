"""gortex's development memories: a SQLite table, or in older versions a gob file."""

from memtui.formats.gortex.store import GortexDatabase, GortexGob

__all__ = ["GortexDatabase", "GortexGob"]
