#!/usr/bin/env bash
# Builds for Windows, and runs the tests and the lesson under Wine. Arguments go to `cargo test`,
# and --no-run only builds.
set -euo pipefail
cd "$(dirname "$0")/../.."
. tests/tools.sh

need_debian curl wine:"wine wine64" x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
need_conda rust-windows rust=1.89.0 rust-src=1.89.0

# conda-forge has no standard library for this target, so cargo builds one. It needs two more files.
target=x86_64-pc-windows-gnu
export RUSTC_BOOTSTRAP=1
libraries=$(rustc --print sysroot)/lib/rustlib
mkdir -p "$libraries/$target/lib"
for name in rsbegin rsend; do
    rustc --target $target --emit obj -o "$libraries/$target/lib/$name.o" \
        "$libraries/src/rust/library/rtstartup/$name.rs"
done

export WINEPREFIX=$tools/wine WINEDEBUG=-all LC_ALL=C.UTF-8
mkdir -p "$WINEPREFIX"
wineserver --persistent 2>/dev/null || true
trap 'wineserver --kill' EXIT
# With addresses at random, a Wine program now and then finds one that it needs taken, and does not start.
wine="setarch --addr-no-randomize wine"
$wine wineboot --init
x86_64-w64-mingw32-gcc -shared -Wall -Werror -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
    tests/platforms/process_prng.c -ladvapi32

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/wine CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=$wine
# The standard library is optimised, as a released one is. Optimising our own code too would take minutes.
export CARGO_PROFILE_DEV_OPT_LEVEL=1
flags="--locked -Zbuild-std --target $target --config profile.dev.package.mcp-aula.opt-level=0"
cargo build $flags --bins --examples
# Each request is slow under Wine, and the generated cases find the same on any system.
CASES_PERCENT=25 RUST_TEST_THREADS=4 cargo test $flags --tests "$@"
[ "${1:-}" != --no-run ] || exit 0
sh tests/demo.sh $wine "$CARGO_TARGET_DIR/$target/debug/mcp-aula.exe" >/dev/null
echo "The tests and the lesson pass under Wine."
