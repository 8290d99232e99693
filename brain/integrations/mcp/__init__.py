"""Memory as an MCP server. Nothing is imported here, since the SDK takes long to load."""
