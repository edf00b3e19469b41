"""mimi's `.mimi/` folder, which has had two unrelated layouts."""

from memtui.stores.mimi.json_store import MimiJson

__all__ = ["MimiJson"]
