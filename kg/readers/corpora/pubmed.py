"""PubMed's XML, with the deletions of its update files, and its MEDLINE text."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from kg.readers import xml
from kg.readers.files import InputFile
from kg.readers.texts import Citation, Deletion, Text, checked_text

_OPENING = re.compile(r"<(Pubmed(Book)?Article|MedlineCitation|Delete(Citation|Document))")
_FIELD = re.compile(r"([A-Z]{2,4}) {0,2}-(?: (.*))?")


def _checked(file: InputFile, line: int, identifier: str, title: str, body: str) -> Citation:
    text = checked_text(file, line, identifier, title, body)
    return Citation(text.identifier, text.text, text.title_length)


def read_xml(file: InputFile) -> Iterator[Text]:
    if not _OPENING.search(file.head):
        raise file.error(None, "not PubMed XML: it has no PubmedArticle or MedlineCitation")
    tags = "MedlineCitation", "BookDocument", "DeleteCitation", "DeleteDocument"
    for element in xml.elements(file, *tags):
        if element.tag.startswith("Delete"):
            yield from (Deletion(xml.flat(pmid), "") for pmid in element.iter("PMID"))
        else:
            yield _citation(file, element)


def _citation(file: InputFile, citation: Any) -> Text:
    titles = [
        xml.flat(title)
        for path in (".//ArticleTitle", ".//VernacularTitle", "Book/BookTitle")
        for title in citation.findall(path)
    ]
    sections = [
        f"{label}: {text}" if (label := part.get("Label", "UNLABELLED")) != "UNLABELLED" else text
        for part in citation.findall(".//Abstract/AbstractText") or citation.iter("AbstractText")
        if (text := xml.flat(part))
    ]
    title = next(filter(None, titles), "")
    identifier = citation.findtext("PMID", "")
    return _checked(file, citation.sourceline, identifier, title, " ".join(sections))


def read_medline(file: InputFile) -> Iterator[Text]:
    start, tag, fields = 0, "", defaultdict[str, list[str]](list)
    for number, line in chain(file.lines(), [(0, "PMID-")]):
        if not line.strip():
            continue
        if line[0].isspace() and tag:
            fields[tag] += line.split()
            continue
        if not (match := _FIELD.fullmatch(line.strip())) or not (tag or match[1] == "PMID"):
            raise file.error(number, "expected a MEDLINE field, such as 'PMID- 1' or 'TI  - A'")
        if (tag := match[1]) == "PMID":
            if fields:
                title = fields["TI"] or fields["TT"] or fields["BTI"]
                parts = fields["PMID"], title, fields["AB"] or fields["OAB"]
                yield _checked(file, start, *map(" ".join, parts))
            start, fields = number, defaultdict(list)
        fields[tag] += (match[2] or "").split()
