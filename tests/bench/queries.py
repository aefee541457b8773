"""Times the query tools beside DuckDB and SQLite and at two sizes, and measures memory. Usage: queries.py BINARY"""

import json
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from harness import Server, save

SMALL, LARGE = 20_000, 200_000
ROUNDS = 41
COUNTRIES = ["España", "México", "Argentina", "Chile", "Perú", "Colombia"]
STATUSES = ["completed", "completed", "shipped", "cancelled"]
TOTALS = {"metrics": [{"op": "sum", "field": "totalAmount"}], "limit": 1000}
JOIN = [{"table": "customers", "on": "customerId"}]
TEXT_JOIN = [{"table": "customers", "on": "customer", "to": "name"}]

# Each is a tool, its arguments but for the filter, and the SQL that must give the same records.
QUERIES = {
    "filter, group, sum": (
        "aggregate_records",
        {**TOTALS, "groupBy": ["productId"]},
        "select productId, sum(totalAmount) from orders where {} group by 1",
    ),
    "the same with a join": (
        "aggregate_records",
        {**TOTALS, "join": JOIN, "groupBy": ["customers.country"]},
        "select country, sum(totalAmount) from orders join customers on customerId = customers.id where {} group by 1",
    ),
    "with a join on texts": (
        "aggregate_records",
        {**TOTALS, "join": TEXT_JOIN, "groupBy": ["customers.country"]},
        "select country, sum(totalAmount) from orders join customers on customer = name where {} group by 1",
    ),
    "filter, sort, page": (
        "query_records",
        {"fields": ["id", "totalAmount"], "sort": "totalAmount", "descending": True},
        "select id, totalAmount from orders where {} order by 2 desc, 1 limit 50",
    ),
    "filter, search": ("query_records", {"search": "t10"}, None),
}


def narrow_filter(number):
    """A different one for each round, so that no answer can be remembered. It keeps half the rows or fewer."""
    status, least = STATUSES[number % len(STATUSES)], f"{number * 3}.{number:02}"
    conditions = [{"field": "status", "value": status}, {"field": "totalAmount", "op": "gt", "value": least}]
    return conditions, f"status = '{status}' and totalAmount > {least}"


def wide_filter(number):
    """This one keeps 96% of the rows or more."""
    least = f"{number}.{number:02}"
    return [{"field": "totalAmount", "op": "gt", "value": least}], f"totalAmount > {least}"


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
            "status": dice.choice(STATUSES),
            "orderDate": f"2025-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}T10:30:00Z",
        }
        for n in range(count)
    ]
    for order in orders:
        order["customer"] = customers[order["customerId"]]["name"]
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


def in_duckdb(folder):
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    for name in ("customers", "orders"):
        database.execute(f"create table {name} as select * from read_json(?)", [str(folder / f"{name}.json")])
    return lambda sql: database.execute(sql).fetchall()


def timed(job, *arguments):
    start = time.perf_counter()
    result = job(*arguments)
    return result, (time.perf_counter() - start) * 1000


def ask(server, tool, arguments):
    """The time of one call on an open connection, with the client's own work on its JSON."""
    with server.connect() as connection:
        server.call("ping", {}, connection)
        result, ms = timed(server.call, "tools/call", {"name": tool, "arguments": arguments}, connection)
    return result["structuredContent"], ms


def report_speed(small, large, engines, new_filter):
    beside = "".join(f"{name + ' ms':>12}{'ratio':>7}" for name in engines)
    print(f"{new_filter.__name__:24}{SMALL:>9} ms{LARGE:>9} ms{'growth':>9}{beside}")
    for name, (tool, arguments, sql) in QUERIES.items():
        rounds = []
        # The sides take turns, so that a slow moment falls on them all.
        for number in range(ROUNDS):
            conditions, clause = new_filter(number)
            question = {"table": "orders", "where": conditions, **arguments}
            (_, small_ms), (answer, large_ms) = ask(small, tool, question), ask(large, tool, question)
            rounds.append([small_ms, large_ms])
            for select in engines.values() if sql else ():
                rows, ms = timed(select, sql.format(clause))
                ours = {tuple(record.values()) for record in answer["records"]}
                assert ours == {(key, round(amount, 2)) for key, amount in rows}, f"{json.dumps(question)} differs"
                rounds[-1].append(ms)
        small_ms, large_ms, *others = map(statistics.median, zip(*rounds, strict=True))
        beside = "".join(f"{ms:12.2f}{ms / large_ms:7.1f}" for ms in others)
        print(f"{name:24}{small_ms:12.2f}{large_ms:12.2f}{large_ms / small_ms:9.1f}{beside}")


def report_memory(server, file, orders):
    def peak(after):
        print(f"peak memory after {after}: {server.status('VmHWM') * 1024 / size:.1f} times the file")

    size = file.stat().st_size
    print(f"the file has {size / 1e6:.1f} MB; DuckDB is {duckdb.__version__}, SQLite {sqlite3.sqlite_version}")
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
        engines = {"DuckDB": in_duckdb(folders[1]), "SQLite": in_sqlite(tables)}
        for new_filter in (narrow_filter, wide_filter):
            report_speed(small, large, engines, new_filter)
        report_memory(large, folders[1] / "orders.json", tables["orders"])
