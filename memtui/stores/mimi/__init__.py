"""mimi's `.mimi/` folder, which has had two unrelated layouts."""

from memtui.stores.mimi.json_store import MimiJson
from memtui.stores.mimi.markdown_store import MimiMarkdown

__all__ = ["MimiJson", "MimiMarkdown"]
