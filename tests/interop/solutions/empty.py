"""A server in which the student has written nothing yet."""

from mcp.server.mcpserver import MCPServer

MCPServer("empty").run()
