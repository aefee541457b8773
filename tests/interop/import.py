"""Writes generated tables with Python's csv, imports each, and compares. Usage: import.py BINARY"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

PIECES = ["Ana", "ñ", "€", " ", ",", ";", "\t", '"', "\n", "'", "\\", "5", "😀"]


def text(rng):
    return "x" + "".join(rng.choices(PIECES, k=rng.randrange(6)))


def column(rng, has_comma):
    """Gives a function that makes a true value, with the way in which a spreadsheet writes it."""
    is_grouped = rng.random() < 0.5

    def money():
        value = Decimal(rng.randrange(-(10**9), 10**9)).scaleb(-2)
        written = f"{value:,f}" if is_grouped else f"{value:f}"
        return value, written.translate(str.maketrans(".,", ",.")) if has_comma else written

    def boolean():
        value = rng.random() < 0.5
        return value, (["FALSO", "VERDADERO"] if has_comma else ["FALSE", "TRUE"])[value]

    def whole():
        value = rng.randrange(-(2**63), 2**63) >> rng.randrange(64)
        return value, str(value)

    return rng.choice([money, boolean, whole, lambda: (text(rng),) * 2, lambda: (f"0{rng.randrange(9999)}",) * 2])


def check(binary, path, rng):
    separator = rng.choice(",;\t")
    makers = [column(rng, rng.random() < 0.5) for _ in range(rng.randrange(2, 7))]
    headings = [f"año {number}" for number in range(len(makers))]
    rows = [[make() if rng.random() < 0.9 else (None, "") for make in makers] for _ in range(rng.randrange(12))]
    with path.open("w", encoding=rng.choice(["utf-8", "utf-8-sig"]), newline="") as file:
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\r\n", "\n"]))
        writer.writerows([headings, *([written for _, written in row] for row in rows)])
    subprocess.run([binary, "--import", path], check=True, stdout=subprocess.DEVNULL)
    found = json.loads(path.with_suffix(".json").read_text("utf-8"), parse_float=Decimal)
    kept = [row for row in rows if any(written for _, written in row)]
    expected = [{name: value for name, (value, _) in zip(headings, row, strict=True)} for row in kept]
    assert repr(found) == repr(expected), (path.read_text("utf-8"), found, expected)


with tempfile.TemporaryDirectory() as folder:
    for seed in range(500):
        check(sys.argv[1], Path(folder) / f"{seed}.csv", random.Random(seed))
print("500 tables agree")
