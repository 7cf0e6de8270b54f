"""The tables that CTD, HGNC and UniProt publish."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from kg.readers import reports, tables
from kg.readers.files import InputFile
from kg.readers.vocabularies.entries import Choices, Entry, entry
from kg.text.keys import tidy

CTD_TYPES = {
    "disease": "Disease or Syndrome",
    "chemical": "Chemical or Drug",
    "anatomy": "Anatomy",
    "gene": "Gene",
}
_CTD = {
    **{f"{kind}id": kind for kind in CTD_TYPES},
    **{f"{kind}name": "name" for kind in CTD_TYPES},
    **dict.fromkeys(["synonyms", "meshsynonyms", "ctdcuratedsynonyms"], "synonyms"),
    "genesymbol": "symbol",
}
_HGNC = {
    "hgncid": "id",
    "status": "status",
    **dict.fromkeys(["symbol", "approvedsymbol"], "symbol"),
    **dict.fromkeys(["name", "approvedname"], "name"),
    **dict.fromkeys(["aliassymbol", "aliassymbols", "prevsymbol", "previoussymbols"], "symbols"),
    **dict.fromkeys(["aliasname", "aliasnames", "prevname", "previousname"], "names"),
}
_UNIPROT = {"entry": "id", "proteinnames": "names"}
# UniProt's default columns, for a file without its header.
_UNIPROT_LINE = re.compile(r"[A-Z]\d[A-Z\d]{4,8}\t\w+_\w+\t(un)?reviewed\t")

Cells = Mapping[str, list[str]]


def recognise(file: InputFile) -> str:
    lines = islice(file.head.lower().splitlines(), tables.SAMPLE_LINES)
    for line in lines:
        cells = {tables.header_key(cell) for cell in re.split(f"[{tables.DELIMITERS}]", line)}
        kinds = [kind for kind in CTD_TYPES if {f"{kind}id", f"{kind}name"} <= cells]
        if len(kinds) == 1 and cells & {"parentids", "altgeneids"}:
            return "ctd"
        if "hgncid" in cells and cells & {"symbol", "approvedsymbol"} and "type" not in cells:
            return "hgnc"
        if set(_UNIPROT) <= cells:
            return "uniprot"
    return "uniprot" if _UNIPROT_LINE.match(file.head) else ""


def _records(
    file: InputFile, header: tuple[int, str, list[str]] | None, database: str
) -> Iterator[tuple[int, Cells]]:
    if header is None:
        raise file.error(None, f"the header line of a {database} table is missing")
    line, delimiter, roles = header
    for number, cells in tables.rows(file, delimiter, line + 1):
        values: dict[str, list[str]] = {}
        for role, cell in zip(roles, cells, strict=False):
            if cell:
                values.setdefault(role, []).append(cell)
        yield number, values


def _entries(
    file: InputFile, line: int, code: str, names: list[str], semantic_type: str
) -> Iterator[Entry]:
    if not code or not names:
        raise file.error(line, "the id or the name is missing")
    for name in dict.fromkeys(filter(str.strip, names)):
        yield entry(file, line, code, name, semantic_type)


def _split(cells: Cells, role: str, separator: str = r"\|") -> list[str]:
    return [part for cell in cells.get(role, ()) for part in re.split(separator, cell)]


def read_ctd(file: InputFile, choices: Choices) -> Iterator[Entry]:
    for line, cells in _records(file, tables.find_header(file, _CTD, "name"), "CTD"):
        kind = next((kind for kind in CTD_TYPES if kind in cells), "")
        code = ("NCBIGene:" if kind == "gene" else "") + "".join(cells.get(kind, [])[:1])
        names = [*cells.get("symbol", ()), *cells.get("name", ()), *_split(cells, "synonyms")]
        yield from _entries(
            file, line, code, names, choices.default_type or CTD_TYPES.get(kind, "")
        )


def read_hgnc(file: InputFile, choices: Choices) -> Iterator[Entry]:
    """The complete set, or a custom download, whose lists have commas."""
    for line, cells in _records(file, tables.find_header(file, _HGNC, "symbol"), "HGNC"):
        if "withdrawn" in "".join(cells.get("status", ())).lower():
            reports.skip("withdrawn genes")
            continue
        names = [
            *cells.get("symbol", ()),
            *cells.get("name", ()),
            *_split(cells, "symbols", r"\||, "),
            *_split(cells, "names", r'\||^"|", "|"$'),
        ]
        code = "".join(cells.get("id", [])[:1])
        yield from _entries(file, line, code, names, choices.default_type or "Gene")


def read_uniprot(file: InputFile, choices: Choices) -> Iterator[Entry]:
    header = tables.find_header(file, _UNIPROT, "names")
    if _UNIPROT_LINE.match(file.head):
        header = 0, "\t", ["id", "", "", "names"]
    for line, cells in _records(file, header, "UniProt"):
        names = [name for cell in cells.get("names", ()) for name in protein_names(tidy(cell))]
        code = "".join(f"UniProtKB:{accession}" for accession in cells.get("id", [])[:1])
        yield from _entries(file, line, code, names, choices.default_type or "Protein")


def protein_names(cell: str) -> list[str]:
    """From 'Name (Other name) (EC 2.7.1.1) [Cleaved into: …]'. Parts are other things."""
    rest, others = re.split(r" \[(?:Cleaved into|Includes):", cell)[0], list[str]()
    while rest.endswith(")"):
        depth = 0
        for start in reversed(range(len(rest))):
            if not (depth := depth + (rest[start] == ")") - (rest[start] == "(")):
                break
        if not rest[:start].endswith(" "):
            break
        rest, others = rest[:start].rstrip(), [rest[start + 1 : -1], *others]
    return [rest, *(name for name in others if not re.match(r"EC [\d.n-]+$|Fragments?$", name))]
