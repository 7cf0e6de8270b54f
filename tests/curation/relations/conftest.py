import pytest

from tests import triples


@pytest.fixture(autouse=True)
def published(db, write):
    triples.add_texts(write)
    triples.publish()


@pytest.fixture
def imported(write):
    def import_rows(*rows, name="source"):
        lines = "".join("\t".join(row) + "\n" for row in rows)
        return triples.run_import("triples", name, write("triples.tsv", lines))

    return import_rows
