"""The columns of a review sheet, and a row's fingerprint, which shows that it has changed."""

import hashlib
import json
from collections.abc import Collection

from curation.terminology.facts import facts_of
from kg.graph import lookup, store
from kg.graph.ledger import curie

MAX_ROWS = 5000
ID, FINGERPRINT = "Id", "Fingerprint"
ANSWER, COMMENT, TYPE, ENTRY = "Answer", "Comment", "Type", "Entry id"
REPLACED_BY, NEW_DEFINITION, OTHER_RELATION = "Replaced by", "New definition", "Other relation"
CORRECTION = "Right translation"
# The columns that are read back. A row counts if one of the first four is filled.
FILLED = (ANSWER, NEW_DEFINITION, COMMENT, REPLACED_BY, TYPE, ENTRY, OTHER_RELATION, CORRECTION)
STATUS_ANSWERS = {
    "approve": "approved",
    "deprecate": "deprecated",
    "keep as candidate": "candidate",
}


def _digest(*content: object) -> str:
    """It begins with a letter, or a spreadsheet might take it for a number."""
    return "f" + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def of_concepts(version: int, concepts: Collection[int]) -> dict[str, str]:
    """By concept id, for those that are in the graph."""
    terms: dict[int | None, list[int]] = {}
    for term, member in sorted(store.load_members(version, concepts=concepts).items()):
        terms.setdefault(member.concept, []).append(term)
    facts = facts_of(version, concepts)
    return {
        curie(concept): _digest(terms[concept], s.types, s.status, facts[concept].definition)
        for concept, s in lookup.states_of(version, concepts).items()
    }


def of_question(version: int, terms: Collection[int]) -> str:
    """The terms of the concepts that an answer would touch."""
    concepts = {m.concept for m in store.load_members(version, terms=terms).values() if m.concept}
    return _digest(sorted(store.load_members(version, concepts=concepts)))
