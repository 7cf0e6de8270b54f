"""Documents from any of the corpus formats."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kg.readers import tables
from kg.readers.corpora import bioc, jats, plain, pubmed, pubtator
from kg.readers.files import InputFile
from kg.readers.json_values import is_json
from kg.readers.texts import Deletion, Text
from kg.readers.unpacking import read_all

FORMATS: dict[str, Callable[[InputFile], Iterator[Text]]] = {
    "pubtator": pubtator.read_pubtator,
    "pubmed": pubmed.read_xml,
    "medline": pubmed.read_medline,
    "jats": jats.read_jats,
    "bioc": bioc.read_bioc,
    "table": plain.read_table,
    "jsonl": plain.read_jsonl,
    "text": plain.read_text,
}
# Formats that other apps add to FORMATS, each with the test of whether a file is in it.
RECOGNISERS: dict[str, Callable[[InputFile], bool]] = {}
_OTHER_FORMATS = {".xls", ".doc", ".docx", ".rtf", ".pdf", ".html", ".htm", ".obo", ".ann"}
_OTHER_FORMATS |= {".bio", ".conll", ".ris"}


def guess_format(file: InputFile) -> str:
    if added := next((name for name, fits in RECOGNISERS.items() if fits(file)), None):
        return added
    if file.suffix in _OTHER_FORMATS:
        raise file.error(None, f"a corpus must be in one of the formats {', '.join(FORMATS)}")
    if file.suffix in tables.SUFFIXES:
        return "table"
    head = file.head
    if file.suffix in (".xml", ".nxml") or re.match(r"<(\?xml|!DOCTYPE|Pubmed|article)", head):
        if file.suffix == ".nxml" or re.search(r"<article[\s>]", head):
            return "jats"
        return "bioc" if re.search(r"<collection[\s>]", head) else "pubmed"
    if is_json(file):
        return "bioc" if re.search(r'"passages"\s*:\s*\[', head) else "jsonl"
    if head.startswith("PMID- "):
        return "medline"
    if file.suffix == ".pubtator" or re.search(r"(?m)^[^|\s]+\|[ta]\|", head):
        return "pubtator"
    # Excel names its tab-separated text .txt.
    return "table" if plain.opens_with_header(file) else "text"


def read_changes(
    paths: Iterable[str | Path], file_format: str = "", text_column: str = "", id_column: str = ""
) -> Iterator[Text]:
    """Documents, and among them the deletions of PubMed's update files."""

    def read(file: InputFile) -> Iterator[Text]:
        name = file_format or ("table" if text_column else guess_format(file))
        file.describe(format=name)
        if name == "table":
            return plain.read_table(file, text_column, id_column)
        return FORMATS[name](file)

    return read_all(paths, read)


def read_corpus(paths: Iterable[str | Path], file_format: str = "") -> Iterator[Text]:
    return (text for text in read_changes(paths, file_format) if not isinstance(text, Deletion))
