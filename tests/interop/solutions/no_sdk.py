"""Solves 2-from-scratch.json, over HTTP as the chapter does. Usage: server.py PORT"""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

FILES = {
    "mcp://customers": "data/customers.json",
    "mcp://products": "data/products.json",
    "mcp://orders": "data/extensions/orders.json",
}


def error(code: int, message: str) -> dict:
    return {"error": {"code": code, "message": message}}


def read(params: dict) -> dict:
    uri = params.get("uri")
    if uri not in FILES:
        return error(-32002, "Unknown resource")
    records = json.loads(Path(FILES[uri]).read_text(encoding="utf-8"))
    if uri == "mcp://customers" and "country" in params:
        records = [record for record in records if record["country"] == params["country"]]
    contents = [{"uri": uri, "mimeType": "application/json", "text": json.dumps(records)}]
    return {"result": {"contents": contents, "metadata": {"timestamp": time.time(), "count": len(records)}}}


def handle(method: str, params: dict) -> dict:
    if method == "initialize":
        info = {"name": "scratch", "version": "1"}
        return {"result": {"protocolVersion": "2025-11-25", "capabilities": {"resources": {}}, "serverInfo": info}}
    if method == "ping":
        return {"result": {}}
    if method == "resources/list":
        return {"result": {"resources": [{"uri": uri, "name": file} for uri, file in FILES.items()]}}
    if method == "resources/read":
        return read(params)
    return error(-32601, "Unknown method")


class Handler(BaseHTTPRequestHandler):
    def reply(self, status: int, message: dict | None = None) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode() if message else b""
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.reply(405)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if "Origin" in self.headers:
            return self.reply(403)
        try:
            message = json.loads(body)
        except ValueError:
            return self.reply(400, {"id": None, **error(-32700, "The body is not JSON")})
        if "method" not in message:
            return self.reply(400, {"id": None, **error(-32600, "The request has no method")})
        if "id" not in message:
            return self.reply(202)
        self.reply(200, {"id": message["id"], **handle(message["method"], message.get("params", {}))})


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
