"""What --inspect adds to a call, and what it costs when idle. Usage: relay.py BINARY"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Running, save, start

READ = {"uri": "mcp://items"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}}
CALLS = 200


def over_http(command, data):
    server = Running(*start(command, data))
    time.sleep(0.5)
    server.call("initialize", HELLO, session=None)
    return server, lambda: server.call("resources/read", READ, session=None)


def over_stdio(command):
    pipe = subprocess.PIPE
    server = Running(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL))

    def call(method="resources/read", params=READ):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        server.process.stdin.write(json.dumps(request).encode() + b"\n")
        server.process.stdin.flush()
        assert "result" in json.loads(server.process.stdout.readline())

    call("initialize", HELLO)
    return server, call


def median_ms(call):
    """Each call follows a pause, as a person's does, so that the loop is never already awake."""
    times = []
    for index in range(CALLS):
        time.sleep(0.03 + index % 7 / 1000)
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def main(binary, data):
    save(data / "items.json", [{"id": number} for number in range(10)])
    stdio = [binary, "--stdio", str(data)]
    server, direct_http = over_http([binary, "--port", "{port}", "{data}"], data)
    child, direct_stdio = over_stdio(stdio)
    inspect = [binary, "--port", "{port}", "--inspect"]
    forms = {
        "--inspect URL": (direct_http, over_http([*inspect, f"http://127.0.0.1:{server.port}/mcp"], data)),
        "--inspect -- COMMAND": (direct_stdio, over_http([*inspect, "--", *stdio], data)),
        "--stdio --inspect": (direct_stdio, over_stdio([binary, "--stdio", "--port", "0", "--inspect", "--", *stdio])),
    }
    print("form                   direct ms  through ms  added ms  idle, % of a core")
    for name, (direct, (inspector, through)) in forms.items():
        without, within = median_ms(direct), median_ms(through)
        before = inspector.cpu_seconds()
        time.sleep(5)
        idle = (inspector.cpu_seconds() - before) / 5 * 100
        print(f"{name:22} {without:9.2f} {within:11.2f} {within - without:9.2f} {idle:10.1f}")
        inspector.process.kill()
    child.process.kill()


with tempfile.TemporaryDirectory() as folder:
    main(sys.argv[1], Path(folder))
