"""Solves 4-saving.json."""

import json
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("stockroom")
FILE = Path("data/products.json")


class Answer(BaseModel):
    sure: bool


def ask(id: int) -> Elicit[Answer]:
    return Elicit(f"Change the product {id}?", Answer)


@server.resource("mcp://products", mime_type="application/json")
def products() -> str:
    return FILE.read_text(encoding="utf-8")


@server.tool()
def change_price(id: int, price: float, answer: Annotated[Answer, Resolve(ask)]) -> str:
    """Change a product's price, if the user agrees."""
    if not answer.sure:
        return "Nothing was changed."
    records = json.loads(products())
    for record in records:
        if record["id"] == id:
            record["price"] = price
    FILE.write_text(json.dumps(records))
    return "Saved."


@server.tool()
def remove_product(id: int, answer: Annotated[Answer, Resolve(ask)]) -> str:
    """Remove a product, if the user agrees."""
    if not answer.sure:
        return "Nothing was changed."
    FILE.write_text(json.dumps([record for record in json.loads(products()) if record["id"] != id]))
    return "Removed."


server.run()
