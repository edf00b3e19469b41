"""The commands and the MCP server. No rule lives here: they ask the desk."""
