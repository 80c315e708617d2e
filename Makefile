# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
OLDEST_AIRFLOW := 3.1.8
NEWEST_PYTHON ?= python3.14
DAG_FACTORY := 1.1.0

BIN := .venv/bin
INSTALL := -m pip install -qq --disable-pip-version-check
PINS := pyproject.toml constraints.txt

.DEFAULT_GOAL := help
.PHONY: help demo test scenarios lint test-slow test-joins test-cluster test-versions bench

help:  ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-15s %s\n", $$1, $$2}' Makefile

demo: .venv/.test  ## Run http_branch against the demo API and print the path taken
	@$(BIN)/python -m include.demo_api --port 0 -- $(BIN)/branchline run http_branch --conn 'api={url}'

test: .venv/.dev  ## Run the tests
	$(BIN)/pytest

scenarios: .venv/.test  ## Run the examples' scenarios, and require every branch to be taken
	$(BIN)/branchline test --min-coverage 100

lint: .venv/.dev  ## Check style, types, the layers and the example configs
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/branchline check

test-slow: .venv/.dev  ## Run the tests that start servers or build packages
	$(BIN)/pytest -m 'slow and not cluster'

test-joins: .venv/.dev  ## Compare 1,000 runs of random graphs with the join rule
	BRANCHLINE_JOIN_RUNS=1000 $(BIN)/pytest tests/joins/test_random_graphs.py \
		tests/joins/test_any_order.py

test-cluster: .venv/.dev .venv/.cluster  ## Test on a real Airflow; needs PostgreSQL and Redis installed
	$(BIN)/pytest -m cluster tests/cluster

test-versions: .venv-oldest/.ready .venv-newest/.ready  ## Test on the oldest Airflow and the newest Python
	.venv-oldest/bin/pytest
	.venv-newest/bin/pytest

bench: .venv/.dev .venv-peers/.ready  ## Measure Branchline beside its peers
	$(BIN)/python -m compileall -q include  # as pip has done for the peers
	DO_NOT_TRACK=1 $(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra of pyproject.toml.
.venv/.%: $(PINS) | $(BIN)/python
	@echo "Installing Airflow and Branchline's '$*' extra into .venv"
	@$(BIN)/python $(INSTALL) --constraint constraints.txt --editable '.[$*]'
	@touch $@

.venv-oldest/.ready: pyproject.toml constraints-oldest.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) --constraint constraints-oldest.txt --editable '.[dev]'
	@touch $@

.venv-newest/.ready: $(PINS)
	$(NEWEST_PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@

.venv-peers/.ready: constraints.txt requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(INSTALL) --constraint constraints.txt --requirement requirements.txt \
		dag-factory==$(DAG_FACTORY)
	@touch $@
