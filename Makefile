PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test test-oldest lint

run: $(VENV)/.installed
	$(BIN)/streamlit run app.py

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile

# The same tests, with every dependency at its declared minimum.
test-oldest:
	$(PYTHON) -m venv $(VENV)-oldest
	sed -nE 's/^    "([a-z0-9-]+)(\[.*\])?>=(.*)",$$/\1==\3/p' pyproject.toml > $(VENV)-oldest/minimums.txt
	$(VENV)-oldest/bin/python -m pip install -c $(VENV)-oldest/minimums.txt -e ".[dev]"
	$(VENV)-oldest/bin/python -m pytest -n 2 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@ $(VENV)/.installed
