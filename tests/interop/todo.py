"""A student's server on the official SDK, with mistakes in it, for explorer-python.test.js."""

import os
import sys
from typing import Annotated, Literal

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("todo", log_level="WARNING")
tasks = []


class Place(BaseModel):
    street: str


class Step(BaseModel):
    hours: float
    size: Literal[1, 2] = 1


class Task(BaseModel):
    title: str
    place: Place | None = None
    steps: list[Step]


class Rating(BaseModel):
    stars: float = 3


def ask() -> Elicit[Rating]:
    return Elicit("How did it go?", Rating)


@server.tool()
def add(task: Task) -> str:
    tasks.append(task)
    return task.model_dump_json()


@server.tool()
def count(place: Place | None = None) -> str:
    return f"{len(tasks)} tasks at {place}"


@server.tool()
def average() -> float:
    return sum(step.hours for step in tasks[99].steps)


@server.tool()
def rate(rating: Annotated[Rating, Resolve(ask)]) -> str:
    return f"{rating.stars} stars"


@server.tool()
def crash() -> str:
    print("Out of luck", file=sys.stderr, flush=True)
    os._exit(7)


@server.tool()
def spin(times: int) -> str:
    while times:
        pass
    return "never"


if len(sys.argv) > 1:
    server.run("streamable-http", port=int(sys.argv[1]), stateless_http=True)
else:
    server.run()
