"""Solves 2b-tools-from-scratch.json."""

import json
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("shop")


@server.tool()
def count_customers(country: str) -> int:
    """Count the customers who live in a country."""
    customers = json.loads(Path("data/customers.json").read_text(encoding="utf-8"))
    countries = [customer["country"] for customer in customers]
    if country not in countries:
        raise ToolError(f"Choose one of {sorted(set(countries))}.")
    return countries.count(country)


@server.prompt()
def advert(product: str) -> str:
    return f"Write an advert for {product}."


server.run()
