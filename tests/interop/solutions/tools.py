"""Solves 3-tools.json."""

import json
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

server = MCPServer("till")
products = json.loads(Path("data/products.json").read_text(encoding="utf-8"))


@server.tool()
def quote(productId: int, units: Annotated[int, Field(ge=1, le=99)]) -> float:
    """The price of some units of a product, with tax."""
    prices = {product["id"]: product["price"] for product in products}
    return round(prices[productId] * units * 1.21, 2)


@server.tool()
def cheaper_than(price: float) -> list[str]:
    """The products below a price."""
    return [product["name"] for product in products if product["price"] < price]


server.run()
