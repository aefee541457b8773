"""Solves 1-resources.json."""

from pathlib import Path

from mcp.server.mcpserver import MCPServer

server = MCPServer("shop")


@server.resource("mcp://customers", mime_type="application/json")
def customers() -> str:
    return Path("data/customers.json").read_text(encoding="utf-8")


@server.resource("mcp://products", mime_type="application/json")
def products() -> str:
    return Path("data/products.json").read_text(encoding="utf-8")


server.run()
