"""Articles in JATS, as PubMed Central gives them: title, abstracts and running text."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from kg.readers import xml
from kg.readers.files import InputFile
from kg.readers.texts import Text, checked_text

# These are no running text. A table's caption is kept.
_LEFT_OUT = "table", "tex-math", "disp-formula", "label", "object-id", "ref-list", "graphic"
_BLOCKS = "p", "title"


def read_jats(file: InputFile) -> Iterator[Text]:
    for article in xml.elements(file, "article"):
        if (meta := article.find("front/article-meta")) is None:
            raise file.error(article.sourceline, "not JATS: an article has no article-meta")
        etree.strip_elements(article, *_LEFT_OUT, with_tail=False)
        for line_break in article.iter("break"):
            line_break.text = " "
        ids = {each.get("pub-id-type"): xml.flat(each) for each in meta.findall("article-id")}
        pmc = (ids.get("pmcid") or ids.get("pmc", "")).removeprefix("PMC")
        identifier = f"PMC{pmc}" if pmc else ids.get("pmid") or ids.get("doi", "")
        parts = (
            *meta.findall("abstract"),
            *article.findall("body"),
            *article.findall("floats-group"),
        )
        body = "\n".join(block for part in parts for block in _blocks(part) if block)
        title = xml.flat(meta.find("title-group/article-title"))
        yield checked_text(file, article.sourceline, identifier, title, body)


def _blocks(part: Any) -> list[str]:
    """A figure or a list inside a paragraph comes after it, and not in its sentence."""
    texts = []
    for block in reversed(list(part.iter(*_BLOCKS))):
        texts.append(xml.flat(block))
        block.clear(keep_tail=True)
        block.text = " "
    return texts[::-1]
