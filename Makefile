# Everything that is fetched or compiled lives in the cache folder. Only target/ and node_modules/ are in the checkout.
export VOUCH_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/vouch
export CARGO_BUILD_BUILD_DIR ?= $(VOUCH_CACHE)/build

DUCKDB := $(VOUCH_CACHE)/duckdb-2.0.0-r.1
TOOLS := $(VOUCH_CACHE)/tools
VOUCH := target/release/vouch
# Asked when a recipe runs, and so after the fetch.
PREBUILT = $(shell ls $(DUCKDB)/libduckdb.* 2>/dev/null)
CARGO = $(if $(PREBUILT),DUCKDB_LIB_DIR=$(DUCKDB) LD_LIBRARY_PATH=$(DUCKDB) DYLD_FALLBACK_LIBRARY_PATH=$(DUCKDB)) cargo
FLAGS = --locked $(if $(PREBUILT),--no-default-features)

.PHONY: demo build test test-rust test-mcp test-browser lint bench dist duckdb python

demo: build
	$(VOUCH) explore sample:shop

build: duckdb
	$(CARGO) build $(FLAGS) --release --package datavouch

duckdb:
	@$(if $(PREBUILT),:,scripts/fetch-duckdb $(DUCKDB))

test: test-rust test-mcp test-browser

# The interpreter for the sandbox's tests.
python: build
	VOUCH_HOME=$(VOUCH_CACHE)/home $(VOUCH) setup python

test-rust: python
	$(CARGO) test $(FLAGS) --workspace --no-run
	VOUCH_PYTHON=$(VOUCH_CACHE)/home/python/bin/python scripts/with_servers.py postgres trino -- \
		env $(CARGO) test $(FLAGS) --workspace --no-fail-fast

test-mcp: build $(TOOLS)/ready
	VOUCH_BIN=$(CURDIR)/$(VOUCH) $(TOOLS)/bin/python -B -m unittest discover --start-directory tests/mcp

test-browser: build tests/browser/node_modules
	scripts/need-chromium
	VOUCH_BIN=$(CURDIR)/$(VOUCH) npm --prefix tests/browser test

lint: duckdb $(TOOLS)/ready tests/browser/node_modules
	cargo fmt --all --check
	$(CARGO) clippy $(FLAGS) --workspace --all-targets -- --deny warnings
	$(TOOLS)/bin/ruff check --no-cache
	$(TOOLS)/bin/ruff format --no-cache --check
	$(TOOLS)/bin/mypy --cache-dir $(TOOLS)/mypy-cache
	npm --prefix tests/browser run lint
	npm --prefix tests/browser run types

# JOBS picks some of the benchmarks: make bench JOBS="explore ask"
bench: python
	VOUCH_PYTHON=$(VOUCH_CACHE)/home/python/bin/python python3 -B -m bench $(JOBS)

dist: build
	scripts/pack $(VOUCH) $(if $(PREBUILT),$(DUCKDB))

$(TOOLS)/ready: scripts/requirements.txt
	python3 -m venv $(TOOLS)
	$(TOOLS)/bin/pip install --quiet --requirement $<
	touch $@

tests/browser/node_modules: tests/browser/package-lock.json
	npm --prefix tests/browser ci --no-audit --no-fund
	touch $@
