#!/bin/sh
# Runs the tests with accepted sockets that inherit no timeouts, and with no fsync. Those are two traits of macOS, and no Mac.
set -eu
cd "$(dirname "$0")/../.."
cargo test --no-run
library=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/macos_sockets.so
cc -shared -fPIC -Wall -Werror -o "$library" tests/platforms/macos_sockets.c
# As a student would type it, with no more tests at once than there are cores.
unset RUST_TEST_THREADS
LD_PRELOAD=$library timeout 300 cargo test
