"""Solves 5-users.json."""

import json
import os
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError

server = MCPServer("counter")
user = {"token-of-ana": "ana", "token-of-leo": "leo"}[os.environ["MCP_AULA_TOKEN"]]


@server.tool()
def whoami() -> str:
    """Say who is calling."""
    return user


@server.resource("mcp://customers", mime_type="application/json")
def customers() -> str:
    if user != "ana":
        raise ResourceNotFoundError("Only ana may read the customers.")
    return Path("data/customers.json").read_text(encoding="utf-8")


@server.tool()
def stock_value() -> float:
    """What one unit of every product is worth."""
    if user != "ana":
        raise ToolError("Only ana may call this tool.")
    products = json.loads(Path("data/products.json").read_text(encoding="utf-8"))
    return sum(product["price"] for product in products)


server.run()
