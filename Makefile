PYTHON ?= python3
BIN := .venv/bin
DATA ?= data

.PHONY: demo test test-bounds lint benchmark

demo: .venv/base.installed
	$(BIN)/termvec demo

test: .venv/test.installed
	$(BIN)/pytest -q -n auto

# Kernels check no array bounds, so the tests also run on a build that does.
test-bounds: .venv/test.installed
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n auto

lint: .venv/test.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/benchmark.installed
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(DATA) $(AREAS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".$(if $(filter base,$*),,[$*])"
	touch $@
