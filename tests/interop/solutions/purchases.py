"""Solves 1-purchases.json."""

import json
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("shop")


def load(table: str) -> list[dict]:
    return json.loads(Path(f"data/{table}.json").read_text(encoding="utf-8"))


@server.tool()
def purchases(customerId: int) -> dict:
    """List what one customer has ordered."""
    customers = {customer["id"]: customer["name"] for customer in load("customers")}
    products = {product["id"]: product["name"] for product in load("products")}
    if customerId not in customers:
        raise ToolError("No customer has that id.")
    found = []
    for order in load("orders"):
        if order["customerId"] == customerId:
            found.append({"product": products[order["productId"]], "totalAmount": order["totalAmount"]})
    return {"customer": customers[customerId], "purchases": found}


server.run()
