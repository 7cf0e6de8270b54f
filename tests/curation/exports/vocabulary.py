"""A small graph whose ids come from imported vocabularies, as mappings need."""

import json

import polars as pl

from kg import jobs
from kg.importing import create_import
from mlpipeline.stages import tables
from tests.graphs import publish_tables

# Vocabulary, id and names. MeSH writes its ids without a prefix.
LISTED = [
    ("MeSH", "D1", ["gout", "gouty arthritis"]),
    ("MeSH", "D2", ["goitre", "struma"]),
    ("MeSH", "D3", ["arthritis"]),
    ("phenotypes", "HP:1", ["podagra"]),
    ("phenotypes", "HP:2", ["cold"]),
    ("phenotypes", "NCIT:C3", ["cold"]),
]
BARE = ["acute gout", '=1+1 "x" | \\ 痛风', "#1 of the"]


def import_vocabularies(write):
    for name in ("MeSH", "phenotypes"):
        rows = [f"{code}\t{text}\n" for own, code, texts in LISTED for text in texts if own == name]
        path = write(f"{name}.tsv", "id\tterm\n" + "".join(rows))
        jobs.execute(create_import("vocabulary", name, [path], default_type="Disease or Syndrome"))


def publish_listed():
    votes, terms, groups = json.dumps({"Disease or Syndrome": 1}), [], []
    for name, code, texts in [*LISTED, *(("", "", [text]) for text in BARE)]:
        groups += [len(terms)] * len(texts)
        for text in texts:
            sense, codes = code if text == "cold" else "", [[name, code]] if code else []
            terms.append((text, sense, codes, 1, None, "vocabulary", votes, text == texts[0], "{}"))
    publish_tables(
        tables.table(tables.TERMS, terms),
        pl.DataFrame({"group": groups}),
        tables.table(tables.DOUBTS, []),
    )
