"""XML, an element at a time. No entity is expanded, and nothing is fetched."""

import html
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from lxml import etree

from kg.readers.files import InputFile


def elements(file: InputFile, *tags: str) -> Iterator[Any]:
    """Each is emptied once the next is asked for, so memory does not grow with the file."""
    # An editor that saves in another encoding leaves the declaration as it was.
    declared = re.match(r"<\?xml[^>]*encoding=.(?!utf-8)", file.head, re.IGNORECASE)
    saved = file.encoding if file.encoding in ("cp1252", "gb18030") and not declared else None
    if saved:
        deque(file.lines(), 0)  # The parser would take any bytes for Windows-1252.
    with file.open() as stream:
        try:
            for _, element in etree.iterparse(
                stream, tag=tags, resolve_entities=False, encoding=saved
            ):
                for entity in element.iter(etree.Entity):
                    entity.tail = html.unescape(entity.text) + (entity.tail or "")
                etree.strip_elements(
                    element, etree.Entity, etree.Comment, etree.PI, with_tail=False
                )
                yield element
                element.clear()
                for holder in (element, *element.iterancestors()):
                    while holder.getparent() is not None and holder.getprevious() is not None:
                        del holder.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise file.error(error.lineno, f"not well-formed XML: {error.msg}") from error


def flat(element: Any) -> str:
    """Its text with that of its markup, on one line."""
    return (
        "" if element is None else re.sub(r"[ \t\r\n]+", " ", "".join(element.itertext())).strip()
    )
