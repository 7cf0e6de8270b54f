"""The relations between concepts that curators decided."""

from curation.regrouping import statements
from kg import database
from kg.graph import store

IS_A = "is a"


def is_a_relations(version: int, terms: set[int] | None = None) -> list[tuple[int, int]]:
    """(narrower concept, broader concept) from the standing decisions, optionally about `terms`."""
    condition = "d.status = 'standing' AND d.verdict IN ('broader', 'narrower')"
    if terms is not None:
        condition += " AND (d.left_id IN :terms OR d.right_id IN :terms)"
    relations = set()
    for chunk in database.chunks(statements(condition, terms=terms), 1000):
        members = store.load_members(version, terms={term for s in chunk for term in s.terms})
        for statement in chunk:
            child, parent = (members[term].concept for term in statement.is_a or ())
            if child and parent:
                relations.add((child, parent))
    return sorted(relations)
