"""Solves the starter's assignment, 7-your-project.json and 8-a-page.json, which are one project."""

import json
import os
import re
import unicodedata
from pathlib import Path

from mcp.server.apps import Apps
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

USERS = {"token-of-ana": "ana", "token-of-leo": "leo"}
PAGE = """<!doctype html>
<meta charset="utf-8">
<body>
<script>
  const waiting = [];
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = (method, params) => new Promise((resolve) => send({ id: waiting.push(resolve), method, params }));
  const call = (name, values) => request("tools/call", { name, arguments: values });

  addEventListener("message", async ({ data }) => {
    if (!data.method) waiting[data.id - 1](data.result);
    if (data.method !== "ui/notifications/tool-result") return;
    const books = (await call("find_books", { text: "" })).structuredContent.result;
    for (const loan of data.params.structuredContent.result) {
      const button = document.body.appendChild(document.createElement("button"));
      button.textContent = books.find((book) => book.id === loan.book).title;
      button.onclick = () => call("give_back", { loanId: loan.id }).then(() => button.remove());
    }
  });
  const appInfo = { name: "Loans", version: "1" };
  request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" })
    .then(() => send({ method: "ui/notifications/initialized" }));
</script>"""


def load(table: str) -> list[dict]:
    return json.loads(Path(f"data/{table}.json").read_text(encoding="utf-8"))


def save(loans: list[dict]) -> None:
    Path("data/loans.json").write_text(json.dumps(loans))


def user() -> str:
    return USERS[os.environ["MCP_AULA_TOKEN"]]


def plain(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).lower()


apps = Apps()
apps.add_html_resource("ui://my_loans", PAGE)


@apps.tool(resource_uri="ui://my_loans")
def my_loans() -> list[dict]:
    """List the caller's own loans."""
    return [loan for loan in load("loans") if loan["owner"] == user()]


server = MCPServer("library", extensions=[apps])


@server.tool()
def find_books(text: str) -> list[dict]:
    """Find the books whose title or author has a text."""
    return [book for book in load("books") if plain(text) in plain(f"{book['title']} {book['author']}")]


@server.tool()
def borrow(bookId: int) -> dict:
    """Borrow a book."""
    loans = load("loans")
    if any(loan["book"] == bookId for loan in loans):
        raise ToolError("That book is on loan.")
    new_id = max((loan["id"] for loan in loans), default=0) + 1
    save([*loans, {"id": new_id, "book": bookId, "owner": user()}])
    return {"loanId": new_id}


@server.tool()
def give_back(loanId: int) -> str:
    """Return a borrowed book."""
    if not any(loan["id"] == loanId for loan in my_loans()):
        raise ToolError("You have no loan with that id.")
    save([loan for loan in load("loans") if loan["id"] != loanId])
    return "Thank you."


server.run()
