#!/usr/bin/env bash
# Prints every figure in docs/performance.md. Usage: run.sh BINARY
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/tools.sh
need_debian wrk
need_node_and_python
need_python_packages tests/bench/requirements.txt
need_python_packages tests/interop/requirements.txt
export PYTHONDONTWRITEBYTECODE=1

examples=$(dirname "$1")/examples
for name in ledger office; do ln -f "$examples/test_servers" "$examples/$name"; done

python3 tests/bench/reads.py --rounds 7 "mcp-aula=$1 --port {port} {data}"
python3 tests/bench/queries.py "$1"
python3 tests/bench/relay.py "$1"
python3 tests/bench/marking.py "$1"
python3 tests/bench/large_replies.py "$1"
python3 tests/bench/cost.py "$1"
python3 tests/bench/saves.py "$examples/ledger"
python3 tests/bench/faults.py -- "$1" --port '{port}' '{data}'
python3 tests/bench/faults.py --only class_holds_streams_and_questions --descriptors 1024 \
    -- "$examples/office" --port '{port}' '{data}'
python3 tests/bench/soak.py "$1"
