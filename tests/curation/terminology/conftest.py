import pytest

from tests.curation.terminology.clinic import publish


@pytest.fixture
def graph(db):
    publish()
