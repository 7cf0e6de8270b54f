PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

.PHONY: demo test lint constraints

demo: .venv/.demo
	$(BIN)/termloom demo --port $(PORT)

test: .venv/.test
	$(BIN)/pytest $(ARGS)

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && export TERMLOOM_HOME="$$home" && \
		$(BIN)/mypy && $(BIN)/lint-imports && $(BIN)/termloom makemigrations --check --dry-run

# Pins whatever .venv holds. Upgrade there first, then run the tests.
constraints: .venv/.test .venv/.lint .venv/.benchmarks
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# One stamp for each extra, so that it is installed again when the requirements change.
.venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[$*]'
	touch $@
