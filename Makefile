PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test gpu lint install

demo: install
	$(BIN)/circkg demo

# One thread each, since two processes' OpenMP threads slow each other down badly.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup

gpu: install
	$(BIN)/python -c 'import sys, torch; sys.exit(0 if torch.cuda.is_available() else "PyTorch finds no CUDA device")'
	$(BIN)/pytest tests/models/test_contract.py -k cuda
	$(BIN)/python benchmarks/devices.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	.ci/typecheck

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("circkg needs Python 3.11 or later: make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev]'
	touch $@
