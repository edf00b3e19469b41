"""The knowledge graph of the reference MCP memory server, `@modelcontextprotocol/server-memory`."""

from memtui.formats.mcp_memory.store import McpMemory

__all__ = ["McpMemory"]
