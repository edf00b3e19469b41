"""The MCP server, and all that an agent may do or be told through it."""
