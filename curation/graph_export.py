"""The live graph as files. It is here because the graph's is-a relations are decisions."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from curation.relations import is_a_relations
from kg import database, jobs
from kg.errors import UserError
from kg.exporting import replacing_files_in, write_tsv
from kg.graph import store
from kg.graph.ledger import curie

FORMATS = ("tsv",)
CONCEPTS_PER_QUERY = 5000


def _rows(version: int) -> Iterator[Any]:
    [(last,)] = database.select("SELECT last_concept_id FROM kg_graph")
    for first in range(1, last + 1, CONCEPTS_PER_QUERY):
        yield from database.select(
            """SELECT s.concept_id, t.text, t.language, t.id = s.preferred_id, m.count, m.origin,
            t.sense, m.codes, s.types, s.term_count, s.mention_count FROM kg_conceptstate s
            JOIN kg_membership m ON m.version_id = s.version_id AND m.concept_id = s.concept_id
            JOIN kg_term t ON t.id = m.term_id
            WHERE s.version_id = :version AND s.concept_id BETWEEN :first AND :last
            ORDER BY s.concept_id, 4 DESC, m.count DESC, t.id""",
            version=version,
            first=first,
            last=first + CONCEPTS_PER_QUERY - 1,
        )


def _concepts(rows: Iterator[Any]) -> Iterator[tuple[Any, ...]]:
    for concept, group in groupby(rows, key=lambda row: row[0]):
        terms = list(group)
        _, name, *_, types, term_count, mention_count = terms[0]
        codes = sorted({code for row in terms for _, code in json.loads(row[7])})
        yield (
            curie(concept),
            name,
            "|".join(json.loads(types)),
            "|".join(codes),
            term_count,
            mention_count,
        )


def export_graph(reporter: jobs.Reporter, output: str) -> dict[str, Any]:
    reporter.step("Writing")
    with database.snapshot():
        version = store.live_version_id()
        if version is None:
            raise UserError("There is no graph yet. Start a run first.")
        with replacing_files_in(Path(output)) as folder:
            return {
                "terms": write_tsv(
                    folder / "terms.tsv",
                    ["concept_id", "term", "language", "preferred", "count", "origin", "sense"],
                    (
                        (curie(r[0]), r[1], r[2], str(bool(r[3])).lower(), *r[4:7])
                        for r in _rows(version)
                    ),
                ),
                "concepts": write_tsv(
                    folder / "concepts.tsv",
                    ["concept_id", "preferred_term", "types", "xrefs", "terms", "count"],
                    _concepts(_rows(version)),
                ),
                "relations": write_tsv(
                    folder / "relations.tsv",
                    ["head", "relation", "tail", "source"],
                    ((curie(a), "is a", curie(b), "curated") for a, b in is_a_relations(version)),
                ),
            }
