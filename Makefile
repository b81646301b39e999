PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
BENCH := $(CURDIR)/build/bench

.PHONY: demo test lint generated bench

demo: .venv/.casp
	@PATH="$(BIN):$$PATH" sh docs/demo.sh

test: .venv/.dev .venv/.node
	"$(BIN)/python" -m pytest -q -n auto $(ARGS)

lint: .venv/.dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

generated: .venv/.dev
	"$(BIN)/python" -m casp_core.language.tables
	"$(BIN)/python" docs/generate.py

# Timed from a wheel in an environment of its own, because the development tools slow imports down.
bench:
	$(PYTHON) -m venv "$(BENCH)"
	rm -rf build/lib
	"$(BENCH)/bin/pip" install -q ".[mcp]"
	"$(BENCH)/bin/python" tests/benchmark/run.py $(ARGS)

.venv/.casp: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install -q -e .
	touch $@

# The real tools that the tests drive.
.venv/.node: .venv/.casp
	npm install --silent --no-audit --no-fund --prefix .venv/node husky@9
	touch $@

.venv/.dev: .venv/.casp
	"$(BIN)/pip" install -q -e ".[dev]"
	touch $@
