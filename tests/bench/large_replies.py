#!/usr/bin/env python3
"""Measures the peak memory of --verify and --inspect for one large reply, under a cap of 1 GiB.

Usage: large_replies.py BINARY [MB,...]. With `serve MB [PORT]` it is the server.
"""

import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

RECORD = {"type": "object", "properties": {"id": {"type": "integer"}}}
TOOL = {
    "name": "big",
    "description": "Many small records",
    "inputSchema": {"type": "object", "properties": {}},
    "outputSchema": {"type": "object", "properties": {"records": {"type": "array", "items": RECORD}}},
}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "a", "version": "1"}}
CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "big"}}
CAPPED = ["env", "MALLOC_ARENA_MAX=2", "prlimit", f"--as={1 << 30}"]


def reply_to(request, megabytes):
    results = {"initialize": HELLO, "ping": {}, "tools/list": {"tools": [TOOL]}}
    start = f'{{"jsonrpc":"2.0","id":{json.dumps(request.get("id"))},'
    if request.get("params", {}).get("name") == "big":
        records = '{"id":1,"n":"ab"},' * (megabytes * 1_000_000 // 18)
        return start + '"result":{"content":[],"structuredContent":{"records":[' + records + "{}]}}}"
    if request.get("method") in results:
        return start + f'"result":{json.dumps(results[request["method"]])}}}'
    return start + '"error":{"code":-32601,"message":"No such tool or method"}}'


def serve(megabytes, port=None):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {reply_to(request, megabytes)}\n\n".encode())

    if port:
        ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(reply_to(request, megabytes), flush=True)


def watched(process, is_over):
    """The peak memory of this process alone, in MB, without that of its children."""
    peak = 0
    while not is_over():
        found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
        peak = int(found[1]) / 1000 if found else peak
        time.sleep(0.01)
    return peak


def verify(binary, target):
    command = [*CAPPED, binary, "--timeout", "60", "--call", "big", "--verify", *target]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    peak, report = watched(process, lambda: process.poll() is not None), process.stdout.read()
    assert "ok       tools/call big" in report or "larger than" in report, report
    return peak, "larger than" in report


def inspect(binary, target):
    process = subprocess.Popen(
        [*CAPPED, binary, "--port", "0", "--inspect", *target], stderr=subprocess.PIPE, text=True
    )
    url = next(line for line in process.stderr if "MCP at" in line).split()[-1]
    request = urllib.request.Request(url, json.dumps(CALL).encode(), {"Content-Type": "application/json"})
    try:
        urllib.request.urlopen(request).read()
    except urllib.error.HTTPError as error:
        error.close()
    trace = urllib.request.urlopen(url.replace("/mcp", "/trace?brief=1")).read()
    peak = watched(process, iter([False, True]).__next__)
    process.kill()
    process.wait()
    return peak, b"larger than" in trace


def main(binary, sizes="10,40,130,200"):
    print("MB of reply, and peak memory as a multiple of it: --verify and --inspect, on stdio and over HTTP")
    for megabytes in map(int, sizes.split(",")):
        command, port = [sys.executable, __file__, "serve", str(megabytes)], 20_000 + (os.getpid() + megabytes) % 10_000
        server = subprocess.Popen([*command, str(port)], stderr=subprocess.DEVNULL)
        try:
            targets = [["--", *command], [f"http://127.0.0.1:{port}/mcp"]]
            found = [measure(binary, target) for target in targets for measure in (verify, inspect)]
        finally:
            server.kill()
        print(megabytes, *("refused" if is_refused else f"{peak / megabytes:.1f}" for peak, is_refused in found))


if sys.argv[1] == "serve":
    serve(*map(int, sys.argv[2:]))
else:
    main(*sys.argv[1:])
