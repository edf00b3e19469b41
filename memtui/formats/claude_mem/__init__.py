"""claude-mem: the observations and session summaries of one project in `claude-mem.db`."""

from memtui.formats.claude_mem.store import ClaudeMem

__all__ = ["ClaudeMem"]
