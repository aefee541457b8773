"""Measures each way to change a file, against loading that file. Usage: saves.py LEDGER"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Server, save

BINARY = sys.argv[1]


def order(number):
    return {
        "id": number,
        "customer": f"c{number * 7919 % 5003}",
        "status": ["open", "paid", "sent"][number % 3],
        "quantity": number % 9,
        "total": number * 37 % 100_000 / 100,
        "at": f"2025-{number % 12 + 1:02}-{number % 28 + 1:02}T10:{number % 60:02}:00Z",
    }


def loading(folder):
    start = time.perf_counter()
    subprocess.run([BINARY, "--check", folder], check=True, capture_output=True)
    return time.perf_counter() - start


def change(folder, records, tool):
    """Seconds to load the file, seconds for one call on a new server, and that server's peak bytes."""
    save(folder / "orders.json", records)
    load = loading(folder)
    with Server(BINARY, folder, capped=True) as server:
        start = time.perf_counter()
        server.call("tools/call", {"name": tool})
        return load, time.perf_counter() - start, server.status("VmHWM") * 1024


def report(folder, records, tools, rounds):
    for tool in tools:
        runs = [change(folder, records, tool) for _ in range(rounds)]
        load, seconds, peak = map(statistics.median, zip(*runs, strict=True))
        size = (folder / "orders.json").stat().st_size
        print(f"{tool:10}{size / 1e6:6.1f}{seconds * 1e3:8.0f}{seconds / load:11.2f}{peak / size:11.1f}")


def saves_per_second(folder, processes, total=800):
    """The processes insert into one file of 1,000 records at the same time, and must lose nothing."""
    save(folder / "orders.json", [order(n) for n in range(1, 1001)])
    hello = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {}}
    insert = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "insert"}}
    script = folder / ".script"
    script.write_text("".join(json.dumps(message) + "\n" for message in [hello] + [insert] * (total // processes)))
    start, copies = time.perf_counter(), []
    for _ in range(processes):
        with script.open() as lines:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            copies.append(subprocess.Popen([BINARY, "--stdio", folder], stdin=lines, **quiet))
    assert [copy.wait() for copy in copies] == [0] * processes
    seconds = time.perf_counter() - start
    assert len({record["id"] for record in json.loads((folder / "orders.json").read_text())}) == 1000 + total
    return total / seconds


with tempfile.TemporaryDirectory() as scratch:
    print(f"{'call':10}{'MB':>6}{'ms':>8}{'time/load':>11}{'peak/file':>11}")
    for count, rounds in [(13_500, 5), (135_000, 3), (440_000, 1)]:
        records = [order(n) for n in range(1, count)]
        report(Path(scratch), records, ["insert", "update", "remove", "save_one", "save_all"], rounds)
    for keys in [20_000, 200_000]:
        report(Path(scratch), [{f"k{n}": n for n in range(keys)}], ["save_wide"], 3)
    runs = sorted(change(Path(scratch), [order(n) for n in range(1, 11)], "insert_1000")[1] for _ in range(3))
    print(f"1,000 inserts in one call: {runs[1] * 1e3:.0f} ms ({runs[0] * 1e3:.0f} to {runs[2] * 1e3:.0f})")
    for processes in [1, 2, 8]:
        rates = sorted(saves_per_second(Path(scratch), processes) for _ in range(3))
        print(f"{processes} processes: {rates[1]:.0f} saves a second ({rates[0]:.0f} to {rates[2]:.0f})")
