PYTHON ?= python$(shell cat .python-version)
# Label Studio needs Python 3.10 to 3.13.
STUDIO_PYTHON ?= /usr/bin/python3
BIN := .venv/bin
PORT ?= 8000
WORKERS ?= 2
INSTALL := install --quiet --disable-pip-version-check
TOOLS := .venv/.test,lint
STUDIO := .venv/label-studio

# The tests start many processes, and each would compile all that it imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo tools test label-studio test-label-studio lint benchmarks messages constraints

demo: .venv/.demo
	$(BIN)/termloom demo --port $(PORT)

tools: $(TOOLS)

test: $(TOOLS)
	OMP_NUM_THREADS=1 $(BIN)/pytest -n $(WORKERS) $(ARGS)

# A real Label Studio for the round-trip test. Its requirements clash with Termloom's.
label-studio: $(STUDIO)/.installed

test-label-studio: $(TOOLS) label-studio
	$(BIN)/pytest tests/curation/label_studio $(ARGS)

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && export TERMLOOM_HOME="$$home" && \
		$(BIN)/mypy && $(BIN)/lint-imports && $(BIN)/termloom makemigrations --check --dry-run

benchmarks: $(TOOLS) .venv/.benchmarks label-studio
	$(BIN)/python -m benchmarks $(ARGS)

# Collects the marked strings and compiles their translations. Nothing else needs GNU gettext.
messages: $(TOOLS)
	home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && for domain in django djangojs; do \
		TERMLOOM_HOME="$$home" $(BIN)/termloom makemessages --all --domain $$domain --no-wrap \
			--no-obsolete --add-location file -i tests -i benchmarks -i build || exit; done
	for po in termloom/locale/*/LC_MESSAGES/*.po; do msgfmt --check-format -o $${po%.po}.mo $$po || exit; done

# Pins whatever .venv holds. Upgrade there first, then run the tests.
constraints: $(TOOLS) .venv/.benchmarks
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# One stamp for each list of extras, so that it is installed again when the requirements change.
.venv/.%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip $(INSTALL) $(PIP_FLAGS) -c constraints.txt -e '.[$*]'
	touch $@

# It imports a small part of what it installs, and its few source packages share one setuptools.
$(STUDIO)/.installed: | $(BIN)/pip
	$(STUDIO_PYTHON) -m venv $(STUDIO)
	$(STUDIO)/bin/pip $(INSTALL) --no-compile --upgrade setuptools wheel
	$(STUDIO)/bin/pip $(INSTALL) --no-compile --no-build-isolation 'label-studio==1.23.*'
	touch $@
