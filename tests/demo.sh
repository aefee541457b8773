#!/bin/sh
# Plays the lesson with curl, on a copy of the sample and a free port. Usage: demo.sh COMMAND…
set -eu

folder=$(mktemp -d)
"$@" --write-sample "$folder/data" >/dev/null
: >"$folder/log"
env -u MCP_AULA_TOKEN "$@" --port 0 "$folder/data" "$folder/data/extensions" 2>>"$folder/log" &
server=$!
trap 'kill $server; rm -r "$folder"' EXIT
trap 'exit 1' INT TERM

until url=$(grep -o 'http://localhost:[0-9]*/mcp' "$folder/log"); do
    kill -0 $server || { cat "$folder/log"; exit 1; }
    sleep 0.1
done

send() {
    printf '\n# %s\n> %s\n' "$1" "$2"
    reply=$(printf '%s' "$2" | curl -sS "$url" -H 'Content-Type: application/json' -d @-)
    printf '< %s\n' "$reply"
    case $reply in *'"result":'*) ;; *) exit 1 ;; esac
}

printf '# Health\n< %s\n' "$(curl -sS "${url%mcp}health")"
send Initialize '{"jsonrpc":"2.0","id":"init-001","method":"initialize","params":{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"WorkshopClient","version":"1.0.0"}}}'
send List '{"jsonrpc":"2.0","id":"list-001","method":"resources/list","params":{}}'
send Customers '{"jsonrpc":"2.0","id":"read-001","method":"resources/read","params":{"uri":"mcp://customers"}}'
send Products '{"jsonrpc":"2.0","id":"read-002","method":"resources/read","params":{"uri":"mcp://products"}}'
send Orders '{"jsonrpc":"2.0","id":"read-003","method":"resources/read","params":{"uri":"mcp://orders"}}'
send 'Filter, with metadata' '{"jsonrpc":"2.0","id":"read-004","method":"resources/read","params":{"uri":"mcp://customers","country":"España"}}'
printf "\n# The server's log\n"
cat "$folder/log"
