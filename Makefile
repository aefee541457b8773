# A thin layer over cargo. Without make, type the cargo line of the target that you want.

PORT ?= 5001
DATA ?=
MODEL_URL ?= http://localhost:11434
MODEL ?=
# Many tests wait on purpose, so more of them than there are cores can run at once.
export RUST_TEST_THREADS ?= 8

.PHONY: help run test lint demo interop windows macos bench model

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /make \1@/p' Makefile | awk -F@ '{ printf "%-14s%s\n", $$1, $$2 }'

run: ## Serve ./data on port 5001, or set PORT=8080 and DATA="folder file.json"
	@# Also gets what the course needs later, so that it works with no network.
	-@cargo fetch --quiet --locked --target "$$(rustc --print host-tuple)" --config net.retry=0
	cargo run -- --port $(PORT) $(DATA)

test: ## Run the tests, which need only Rust
	cargo test

lint: ## Check the Rust code with rustfmt and clippy
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings

demo: ## Play the lesson with curl, on a server that it starts and stops
	cargo build
	sh tests/demo.sh "$${CARGO_TARGET_DIR:-target}/debug/mcp-aula"

interop: ## Test with official clients, the conformance suite, Chromium and nginx (Debian)
	cargo build --bins --examples
	bash tests/interop/run.sh

windows: ## Build for Windows, and run the tests under Wine (Debian)
	bash tests/platforms/windows.sh

macos: ## Run the tests on Linux, with sockets that behave as macOS's do
	sh tests/platforms/macos.sh

bench: ## Measure the figures in docs/performance.md (Debian, about 20 minutes)
	cargo build --release --bins --example test_servers
	bash tests/bench/run.sh "$${CARGO_TARGET_DIR:-target}/release/mcp-aula"

model: ## Ask twenty questions of a model that you have started, at MODEL_URL (Python 3)
	cargo build
	python3 -B tests/bench/model.py "$${CARGO_TARGET_DIR:-target}/debug/mcp-aula" $(MODEL_URL) $(MODEL)
