"""Tables of head, relation and tail, by name or by id."""

from collections.abc import Iterator
from itertools import islice

from kg.readers import tables
from kg.readers.files import InputFile
from kg.readers.triples.records import End, Meaning, Triple, meanings
from kg.relations.scheme import INTERACTION, IS_A, MAX_NAME_LENGTH
from kg.text.keys import tidy

_ENDS = {"head": "head subject from entity1 term1", "tail": "tail object target to entity2 term2"}
_ROLES = dict.fromkeys(["relation", "predicate", "rel", "property", "relationtype"], "relation") | {
    f"{word}{ending}": f"{end}{role}"
    for end, words in _ENDS.items()
    for word in words.split()
    for ending, role in {"": "", "id": " id", "name": " name", "label": " name"}.items()
}
# Other words for the built-in relations, as `header_key` folds them.
_ALIASES = meanings(
    {
        IS_A: ("isa subclassof rdfssubclassof biolinksubclassof", ""),
        "part of": ("biolinkpartof", "haspart"),
        "may treat": ("treats biolinktreats", "treatedby maybetreatedby"),
        "may cause": ("causes biolinkcauses", "causedby"),
        "encoded by": ("", "encodes"),
        INTERACTION: ("druginteraction", ""),
    }
)
_NEEDS_HEADER = "cannot tell the columns apart; add a header naming them head, relation and tail"


def _columns(file: InputFile, relation: str) -> tuple[int, str, list[str]]:
    # 'source' is a head beside 'target', and says where a triple is from beside 'head'.
    known = _ROLES if "target" not in file.head[:500].lower() else _ROLES | {"source": "head"}
    for role in ("tail", "tail id", "tail name"):
        if found := tables.find_header(file, known, role):
            if not any(each.startswith("head") for each in found[2]):
                raise file.error(found[0], _NEEDS_HEADER)
            return found
    delimiter = "\t" if "\t" in file.head else max(",;", key=file.head.count)
    roles = ["head", "relation", "tail"]
    for number, cells in islice(tables.rows(file, delimiter), 1):
        if len(cells) == 2 and relation:
            roles.remove("relation")
        elif len(cells) != 3:
            raise file.error(number, _NEEDS_HEADER)
    file.describe(columns=f"no header; in order {', '.join(roles)}")
    return 0, delimiter, roles


def read_table(file: InputFile, relation: str) -> Iterator[Triple]:
    header, delimiter, roles = _columns(file, relation)
    for number, cells in tables.rows(file, delimiter, header + 1):
        if any(cells[len(roles) :]):
            raise file.error(number, f"{len(cells)} columns, not {len(roles)}")
        if [_ROLES.get(tables.header_key(cell), "") for cell in cells] == roles:
            continue  # Files that were joined end to end repeat their header.
        row = {role: tidy(cell) for role, cell in reversed([*zip(roles, cells, strict=False)])}
        head, tail = (
            End(*(row.get(f"{end} {part}") or row.get(end, "") for part in ("id", "name")))
            for end in _ENDS
        )
        if not (any(head) and any(tail)):
            raise file.error(number, "the head or the tail is missing")
        if not tables.header_key(word := row.get("relation") or relation):
            raise file.error(number, "the relation is missing; give one for rows that have none")
        if len(word) > MAX_NAME_LENGTH:
            raise file.error(number, f"a relation is longer than {MAX_NAME_LENGTH} characters")
        yield _ALIASES.get(tables.header_key(word), Meaning(word)).between(head, tail)
