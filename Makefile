PYTHON ?= python3
BIN := .venv/bin
PINNED = $$($(BIN)/python -c 'from hookgate.programs import pinned_program as p; print(p("$(1)", "$(1)", "$(2)"))')
OPA = $(call PINNED,opa,1.17.0)
REGAL = $(call PINNED,regal,0.39.0)
# One more than the cores, since many tests wait for a server, a window or a download.
WORKERS ?= $(shell expr `nproc` + 1)
QUICK = tests/analysis tests/catalogue tests/gate tests/model tests/pack tests/redaction

# Without bytecode, each process that a test starts would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run quick test system-packages coverage lint docs format pins

run: .venv/.server
	$(BIN)/hookgate serve $(ARGS)

# Needs no sudo, service or display.
quick: .venv/.dev
	$(BIN)/pytest --numprocesses=auto --quiet $(QUICK) $(ARGS)

test: .venv/.dev system-packages
	$(OPA) test rego policies/strict policies/lists
	$(BIN)/pytest --numprocesses=$(WORKERS) $(ARGS)

system-packages:
	tests/install-system-packages

# Apart from `test`, since tracing every process that the tests start makes them much slower.
coverage:
	$(MAKE) test ARGS="--cov --cov-report=term $(ARGS)"

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(OPA) check --strict rego policies/strict
	$(REGAL) lint rego policies
	$(BIN)/python -m hookgate.policy.builtin --check

docs: .venv/.dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(OPA) fmt --write rego policies
	$(BIN)/python -m hookgate.policy.builtin
	$(BIN)/python -m tests.support.rules_page
	$(BIN)/python -m tests.support.settings_page
	$(BIN)/python -m tests.support.effects_reference

# Needs uv. Run it after changing a dependency in pyproject.toml.
pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate --quiet \
		--output-file constraints.txt

# The pip that comes with Python 3.11 takes twice as long to find the packages.
$(BIN)/pip:
	$(PYTHON) -m venv --upgrade-deps .venv

.venv/.server: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[server]'
	touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[desktop,dev]'
	touch $@ .venv/.server
