PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

# Two test files at a time. Many tests start threads and processes of their own.
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadfile
# The rule cases, the dice cases and the golden counts.
SHIPPED_TESTS := tests/engine/test_cases.py tests/formulas/test_dice.py tests/engine/test_seeds.py

.PHONY: report quick test test-shipped lint bench scale cluster play ladder calibration d20

report: .venv/has-sim
	$(BIN)/sim report

quick: .venv/has-dev
	$(PYTEST) -m 'not slow'

test: test-shipped
	$(PYTEST)

# The other tests check every index, and that build calls compiled functions in another way than the one that users run.
test-shipped: .venv/has-dev
	NUMBA_BOUNDSCHECK=0 $(PYTEST) $(SHIPPED_TESTS)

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

play: .venv/has-sim
	$(BIN)/python scripts/learn_starter.py

ladder: .venv/has-sim
	$(BIN)/python benchmarks/ladder.py

calibration: .venv/has-dev
	$(BIN)/python benchmarks/calibration.py
	$(BIN)/python benchmarks/policies.py

d20: .venv/has-sim
	$(BIN)/python benchmarks/d20.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed, and this is %d.%d. Name another: make PYTHON=python3.14" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

.venv/has-sim: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[$*]'
	@touch $@
