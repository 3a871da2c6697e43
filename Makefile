# Each target installs what it needs, given Python 3.11 or later.
PYTHON ?= $(shell for each in python3 python3.11 python3.12 python3.13 python3.14 python; do \
	$$each -c 'import tomllib' 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
STUBS_VERSION := 1.29.0.post1
# The tests start hundreds of Pythons, and each would compile the project afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-wheel test-pico fuzz lint bench

demo: .venv/.installed
	$(BIN)/ucbot demo

# Four workers suit two cores, as many tests wait on a port.
# The report's browser test is skipped unless `chromium` is on the PATH.
test: lint
	$(BIN)/pytest -n 4 --dist worksteal

# Builds a wheel, installs it afresh outside the checkout, and uses it from an empty folder.
test-wheel: .venv/.installed-dev
	$(BIN)/pytest tests/wheel/test_wheel.py

# The firmware on a real Pico image, in an emulator: make test-pico UF2=RPI_PICO.uf2
test-pico: .venv/.installed-dev
	@test -f "$(UF2)" || { echo "Give UF2=path, a RPI_PICO image from micropython.org."; exit 1; }
	UF2="$(UF2)" $(BIN)/pytest -n 2 -rP tests/pico

# The property tests, with new seeds and 200 times as many examples.
fuzz: .venv/.installed-dev
	UCBOT_FUZZ=1 $(BIN)/pytest -n 2 -m hypothesis --timeout 0

lint: .venv/.installed-dev .tools/stubs/.installed-$(STUBS_VERSION)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --config-file mypy-firmware.ini

# All of them, or some: make bench ONLY="regret index_error"
bench: .venv/.installed-dev .tools/peers/.installed
	$(BIN)/python -m bench $(ONLY)

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Install Python 3.11 or later, or give PYTHON=path."; exit 1; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: pyproject.toml | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch .venv/.installed $@

# Other bandit and tuning libraries, kept out of .venv so that nothing else can come to depend on them.
.tools/peers/.installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[bench]'
	@touch $@

# MicroPython's stubs replace the standard library's, so they must stay out of .venv.
.tools/stubs/.installed-$(STUBS_VERSION): | .venv/.installed-dev
	$(PIP) --upgrade --target $(@D) micropython-rp2-rpi-pico-stubs==$(STUBS_VERSION)
	@touch $@
