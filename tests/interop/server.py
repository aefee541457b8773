"""A server on the official Python SDK, for servers.test.js. Usage: server.py [PORT]"""

import sys
from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("python", log_level="WARNING")


class Person(BaseModel):
    name: str


def ask() -> Elicit[Person]:
    return Elicit("What is your name?", Person)


@server.tool()
def greet(person: Annotated[Person, Resolve(ask)]) -> str:
    return f"¡Hola, {person.name}!"


@server.prompt()
def essay(topic: str) -> str:
    return f"Write on {topic}"


@server.resource("test://1")
def one() -> str:
    return "página 1"


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
