PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

DATA ?= ../shared/data

.PHONY: setup run viz bench test lint airsim test-airsim

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes."
	$(BIN)/pip install --quiet -c constraints.txt -e ".[atari,cluster,dev,record,viz]"
	touch $@

run: setup
	$(BIN)/kedro run --pipelines=decoding $(ARGS)

viz: setup
	$(BIN)/kedro viz run --host 127.0.0.1 $(ARGS)

bench: setup
	$(BIN)/python -m benchmarks $(DATA)

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

airsim: .venv/airsim-installed

# The official client cannot be installed the usual way: its RPC library pins an ancient tornado.
.venv/airsim-installed: .venv/installed
	$(BIN)/pip install --quiet -c constraints.txt rpc-msgpack setuptools wheel cosysairsim
	$(BIN)/pip install --quiet -c constraints.txt --no-deps --no-build-isolation airsim
	touch $@

test-airsim: airsim
	$(BIN)/pytest -n 2 -m airsim $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
