"""mimi's `.mimi/` folder, which has had two unrelated layouts."""

from memtui.formats.mimi.json_store import MimiJson
from memtui.formats.mimi.markdown_store import MimiMarkdown

__all__ = ["MimiJson", "MimiMarkdown"]
