"""Times the query tools beside SQLite and at two sizes, and measures memory. Usage: queries.py BINARY"""

import random
import sqlite3
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import Server, save

SMALL, LARGE = 20_000, 200_000
ROUNDS = 21
COUNTRIES = ["España", "México", "Argentina", "Chile", "Perú", "Colombia"]
COMPLETED = {"table": "orders", "where": [{"field": "status", "value": "completed"}]}
TOTALS = {**COMPLETED, "metrics": [{"op": "sum", "field": "totalAmount"}], "limit": 1000}
JOIN = [{"table": "customers", "on": "customerId"}]

# Each is a tool, its arguments, and the SQL that must give the same records.
QUERIES = {
    "filter, group, sum": (
        "aggregate_records",
        {**TOTALS, "groupBy": ["productId"]},
        "select productId, sum(totalAmount) from orders where status = 'completed' group by 1",
    ),
    "the same with a join": (
        "aggregate_records",
        {**TOTALS, "join": JOIN, "groupBy": ["customers.country"]},
        "select country, sum(totalAmount) from orders join customers on customerId = customers.id"
        " where status = 'completed' group by 1",
    ),
    "filter, sort, page": (
        "query_records",
        {**COMPLETED, "fields": ["id", "totalAmount"], "sort": "totalAmount", "descending": True},
        "select id, totalAmount from orders where status = 'completed' order by 2 desc, 1 limit 50",
    ),
    "search": ("query_records", {"table": "orders", "search": "ship"}, None),
    "describe one table": ("describe_data", {"table": "orders"}, None),
}


def make_tables(count):
    dice = random.Random(count)
    customers = [{"id": n, "name": f"Cliente {n}", "country": dice.choice(COUNTRIES)} for n in range(count // 10)]
    orders = [
        {
            "id": n,
            "customerId": dice.randrange(len(customers)),
            "productId": dice.randrange(100),
            "quantity": dice.randint(1, 9),
            "totalAmount": dice.randint(100, 99_999) / 100,
            "status": dice.choice(["completed", "completed", "shipped", "cancelled"]),
            "orderDate": f"2025-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}T10:30:00Z",
        }
        for n in range(count)
    ]
    return {"customers": customers, "orders": orders}


def write_folder(folder, tables):
    folder.mkdir()
    for name, records in tables.items():
        save(folder / f"{name}.json", records)
    return folder


def in_sqlite(tables):
    database = sqlite3.connect(":memory:")
    for name, records in tables.items():
        database.execute(f"create table {name} ({', '.join(records[0])})")
        marks = ", ".join("?" * len(records[0]))
        database.executemany(f"insert into {name} values ({marks})", [tuple(record.values()) for record in records])
    return lambda sql: database.execute(sql).fetchall()


def median_ms(jobs):
    """The jobs take turns, so that a slow moment falls on them all."""
    times = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append((time.perf_counter() - start) * 1000)
    return [statistics.median(taken) for taken in times]


def report_speed(small, large, select):
    print(f"{'query':24}{SMALL:>9} ms{LARGE:>9} ms{'growth':>9}{'SQLite ms':>12}{'speed-up':>10}")
    for name, (tool, arguments, sql) in QUERIES.items():
        jobs = [partial(server.call, "tools/call", {"name": tool, "arguments": arguments}) for server in (small, large)]
        if sql:
            ours = {tuple(record.values()) for record in jobs[1]()["structuredContent"]["records"]}
            assert ours == {(key, round(amount, 2)) for key, amount in select(sql)}, f"{name}: the answers differ"
            jobs.append(partial(select, sql))
        small_ms, large_ms, *sqlite_ms = median_ms(jobs)
        beside = "".join(f"{ms:12.1f}{ms / large_ms:10.1f}" for ms in sqlite_ms)
        print(f"{name:24}{small_ms:12.1f}{large_ms:12.1f}{large_ms / small_ms:9.1f}{beside}")


def report_memory(server, file, orders):
    def peak(after):
        print(f"peak memory after {after}: {server.status('VmHWM') * 1024 / size:.1f} times the file")

    size = file.stat().st_size
    print(f"the file has {size / 1e6:.1f} MB; SQLite is {sqlite3.sqlite_version}")
    peak("loading and the queries")
    server.call("resources/read", {"uri": "mcp://orders"})
    peak("a whole read")
    save(file, orders[1:])
    server.call("initialize", {"protocolVersion": "2025-11-25"})
    assert server.call("resources/read", {"uri": "mcp://orders"})["metadata"]["count"] == LARGE - 1
    peak("a reload and another whole read")


with tempfile.TemporaryDirectory() as scratch:
    tables = make_tables(LARGE)
    folders = write_folder(Path(scratch, "small"), make_tables(SMALL)), write_folder(Path(scratch, "large"), tables)
    with Server(sys.argv[1], folders[0]) as small, Server(sys.argv[1], folders[1]) as large:
        report_speed(small, large, in_sqlite(tables))
        report_memory(large, folders[1] / "orders.json", tables["orders"])
