"""Measures what awkward files cost, at their size and a tenth of it, within 2 GiB. Usage: cost.py BINARY"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Server

BINARY = sys.argv[1]
FIELDS = ["name", "email", "city", "street", "phone", "team", "role", "joined", "score"]


def user(number):
    return {field: f"{field[0]}{number * 7919 % 1_000_003}" for field in FIELDS}


def ratings(count):
    return {f"u{n}": {f"m{(n * 31 + k * 97) % 9000}": k % 5 for k in range(80)} for n in range(count)}


# Each makes its file from a count, and has the count of its full size.
SHAPES = {
    "users in a list": (lambda count: [user(n) for n in range(count)], 100_000),
    "users keyed by id": (lambda count: {f"u{n}": user(n) for n in range(count)}, 100_000),
    "{user:{movie:rating}}": (ratings, 5000),
    "records that share no key": (lambda count: [{f"{k}{n}": 1 for k in "abc"} for n in range(count)], 200_000),
    "one long key": (lambda count: {"k" * count: {str(n): 1 for n in range(count)}}, 70_000),
    "a table for each key": (lambda count: {f"u{n}": [{"n": n}] for n in range(count)}, 100_000),
    "64 MiB of keys": (lambda count: {f"{n:x}": 1 for n in range(count)}, 6_000_000),
    "64 MiB of empty records": (lambda count: [{}] * count, 22_000_000),
    "64 MiB in one list": (lambda count: [{"id": 1, "a": [{"b": 1}] * count}], 8_000_000),
}


def write(path, text):
    path.write_text(text)
    os.utime(path, (time.time() - 60,) * 2)


def tool(server, name, **arguments):
    start = time.perf_counter()
    result = server.call("tools/call", {"name": name, "arguments": arguments}, may_fail=True)
    return result, time.perf_counter() - start


def measure(folder, value):
    """CPU seconds and peak bytes to load, describe and question a file; its size; the slowest call."""
    write(folder / "x.json", json.dumps(value, separators=(",", ":")))
    with Server(BINARY, folder, capped=True) as server:
        described, slowest = tool(server, "describe_data")
        table = max(described["structuredContent"]["tables"], key=lambda table: table["count"])
        field = table["fields"][-1] if table["fields"] else {"name": "none"}
        each = {"table": table["name"], "each": field.get("each", "")}
        for name, arguments in [
            ("describe_data", {"table": table["name"]}),
            ("query_records", {**each, "sort": field["name"], "fields": [field["name"]]}),
            ("aggregate_records", {**each, "groupBy": [field["name"]]}),
        ]:
            slowest = max(slowest, tool(server, name, **arguments)[1])
        return server.cpu_seconds(), server.status("VmHWM") * 1024, (folder / "x.json").stat().st_size, slowest


def report_shapes(folder):
    print(f"{'file':28}{'MB':>6}{'peak/file':>11}{'CPU s':>7}{'slowest s':>11}{'CPU x10':>9}{'peak x10':>10}")
    for name, (make, count) in SHAPES.items():
        small, (cpu, peak, size, slowest) = measure(folder, make(count // 10)), measure(folder, make(count))
        growth = f"{cpu / small[0]:9.1f}{peak / small[1]:10.1f}"
        print(f"{name:28}{size / 1e6:6.1f}{peak / size:11.1f}{cpu:7.2f}{slowest:11.2f}{growth}")


def report_many_conditions(folder):
    write(folder / "x.json", json.dumps([{"t": t} for t in [*range(200_000), "w7"]]))
    conditions = [{"field": "t", "op": "in", "values": [f"w{n}" for n in range(100)]}] * 20
    with Server(BINARY, folder, capped=True) as server:
        result, seconds = tool(server, "query_records", table="x", where=conditions)
    assert result["structuredContent"]["total"] == 1
    print(f"20 conditions of 100 texts on 200,000 numbers: {seconds:.3f} s")


def report_many_files(folder):
    for number in range(2000):
        write(folder / f"t{number}.json", '[{"id":1}]')
    write(folder / "_catalog.json", json.dumps({f"t{n}": {"fields": {"id": "integer"}} for n in range(2000)}))
    with Server(BINARY, folder) as server:
        before = server.cpu_seconds()
        time.sleep(10)
        idle = (server.cpu_seconds() - before) / 10
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([BINARY, "--stdio", folder], bufsize=0, **pipes) as process:
        pings = []
        for _ in range(101):
            start = time.perf_counter()
            process.stdin.write(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
            process.stdout.readline()
            pings.append((time.perf_counter() - start) * 1000)
            time.sleep(0.02)
    print(f"2,000 files: {idle:.1%} of a core when idle; {statistics.mean(pings[1:]):.2f} ms a ping on stdio")


def report_growing_log(folder):
    line = json.dumps(user(1)) + "\n"
    write(folder / "log.jsonl", line * (20_000_000 // len(line)))
    with Server(BINARY, folder) as server, open(folder / "log.jsonl", "a") as log:
        before, start = server.cpu_seconds(), time.monotonic()
        for _ in range(200):
            print(line, end="", file=log, flush=True)
            time.sleep(0.1)
        share = (server.cpu_seconds() - before) / (time.monotonic() - start)
    print(f"a 20 MB log that grows every 100 ms: {share:.0%} of a core")


for report in (report_shapes, report_many_conditions, report_many_files, report_growing_log):
    with tempfile.TemporaryDirectory() as scratch:
        report(Path(scratch))
