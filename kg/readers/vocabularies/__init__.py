"""Vocabulary entries from tables, ontologies and databases. An id's first name is its heading."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from kg.readers.files import InputFile
from kg.readers.unpacking import read_all
from kg.readers.vocabularies import databases, obo, plain, umls
from kg.readers.vocabularies.entries import Choices, Entry
from kg.text.keys import MAX_TERM_LENGTH

_READERS: dict[str, Callable[[InputFile, Choices], Iterator[Entry]]] = {
    "table": plain.read_table,
    "obo": obo.read_obo,
    "obograph": obo.read_obograph,
    "ctd": databases.read_ctd,
    "hgnc": databases.read_hgnc,
    "uniprot": databases.read_uniprot,
}
FORMATS = [*_READERS, "umls"]


def guess_format(file: InputFile) -> str:
    if obo.is_obo(file):
        return "obo"
    if file.suffix == ".json" or (file.head.startswith("{") and '"graphs"' in file.head):
        return "obograph"
    if file.suffix in (".xls", ".rrf", ".owl", ".ttl", ".pubtator") or re.match(
        r'<[?!\w]|[{\[]\s*["{]|[^|\s]+\|t\|', file.head
    ):
        raise file.error(
            None, "a vocabulary must be CSV, TSV, xlsx, OBO, OBO Graph JSON or MRCONSO.RRF"
        )
    return databases.recognise(file) or "table"


def read_vocabulary(paths: Sequence[str | Path], choices: Choices | None = None) -> Iterator[Entry]:
    chosen = choices or Choices()
    # A UMLS release is a folder of many files, of which two are read, and read together.
    release = [p for p in paths if chosen.file_format in ("", "umls") and umls.is_in(p)]
    others = [path for path in paths if path not in release]
    if others and (chosen.file_format == "umls"):
        raise umls.lacking_names(others)
    if release:
        yield from umls.read_umls(release, chosen)

    def read(file: InputFile) -> Iterator[Entry]:
        file.describe(format=(name := chosen.file_format or guess_format(file)))
        return _READERS[name](file, chosen)

    yield from read_all(others, read)


def read_term_list(paths: Iterable[str | Path]) -> Iterator[str]:
    """One term a line, with no header."""

    def read(file: InputFile) -> Iterator[str]:
        for number, line in file.lines():
            term = line.strip()
            if "\t" in term:
                raise file.error(number, "expected one term a line, without tabs")
            if len(term) > MAX_TERM_LENGTH:
                raise file.error(number, f"a term is longer than {MAX_TERM_LENGTH} characters")
            if term:
                yield term

    return read_all(paths, read)
