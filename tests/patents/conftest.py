import pytest

from tests.patents import samples


@pytest.fixture
def analysis(db, write):
    samples.import_patents(write("patents.jsonl", samples.jsonl()))
    samples.publish()
    return samples.analysed()
