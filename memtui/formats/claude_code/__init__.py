"""Claude Code's auto memory: a folder with an index, MEMORY.md, and a Markdown file for each note."""

from memtui.formats.claude_code.store import ClaudeCode

__all__ = ["ClaudeCode"]
