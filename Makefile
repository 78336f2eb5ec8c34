PYTHON ?= python$(shell cat .python-version)
PROFILE ?= demo
BIN = .venv/bin

.PHONY: reproduce light test test-browser test-sweep lab figures notebooks benchmark

reproduce: .venv/installed  ## [PROFILE=demo|cpu|gpu|paper] [DATA=folder] [ARGS="-p NAME VALUE"]
	$(BIN)/skinrepro reproduce --profile "$(PROFILE)" --data "$(DATA)" $(ARGS)

light:  ## the kit without torch, in .venv-light/
	$(PYTHON) -m venv .venv-light
	.venv-light/bin/python -m pip install --requirement requirements-light.txt
	.venv-light/bin/python -m pip install --no-deps --editable .

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest

test-browser: .venv/installed  ## drives the demos and the pages in a browser; needs chromium on the PATH
	$(BIN)/pip install --quiet playwright
	$(BIN)/pytest -m browser

test-sweep: .venv/installed  ## every control of the demos, on every phantom that they offer
	$(BIN)/pytest -m sweep

lab: .venv/installed  ## from the top folder, so that docs/, data/ and runs/ are in reach
	$(BIN)/jupyter lab --LabApp.default_url=/lab/tree/notebooks/00_overview.ipynb $(ARGS)

figures: .venv/installed  ## rebuilds figures/ from its CSV files, and draws the README's picture
	$(BIN)/skinrepro figures --cover

notebooks: .venv/installed  ## renews the outputs stored in the notebooks
	TQDM_DISABLE=1 $(BIN)/jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False \
		--ExecutePreprocessor.store_widget_state=False notebooks/*.ipynb

benchmark: .venv/installed
	$(BIN)/pip install --quiet cython wheel setuptools segmentation-models-pytorch medpy
	$(BIN)/pip install --quiet --no-build-isolation fast-slic
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable ".[test]"
	touch $@
