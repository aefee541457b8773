# Sourced by the scripts that need more than Rust. Installs each tool only when it is missing.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/mcp-aula

# Debian packages, each named as the command that it brings, or as COMMAND:PACKAGES.
need_debian() {
    PATH=$PATH:/usr/sbin
    missing=
    for package in "$@"; do
        command -v "${package%%:*}" >/dev/null || missing="$missing ${package#*:}"
    done
    if [ -n "$missing" ]; then
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
    fi
}

# need_conda NAME PACKAGE... puts packages from conda-forge in a folder of their own, on the PATH.
need_conda() {
    prefix=$tools/$1
    shift
    if [ "$(cat "$prefix/.wanted" 2>/dev/null)" != "$*" ]; then
        command -v micromamba >/dev/null || { echo "Install micromamba, which fetches: $*" >&2; exit 1; }
        rm -rf "$prefix"
        # Two steps may install at once, and they share micromamba's cache.
        mkdir -p "$tools"
        flock "$tools" micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
        echo "$*" >"$prefix/.wanted"
    fi
    PATH=$prefix/bin:$PATH
}

need_node_and_python() {
    need_conda clients nodejs=26.10.0 powershell=7.6.6 python=3.12
}

# need_python_packages REQUIREMENTS
need_python_packages() {
    [ -d "$tools/python" ] || python3 -m venv "$tools/python"
    PATH=$tools/python/bin:$PATH
    pip install --quiet --disable-pip-version-check -r "$1"
}
