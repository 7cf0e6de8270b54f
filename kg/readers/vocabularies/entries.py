"""What every vocabulary reader gives, and the choices that it is given."""

from typing import NamedTuple

from kg.readers.files import InputFile
from kg.text.keys import tidy

MAX_CODE_LENGTH = MAX_TYPE_LENGTH = 100


class Entry(NamedTuple):
    code: str
    text: str
    semantic_type: str


class Choices(NamedTuple):
    file_format: str = ""
    default_type: str = ""
    # For UMLS. Empty means all sources, and all term types that running text uses.
    sources: frozenset[str] = frozenset()
    term_types: frozenset[str] = frozenset()
    all_types: bool = False


def entry(file: InputFile, line: int | None, code: str, text: str, semantic_type: str) -> Entry:
    if len(code) > MAX_CODE_LENGTH or len(semantic_type) > MAX_TYPE_LENGTH:
        raise file.error(line, f"an id or type is longer than {MAX_CODE_LENGTH} characters")
    return Entry(code, tidy(text), tidy(semantic_type))
