"""Which term of the graph an end of a mapping stands for."""

from collections.abc import Collection
from urllib.parse import unquote

from curation.sssom.reading import End
from kg import database
from kg.graph import ledger, store
from kg.graph.identifiers import code_curie
from kg.graph.members import Member
from kg.text.keys import term_key


class Skipped(Exception):
    """A row that cannot be imported. Its message is the reason, as the result counts it."""


class Unknown(Skipped):
    """The graph has never had it, as opposed to having rejected it."""


def term_for(version: int, end: End, *, trust_label: bool) -> int:
    """With `trust_label`, an id that the graph does not know is looked up by its label."""
    key = term_key(end.label)
    if end.id:
        if members := _of_concept(version, end.id) or _with_code(version, end, key):
            return min(
                members, key=lambda m: (term_key(m.text) != key, not m.is_heading, m.term)
            ).term
        if not (trust_label and key):
            raise Unknown("rows with an id that is not in the graph")
    if not (spelled := _spelled(version, [key])):
        raise Unknown("rows with a term that is not in the graph")
    senses = sorted(member.term for member in spelled if member.concept)
    if not senses:
        raise Skipped("rows with a term that is in no concept")
    if len({member.concept for member in spelled} - {None}) > 1:
        raise Skipped("rows with a bare term that has several meanings")
    return senses[0]


def _spelled(version: int, keys: Collection[str]) -> list[Member]:
    terms = database.select("SELECT id FROM kg_term WHERE key IN :keys", keys=set(keys))
    return list(store.load_members(version, terms=[pk for (pk,) in terms]).values())


def _of_concept(version: int, id_: str) -> list[Member]:
    if (number := ledger.parse_curie(id_)) is None:
        return []
    members = store.load_members(version, concepts=[number])
    if not members and (heir := ledger.successor(number, version)):
        members = store.load_members(version, concepts=[heir])
    return list(members.values())


def _with_code(version: int, end: End, key: str) -> list[Member]:
    """A vocabulary may write MESH:D1 as D1. Then its name or the row's label has to bear it out."""
    codes, curies = {end.id}, {end.id.casefold(), end.alias.casefold()}
    for prefix, _, local in (id_.partition(":") for id_ in (end.id, end.alias)):
        spellings = ("", f"{prefix}:", f"{prefix.upper()}:", f"{prefix.lower()}:")
        codes |= {each + unquote(local).replace("\x00", "") for each in spellings if local}
    entries = database.select(
        """SELECT v.name, e.code, e.text FROM kg_vocabularyentry e
        JOIN kg_source v ON v.id = e.vocabulary_id WHERE e.code IN :codes""",
        codes=codes,
    )
    meant = [e for e in entries if e[1] == end.id or code_curie(*e[:2]).casefold() in curies]
    meant = meant or [entry for entry in entries if term_key(entry[2]) == key]
    listed = {(vocabulary, code) for vocabulary, code, _ in meant}
    return [
        member
        for member in _spelled(version, [term_key(e[2]) for e in entries if e[:2] in listed])
        if member.concept and not listed.isdisjoint(map(tuple, member.codes))
    ]
