"""Fills the installation in TERMLOOM_HOME with a generated graph and queue: PAIRS FOLDER.

Its terms are HPO's names, numbered once they run out, and its documents are HPO's definitions.
"""

import json
import random
import sys
from pathlib import Path

import django
import polars as pl

from kg.readers.vocabularies import read_vocabulary
from kg.text.keys import term_key
from mlpipeline.stages import tables
from termloom import demo

TERMS_PER_CONCEPT = 3
PAIRS_PER_TERM = 2
DOCUMENTS_PER_TERM = 2


def generate(count):
    """The terms, and `count` pairs of their positions that cross concepts."""
    names = sorted({term_key(entry.text) for entry in read_vocabulary([demo.ontology_path()])})
    size, draw = count // PAIRS_PER_TERM, random.Random(0)
    terms = [f"{names[n % len(names)]} {n // len(names) or ''}".strip() for n in range(size)]
    terms = list(dict.fromkeys(terms))
    pairs = set()
    while len(pairs) < count:
        a = draw.randrange(len(terms) - 60)
        pairs.add((a, a + draw.randrange(TERMS_PER_CONCEPT, 60)))
    return terms, sorted(pairs)


def main(count, folder):
    django.setup()
    from django.core.management import call_command

    from kg.models import Document
    from tests.graphs import publish_tables

    call_command("import_corpus", str(demo.write_files(folder)[0]), name="HPO definitions")
    documents = [(d.pk, len(d.text)) for d in Document.objects.all()]
    (terms, pairs), draw = generate(count), random.Random(1)
    votes = json.dumps({"Disease or Syndrome": 1})
    publish_tables(
        tables.table(
            tables.TERMS,
            (
                (text, "", [], DOCUMENTS_PER_TERM, None, "discovered", votes, False, "{}")
                for text in terms
            ),
        ),
        pl.DataFrame({"group": [n - n % TERMS_PER_CONCEPT for n in range(len(terms))]}),
        tables.table(tables.DOUBTS, ((a, b, "near", "", 0.75, draw.random()) for a, b in pairs)),
        occurrences=(
            (term, document, [[0, 5, 0, length]])
            for term in range(len(terms))
            for document, length in draw.sample(documents, DOCUMENTS_PER_TERM)
        ),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
