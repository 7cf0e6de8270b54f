import subprocess

import pytest

from tests import samples
from tests.chromium import chromium, find_chromium, sign_in
from tests.installation import PASSWORD, Installation


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("migrated")) as made:
        subprocess.run(made.command("migrate"), env=made.environment, check=True)
        yield made


@pytest.fixture
def installation(tmp_path, migrated):
    with Installation(tmp_path / "installation", copy_of=migrated) as made:
        yield made


@pytest.fixture
def browser():
    if not find_chromium():
        pytest.skip("install Chromium, or set TERMLOOM_CHROMIUM to a browser's path")
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, installation):
    """Adds a user and returns their signed-in page. A script or policy error fails the test."""
    errors = []
    with installation.serving() as url:

        def page_of(name, role):
            installation.add_user(name, role)
            page = sign_in(browser, url, name, PASSWORD)
            page.on("pageerror", errors.append)
            page.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
            return page

        yield page_of
    assert not errors


@pytest.fixture
def sample_files(write):
    return write("corpus.jsonl", samples.corpus()), write("names.tsv", samples.vocabulary())
