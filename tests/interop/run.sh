#!/usr/bin/env bash
# Installs the outside world at pinned versions, checks the scripts, and runs *.test.js here.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/tools.sh
# A student's Python holds back what it prints, and so must the tests'.
unset PYTHONUNBUFFERED

need_debian chromium nginx curl git
need_node_and_python
need_python_packages tests/interop/requirements.txt
PATH=$PWD/tests/interop/node_modules/.bin:$PATH
npm ci --prefix tests/interop --ignore-scripts --no-audit --no-fund --loglevel error

examples=${CARGO_TARGET_DIR:-target}/debug/examples
for name in clumsy conformance errand ledger office; do ln -f "$examples/test_servers" "$examples/$name"; done

biome ci --error-on-warnings
tsc --project tests/interop/tsconfig.json
ruff check
ruff format --check
node --test --test-concurrency=2 --test-timeout=900000 tests/interop/*.test.js
