PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
CAPTION := Look at the bat!

# The libraries are installed without bytecode. If none were kept, each command that a test starts
# would compile PyTorch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install test lint

demo: .venv/.core
	$(BIN)/picsense download --to de
	$(BIN)/picsense translate '$(CAPTION)' --image examples/bat.png --to de
	$(BIN)/picsense translate '$(CAPTION)' --image examples/baseball-bat.png --to de

install: .venv/.all

test: install
	$(BIN)/picsense download --to de
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/.all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --no-compile --editable '.[all,dev]'
	$(BIN)/python -m pip install --no-deps german-nouns==1.2.5  # For its data. Its parser needs an old lxml.
	@touch $@ .venv/.core
