"""A page saved from Google Patents."""

import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _
from lxml import etree, html

from kg.readers.document_tables import parse_date
from kg.readers.files import InputFile
from patents.readers.records import SECTIONS, Patent, patent

MAX_PAGE_LENGTH = 50_000_000
_SIGNS = re.compile(r"citation_patent_|itemprop=.?publicationNumber")
_BLOCKS = {"br", "div", "p", "li", "tr", "heading", "claim", "claim-text", "invention-title"}
_CELLS = {"td", "th", "entry"}
# A translated page holds each sentence twice, and hides the original.
_UNSEEN = ".//script | .//style | .//*[contains(@class, 'google-src-text')]"


def is_page(file: InputFile) -> bool:
    return file.suffix in (".html", ".htm") or file.head[:14].lower() == "<!doctype html"


def is_patent_page(file: InputFile) -> bool:
    if not is_page(file):
        return False
    return bool(_SIGNS.search(file.head) or _SIGNS.search(file.text(MAX_PAGE_LENGTH)))


def _lines(element: Any) -> str:
    """A line for each paragraph, whatever the line breaks of the markup."""
    for unseen in element.xpath(_UNSEEN):
        unseen.drop_tree()
    parts = []
    for event, each in etree.iterwalk(element, events=("start", "end")):
        text = each.text if event == "start" else each is not element and each.tail
        gap = "\n" if each.tag in _BLOCKS else " " if each.tag in _CELLS else ""
        parts += [gap, re.sub(r"\s+", " ", text or "")]
    return "".join(parts)


def read_page(file: InputFile) -> Iterator[Patent]:
    source = file.text(MAX_PAGE_LENGTH)
    if not re.search(r"(?i)</html\s*>", source):
        raise file.error(None, _("the page is cut short; save it again"))
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        page = html.document_fromstring(source.encode(), parser)
    except etree.LxmlError as error:
        raise file.error(None, _("not a page of Google Patents")) from error

    def values(*paths: str) -> list[str]:
        """Of the first path that has any."""
        found: list[Any] = next(filter(None, map(page.xpath, paths)), [])
        return [each if isinstance(each, str) else each.text_content() for each in found]

    def value(*paths: str) -> str:
        return next(iter(values(*paths)), "").strip()

    def section(name: str) -> str:
        served = f"//section[@itemprop='{name}']//*[@itemprop='content']"
        found = page.xpath(f"{served} | //section[@id='{name}']//patent-text")
        return _lines(found[0]) if found else ""

    # A page as a browser has drawn it keeps only the tags of its head.
    number = value(
        "//dd[@itemprop='publicationNumber']",
        "//meta[@name='citation_patent_publication_number']/@content",
        "//meta[@name='citation_patent_number']/@content",
    )
    published = value(
        "//dd/time[@itemprop='publicationDate']/@datetime",
        "//meta[@name='DC.date'][not(@scheme='dateSubmitted')]/@content",
    )
    application = value(
        "//dd[@itemprop='applicationNumber']",
        "//meta[@name='citation_patent_application_number']/@content",
    )
    assignees = values(
        "//dd[@itemprop='assigneeOriginal']",
        "//dd[@itemprop='assigneeCurrent']",
        "//meta[@scheme='assignee']/@content",
    )
    yield patent(
        file,
        None,
        number.replace(":", ""),
        map(section, SECTIONS),
        title=value("//meta[@name='DC.title']/@content", "//article/span[@itemprop='title']"),
        application=application,
        date=parse_date(published),
        family=value("//section[@itemprop='family']/h2[starts-with(., 'ID=')]").removeprefix("ID="),
        assignees=assignees,
        codes=";".join(values("//li[*[@itemprop='Leaf']]/*[@itemprop='Code']")),
    )
