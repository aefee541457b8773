"""Idle cost, the delay of a notification, and a long mixed load. Usage: soak.py BINARY [SECONDS]"""

import itertools
import os
import random
import socket
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Server, save

SECONDS = int(sys.argv[2]) if sys.argv[2:] else 300
IDLE_SECONDS = 30
KEPT_CLIENTS = 60
URI = {"uri": "mcp://items"}


def items(version):
    return [{"id": n, "kind": f"kind {n % 7}", "version": version % 1000} for n in range(1000)]


def open_stream(server, connection, session):
    server.call("resources/subscribe", URI, connection, session)
    connection.request("GET", "/mcp", headers={"Accept": "text/event-stream", "Mcp-Session-Id": session})
    return connection.getresponse()


def report_idle(server):
    def cpu_seconds():
        return sum(map(int, (server.proc / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    print(f"idle: {(cpu_seconds() - before) / IDLE_SECONDS:.2%} of a core")


def report_delay(server, file):
    delays = []
    with server.connect() as connection, open_stream(server, connection, "delay") as stream:
        for version in range(1, 21):
            time.sleep(random.uniform(0, 0.25))
            save(file, items(version))
            start = time.monotonic()
            next(line for line in stream if b"resources/updated" in line)
            delays.append((time.monotonic() - start) * 1000)
    print(
        f"from saving a file to its notification: median {statistics.median(delays):.0f} ms, most {max(delays):.0f} ms"
    )


def repeat_until(deadline, pause, job):
    for count in itertools.count():
        if time.monotonic() > deadline:
            return count
        job(count)
        time.sleep(pause)


def report_soak(server, file):
    def ask(count):
        with server.connect() as connection:
            for _ in range(10):
                assert server.call("resources/read", URI, connection)["metadata"]["count"] == 1000
                arguments = {"table": "items", "groupBy": ["kind"]}
                server.call("tools/call", {"name": "aggregate_records", "arguments": arguments}, connection)
                time.sleep(random.uniform(0, 0.4))

    def come_and_go(count):
        with server.connect() as connection, open_stream(server, connection, str(count)) as stream:
            stream.readline()

    def vanish(count):
        with socket.create_connection(("127.0.0.1", server.port)) as sock:
            length = 2_000_000 if count % 2 else 5000
            sock.sendall(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n{" % length)

    def edit(count):
        save(file, items(count))
        file.with_name("extra.json").write_text("[" if count % 2 else "[]")

    def sample(count):
        samples.append((server.status("VmRSS") / 1024, server.status("Threads"), len(os.listdir(server.proc / "fd"))))

    samples, deadline = [], time.monotonic() + SECONDS
    jobs = [(0.05, come_and_go), (0.5, vanish), (0.7, edit), (1, sample), *[(0, ask)] * KEPT_CLIENTS]
    with ThreadPoolExecutor(len(jobs)) as pool:
        streams, vanished, edits, _, *visits = pool.map(lambda job: repeat_until(deadline, *job), jobs)
    print(f"{SECONDS} s: {sum(visits) * 20} requests, {streams} streams, {edits} edits, {vanished} cut uploads")
    print("medians by fifth of the run:")
    fifths = [samples[len(samples) * n // 5 : len(samples) * (n + 1) // 5] for n in range(5)]
    for column, name in enumerate(["memory, MB", "threads", "descriptors"]):
        print(f"{name:12}" + "".join(f"{statistics.median(row[column] for row in rows):8.1f}" for rows in fifths))


with tempfile.TemporaryDirectory() as data:
    file = Path(data, "items.json")
    save(file, items(0))
    with Server(sys.argv[1], data) as server:
        report_idle(server)
        report_delay(server, file)
        report_soak(server, file)
