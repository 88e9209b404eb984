PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: report test lint bench scale cluster ladder calibration

report: .venv/has-sim
	$(BIN)/sim report

test: .venv/has-dev
	$(BIN)/python -m pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python benchmarks/run.py

scale: .venv/has-sim
	$(BIN)/python benchmarks/scale.py

cluster: .venv/has-dev
	$(BIN)/python benchmarks/cluster.py

ladder: .venv/has-sim
	$(BIN)/python benchmarks/ladder.py

calibration: .venv/has-dev
	$(BIN)/python benchmarks/calibration.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed, and this is %d.%d. Name another: make PYTHON=python3.14" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

.venv/has-sim: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@
