"""The UMLS Metathesaurus: names from MRCONSO.RRF, with their types from MRSTY.RRF."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from kg.errors import BadFile
from kg.readers import reports
from kg.readers.files import InputFile
from kg.readers.unpacking import read_all
from kg.readers.vocabularies.entries import Choices, Entry, entry
from kg.types.scheme import UMLS_TYPES

LANGUAGES = ("ENG", "CHI")
# Machine permutations, abbreviations, and names with a hierarchy or a tag written into them.
UNNATURAL_TERM_TYPES = frozenset(
    {"PM", "AA", "AB", "ACR", "CS", "DEV", "DSV", "FN", "HX", "MTH_FN", "QAB", "QEV", "QSV", "XM"}
)
PLAIN_CHEMICAL = "T103"
NAME_COLUMNS, TYPE_COLUMNS = 18, 6
_NAME_LINE = re.compile(r"C\w\d+\|[A-Z]{3}\|")
_TYPE_LINE = re.compile(r"C\w\d+\|T\d{3}\|")


class Atom(NamedTuple):
    concept: str
    language: str
    is_preferred: bool
    source: str
    term_type: str
    text: str
    is_suppressed: bool


def _holds(file: InputFile, stem: str, line: re.Pattern[str]) -> bool:
    """Other files of a release begin as MRCONSO does, so they are told by their names."""
    if file.suffix == ".rrf" and file.path.name.upper().startswith(("MR", "AMBIG", "DEL", "MERG")):
        return file.path.name.upper().startswith(stem) and "HISTORY" not in file.path.name.upper()
    columns = NAME_COLUMNS if line is _NAME_LINE else TYPE_COLUMNS
    return bool(line.match(file.head)) and file.head.partition("\n")[0].count("|") == columns


def _has_names(file: InputFile) -> bool:
    return _holds(file, "MRCONSO", _NAME_LINE)


def _has_types(file: InputFile) -> bool:
    return _holds(file, "MRSTY", _TYPE_LINE)


def is_in(path: str | Path) -> bool:
    if Path(path).suffix.lower() == ".xlsx":
        return False
    with reports.collecting():  # The reading itself will count what it skips.
        return any(read_all([path], lambda file: [_has_names(file) or _has_types(file)]))


def lacking_names(paths: Sequence[str | Path]) -> BadFile:
    return BadFile(Path(paths[0]).name, None, "give MRCONSO.RRF and MRSTY.RRF together")


def rrf_rows(file: InputFile, columns: int) -> Iterator[list[str]]:
    file.describe(format="umls")
    for number, line in file.lines():
        if line.strip():
            if len(cells := line.rstrip("\r\n").split("|")) < columns:
                raise file.error(number, f"expected {columns} columns between '|'")
            yield cells


def _atoms(file: InputFile) -> Iterator[Atom]:
    for row in rrf_rows(file, NAME_COLUMNS):
        preferred = (row[1], row[2], row[4], row[6]) == ("ENG", "P", "PF", "Y")
        yield Atom(row[0], row[1], preferred, row[11], row[12], row[14], row[16] not in ("N", ""))


def _why_not(atom: Atom, choices: Choices) -> str:
    if atom.language not in LANGUAGES:
        return "other language"
    if choices.sources and atom.source not in choices.sources:
        return "other source"
    if atom.is_suppressed:
        return "obsolete or suppressed"
    wanted = choices.term_types
    unwanted = atom.term_type not in wanted if wanted else atom.term_type in UNNATURAL_TERM_TYPES
    return "other term type" if unwanted else ""


def read_umls(paths: Sequence[str | Path], choices: Choices) -> Iterator[Entry]:
    types: dict[str, tuple[str, ...]] = {}
    for concept, code, _, name, *_ in read_all(
        paths, lambda file: rrf_rows(file, TYPE_COLUMNS) if _has_types(file) else ()
    ):
        # Other vocabularies use 'Chemical' as a broad type, so it cannot be a fine one here.
        name = UMLS_TYPES[code][1] if code == PLAIN_CHEMICAL else sys.intern(name)
        wanted = (name,) if code in UMLS_TYPES or choices.all_types else ()
        types[concept] = types.get(concept, ()) + wanted
    seen: set[tuple[str, str]] = set()

    def read(file: InputFile) -> Iterator[Entry]:
        atoms = _atoms(file) if _has_names(file) else ()
        for concept, own in groupby(atoms, key=lambda atom: atom.concept):
            for atom in sorted(own, key=lambda atom: not atom.is_preferred):
                seen.add((atom.source, atom.term_type))
                names = types.get(concept, ("",))
                if reason := _why_not(atom, choices) or ("" if names else "no BIOS type"):
                    reports.skip(reason)
                    continue
                yield from (entry(file, None, f"UMLS:{concept}", atom.text, t) for t in names)

    yield from read_all(paths, read)
    if not seen:
        raise lacking_names(paths)
    for what, chosen, present in (
        ("source", choices.sources, {source for source, _ in seen}),
        ("term type", choices.term_types, {term_type for _, term_type in seen}),
    ):
        if absent := sorted(chosen - present):
            cause = f"has no {what} {', '.join(absent)}; it has {', '.join(sorted(present))}"
            raise BadFile("MRCONSO.RRF", None, cause)
