"""Triples from tables, ontologies, the UMLS and Wikidata."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from kg.readers import reports
from kg.readers.files import InputFile
from kg.readers.triples import ontologies, plain, wikidata
from kg.readers.triples.records import Triple
from kg.readers.unpacking import read_all
from kg.readers.vocabularies.obo import is_obo

# Each also takes the relation of rows that name none.
FORMATS: dict[str, Callable[[InputFile, str], Iterator[Triple]]] = {
    "table": plain.read_table,
    "obo": ontologies.read_obo,
    "umls": ontologies.read_mrrel,
    "wikidata": wikidata.read_export,
    "wikidata-dump": wikidata.read_dump,
}


def guess_format(file: InputFile) -> str:
    head = file.head
    if is_obo(file):
        return "obo"
    if file.suffix == ".rrf" or ontologies.MRREL_LINE.match(head):
        return "umls"
    if re.match(r'\[?\s*\{\s*"', head) and re.search(r'"(claims|labels)"\s*:', head):
        return "wikidata-dump"
    if wikidata.ENTITY.search(head.replace("\\/", "/")):
        return "wikidata"
    if file.suffix in (".xls", ".owl", ".ttl", ".bz2") or re.match(r'<[?!\w]|[{\[]\s*["{]', head):
        raise file.error(None, "triples must be CSV, TSV, xlsx, OBO, MRREL.RRF or from Wikidata")
    return "table"


def read_triples(
    paths: Sequence[str | Path], file_format: str = "", relation: str = ""
) -> Iterator[Triple]:
    def read(file: InputFile) -> Iterator[Triple]:
        file.describe(format=(name := file_format or guess_format(file)))
        return FORMATS[name](file, relation)

    for triple in read_all(paths, read):
        if triple.head == triple.tail:
            reports.skip("triples whose head is their tail")
        else:
            yield triple
