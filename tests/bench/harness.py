"""What the benchmarks share: a running server, and calls to it. Linux only."""

import atexit
import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

HEADERS = {"Content-Type": "application/json", "MCP-Protocol-Version": "2025-11-25"}


def save(path, records):
    """Indented, in one step, and dated a minute ago, since the server rereads a file while it is fresh."""
    draft = path.with_name(".draft")
    draft.write_text(json.dumps(records, indent=2, ensure_ascii=False), "utf-8")
    os.utime(draft, (time.time() - 60,) * 2)
    draft.replace(path)


def start(command, data, descriptors=None):
    """Starts a server on a free port. With `descriptors`, it gets that many and 2 GiB of address space."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = [str(word).format(port=port, data=data) for word in command]
    if descriptors:
        words = ["env", "MALLOC_ARENA_MAX=2", "prlimit", f"--as={2 << 30}", f"--nofile={descriptors}", *words]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    atexit.register(process.kill)
    return process, port


class Running:
    def __init__(self, process, port=None):
        self.process, self.port = process, port
        self.proc = Path(f"/proc/{self.process.pid}")

    def __enter__(self):
        while self.process.poll() is None:
            with contextlib.suppress(ConnectionRefusedError):
                self.call("ping", {})
                return self
            time.sleep(0.02)
        raise SystemExit("the server did not start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30))

    def call(self, method, params, connection=None, session="bench", may_fail=False):
        if connection is None:
            with self.connect() as connection:
                return self.call(method, params, connection, session, may_fail)
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        connection.request("POST", "/mcp", body, {**HEADERS, "Mcp-Session-Id": session} if session else HEADERS)
        result = json.load(connection.getresponse())["result"]
        assert may_fail or not result.get("isError"), result
        return result

    def status(self, key):
        return int(re.search(rf"^{key}:\s+(\d+)", (self.proc / "status").read_text(), re.MULTILINE)[1])

    def cpu_seconds(self):
        """Of the threads that are alive, of which the loop's is by far the busiest."""
        seconds = 0
        for thread in (self.proc / "task").iterdir():
            with contextlib.suppress(OSError):
                seconds += int((thread / "schedstat").read_text().split()[0]) / 1e9
        return seconds


class Server(Running):
    def __init__(self, binary, data, capped=False):
        command = [binary, "--port", "{port}", "--rate-limit", "0", "{data}"]
        super().__init__(*start(command, data, 1024 if capped else None))
