"""Solves 6-combining.json."""

import os

from mcp import Client
from mcp.server.mcpserver import MCPServer

server = MCPServer("front desk")
CATALOG = os.environ.get("CATALOG_URL", "http://localhost:5001/mcp")
TILL = os.environ.get("TILL_URL", "http://localhost:5002/mcp")


@server.tool()
async def offer(text: str) -> str:
    """Find the cheapest product that matches, and price it."""
    async with Client(CATALOG) as catalog, Client(TILL) as till:
        found = await catalog.call_tool("query_records", {"table": "products", "search": text, "sort": "price"})
        product = found.structured_content["records"][0]
        total = await till.call_tool("quote", {"productId": product["id"]})
    return f"{product['name']}: {total.content[0].text}"


@server.tool()
async def directory() -> list[str]:
    """The tools of the servers behind this one."""
    names = []
    for url in [CATALOG, TILL]:
        async with Client(url) as other:
            names += [tool.name for tool in (await other.list_tools()).tools]
    return names


server.run()
