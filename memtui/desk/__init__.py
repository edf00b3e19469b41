"""The one object that the app, the commands and the MCP server talk to: `memtui.desk.desk.Desk`."""
