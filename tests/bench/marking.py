#!/usr/bin/env python3
"""Times --class on thirty Python servers, beside the official client making the same calls, and on ten
projects from --new, beside one.

Usage: marking.py BINARY
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

STUDENTS, CHECKS = 30, 10
SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("marks", log_level="WARNING")


@server.tool()
def average(marks: list[float]) -> float:
    "The average of some marks"
    return sum(marks) / len(marks)


server.run()
"""


async def by_hand(folders):
    for folder in folders:
        async with Client(StdioServerParameters(command=sys.executable, args=["server.py"], cwd=folder)) as client:
            for n in range(CHECKS):
                result = await client.call_tool("average", {"marks": [n, n + 1]})
                assert result.structured_content == {"result": n + 0.5}


with tempfile.TemporaryDirectory() as scratch:
    folders = [Path(scratch, "class", f"student-{n}") for n in range(STUDENTS)]
    for folder in folders:
        folder.mkdir(parents=True)
        (folder / "server.py").write_text(SERVER)
    steps = [{"tool": "average", "arguments": {"marks": [n, n + 1]}, "equals": n + 0.5} for n in range(CHECKS)]
    assignment = Path(scratch, "assignment.json")
    assignment.write_text(json.dumps({"checks": [{"name": str(n), "steps": [step]} for n, step in enumerate(steps)]}))

    started = time.monotonic()
    anyio.run(by_hand, folders)
    official = time.monotonic() - started
    command = [sys.argv[1], "--assignment", assignment, "--class", folders[0].parent, "--", sys.executable, "server.py"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    ours = time.monotonic() - started - official
    print(f"--class: {ours:.1f} s. The official client: {official:.1f} s. Ratio: {ours / official:.2f}")

with tempfile.TemporaryDirectory() as scratch:
    seconds = []
    for count in (1, 10):
        for n in range(count):
            project = Path(scratch, f"class-{count}", f"student-{n}", f"library-{n}")
            subprocess.run([sys.argv[1], "--new", project], check=True, stdout=subprocess.DEVNULL)
            with (project / "src" / "main.rs").open("a") as source:
                source.write(f"// The work of student {n}.\n")
        marks = Path(scratch, "marks.json")
        command = [sys.argv[1], "--assignment", project / "assignment.json", "--class", project.parents[1]]
        started = time.monotonic()
        subprocess.run([*command, "--report", marks], check=False, stdout=subprocess.DEVNULL)
        seconds.append(time.monotonic() - started)
        assert [student["passesProtocol"] for student in json.loads(marks.read_text())["students"]] == [True] * count
    print(f"Projects from --new: one {seconds[0]:.1f} s, ten {seconds[1]:.1f} s. Ratio: {seconds[1] / seconds[0]:.2f}")
