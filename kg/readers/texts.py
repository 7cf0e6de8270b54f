"""A document as the readers give it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from kg.readers.files import InputFile, is_text

MAX_DOCUMENT_LENGTH = 5_000_000
MAX_IDENTIFIER_LENGTH = 255


@dataclass(frozen=True)
class Text:
    identifier: str
    text: str
    title_length: int = 0

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


class Citation(Text):
    """PubMed's text for a PMID. It takes the place of any earlier one in its corpus."""


class Deletion(Text):
    """PubMed's notice that a PMID is no more. It has no text."""


def checked_text(file: InputFile, line: int | None, identifier: str, title: str, body: str) -> Text:
    text = f"{title} {body}" if title and body else title or body
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise file.error(line, f"a document is longer than {MAX_DOCUMENT_LENGTH:,} characters")
    if len(identifier) > MAX_IDENTIFIER_LENGTH:
        raise file.error(line, f"an id is longer than {MAX_IDENTIFIER_LENGTH} characters")
    if not is_text(text + identifier):
        raise file.error(line, "the text holds a null character or half of a surrogate pair")
    return Text(identifier.strip() or Text("", text).hash[:16], text, len(title))
