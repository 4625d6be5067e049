"""The MCP server. Its only public door is the command `plangate mcp`."""
