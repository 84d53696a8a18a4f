# Every target sets up what it needs, inside this folder: Python in .venv/, and R in .tools/.

PYTHON ?= python3
RSCRIPT ?= Rscript
BIN := $(CURDIR)/.venv/bin
# torch is large, so the sentence model's tests have an environment of their own.
TORCH_ENV := .tools/torch
TORCH ?= torch==2.13.0

# .ci/run sets this, to time each target.
STAGE :=

.PHONY: demo test test-python test-r test-oldest-r test-wheel test-libreoffice test-sentence-model \
	testthat lint reference r-help clean

demo: .venv/has-package
	"$(BIN)/python" examples/tickets.py

test: .venv/has-test
	sh .ci/test

test-python: .venv/has-test
	sh .ci/test --python

# Also tries the lowest versions of the Python packages.
test-wheel: .venv/has-test
	$(STAGE) sh .ci/test-wheel

# Needs LibreOffice Calc's soffice on the PATH.
test-libreoffice: .venv/has-test
	$(STAGE) sh .ci/test-marked "$(BIN)/python" libreoffice

# Installs torch, and downloads a small sentence model.
test-sentence-model: $(TORCH_ENV)/has-test
	$(STAGE) sh .ci/test-marked "$(CURDIR)/$(TORCH_ENV)/bin/python" sentence_model

test-r: .venv/has-package
	$(STAGE) sh .ci/test-r "$$(sh .ci/find-r)"

# The R package's tests alone, on any R: make testthat RSCRIPT=/path/to/Rscript
# ONLY='audit|text' runs the test files whose names match.
testthat: .venv/has-package
	sh .ci/testthat "$(RSCRIPT)" "$(ONLY)"

# On Debian 12's R, the tests that depend on the version of R, reticulate or e1071.
test-oldest-r: .venv/has-package
	$(STAGE) sh .ci/testthat /usr/bin/Rscript \
		'^(drop-in|e1071|install|labeling|new-data|privacy|python|release|tables|text)$$'

lint: .venv/has-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

# Rewrites docs/reference.md from the docstrings.
reference: .venv/has-package
	"$(BIN)/python" docs/make_reference.py

# Rewrites r-bridge/man/ and NAMESPACE from the comments in r-bridge/R/. Needs roxygen2.
r-help:
	"$(RSCRIPT)" -e 'roxygen2::roxygenise("r-bridge", load_code = "source")'

clean:
	rm -rf .venv .tools build dist *.egg-info

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/has-package: pyproject.toml | .venv/bin/python
	"$(BIN)/python" -m pip install --quiet --editable .
	touch $@

.venv/has-test .venv/has-lint: .venv/has-%: pyproject.toml | .venv/bin/python
	"$(BIN)/python" -m pip install --quiet --editable ".[$*]"
	touch $@ .venv/has-package

$(TORCH_ENV)/has-test: pyproject.toml
	$(PYTHON) -m venv $(TORCH_ENV)
	$(TORCH_ENV)/bin/python -m pip install --quiet --no-compile "$(TORCH)" --editable ".[test,text]"
	touch $@
