#!/usr/bin/env python3
"""Measures resources/read on several servers in one run.

    reads.py [--records N,...] [--peers NAME,...] [--json] [NAME=COMMAND ...]

COMMAND starts a server; {port} and {data} in it are filled in. The server runs on one
core and wrk (Debian's package) on another, with 16 keep-alive connections on loopback.
Servers take turns; each figure is the median over the rounds. Linux only.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import harness

PEERS = Path(__file__).resolve().parent / "peers"
REVISION = "2026-07-28"
HEADERS = {
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
    "MCP-Protocol-Version": REVISION,
    "Mcp-Method": "resources/read",
    "Mcp-Name": "mcp://customers",
}
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientInfo": {"name": "bench", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {},
}
BODY = json.dumps(
    {"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": {"uri": "mcp://customers", "_meta": META}}
)
WRK_SCRIPT = "\n".join(
    [
        'wrk.method = "POST"',
        f"wrk.body = [[{BODY}]]",
        *(f'wrk.headers["{name}"] = "{value}"' for name, value in HEADERS.items()),
        "function done(s, latency)",
        "  local e = s.errors",
        '  print("RESULT", s.requests, s.duration, s.bytes, latency:percentile(99),',
        "        e.connect + e.read + e.write + e.status + e.timeout)",
        "end",
    ]
)


def customers(count):
    countries = ["España", "México", "Argentina", "Chile", "Perú"]
    return [
        {
            "id": n,
            "name": f"Cliente Núñez {n}",
            "email": f"cliente{n}@example.com",
            "country": countries[n % 5],
            "created": "2024-01-15T10:30:00Z",
        }
        for n in range(1, count + 1)
    ]


def first_read(url, process):
    deadline = time.monotonic() + 600  # a peer builds itself on first use
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with urllib.request.urlopen(urllib.request.Request(url, BODY.encode(), HEADERS), timeout=10) as reply:
                return reply.read()
        except OSError as error:
            if hasattr(error, "code"):
                raise
            time.sleep(0.002)
    raise SystemExit(f"{process.args} did not start")


def measure(command, data, count, script, seconds):
    start = time.monotonic()
    process, port = harness.start(["taskset", "-c", "0", *shlex.split(command)], data)
    url = f"http://127.0.0.1:{port}/mcp"
    try:
        reply = first_read(url, process)
        start_ms = (time.monotonic() - start) * 1000
        served = json.loads(json.loads(reply)["result"]["contents"][0]["text"])
        assert len(served) == count, f"{command} served {len(served)} of {count} records"
        for duration in (1, seconds):  # the first pass warms up
            wrk = ["taskset", "-c", "1", "wrk", "-t1", "-c16", f"-d{duration}s", "--timeout=10s", "-s", script, url]
            output = subprocess.run(wrk, capture_output=True, text=True, check=True).stdout
        requests, micros, size, p99, errors = map(float, output.split("RESULT")[1].split())
        assert not errors and size / requests >= len(reply), f"{command} gave errors or short replies under load"
        peak_kb = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
        return {"req/s": requests / micros * 1e6, "p99 ms": p99 / 1000, "peak MB": peak_kb / 1024, "start ms": start_ms}
    finally:
        process.kill()
        process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", default="10,1000,10000")
    parser.add_argument("--peers", default="floor,rmcp,typescript,python")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=2)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("servers", nargs="*", metavar="NAME=COMMAND")
    args = parser.parse_args()
    servers = dict(server.split("=", 1) for server in args.servers)
    servers |= {name: f"{PEERS / name / 'run'} {{port}} {{data}}" for name in args.peers.split(",") if name}

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        script, data = Path(scratch, "read.lua"), Path(scratch, "data")
        script.write_text(WRK_SCRIPT)
        data.mkdir()
        for count in map(int, args.records.split(",")):
            (data / "customers.json").write_text(json.dumps(customers(count), indent=2, ensure_ascii=False), "utf-8")
            runs = {name: [] for name in servers}
            for _ in range(args.rounds):
                for name, command in servers.items():
                    runs[name].append(measure(command, data, count, str(script), args.seconds))
            for name, results in runs.items():
                medians = {key: round(statistics.median(run[key] for run in results), 2) for key in results[0]}
                rows.append({"records": count, "server": name, **medians})
    if args.json:
        print(json.dumps(rows))
    else:
        for cells in [rows[0].keys(), *(row.values() for row in rows)]:
            print("".join(f"{cell:>12}" for cell in cells))


if __name__ == "__main__":
    main()
