"""The graph's lock, and rows of a version in and out of the database."""

import json
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

from django.utils.translation import gettext

from kg import database
from kg.errors import UserError
from kg.graph.members import Member, Summary
from kg.models import ConceptState, Graph, GraphVersion, Membership, Term
from kg.text.keys import language_of, term_key

_MEMBERS = """SELECT m.term_id, t.text, m.machine_group, m.origin, m.count, m.codes, m.type_votes,
    m.is_heading, m.concept_id, m.listed_types, m.source FROM kg_membership m
    JOIN kg_term t ON t.id = m.term_id WHERE m.version_id = :version AND """


def live_version() -> GraphVersion | None:
    return Graph.objects.select_related("live").get().live


def live_version_id() -> int | None:
    return database.select("SELECT live_id FROM kg_graph")[0][0]


def required_version() -> int:
    """The live one, for what cannot be done without a graph."""
    if (version := live_version_id()) is None:
        raise UserError(gettext("There is no graph yet. Start a run first."))
    return version


@contextmanager
def graph_lock() -> Iterator[int | None]:
    """One transaction, ordered against all decisions and switches. Yields the live version."""
    with database.writing():
        yield database.select("UPDATE kg_graph SET id = id RETURNING live_id")[0][0]


def load_members(
    version: int,
    *,
    terms: Collection[int] = (),
    concepts: Collection[int] = (),
    machine_groups: Collection[int] = (),
    known: Container[int] = (),
) -> dict[int, Member]:
    """Members that match any of the three, by term, less the terms already `known`."""
    wanted = {
        "term_id": set(terms),
        "concept_id": set(concepts),
        "machine_group": set(machine_groups),
    }
    # One SELECT a column, so that each uses its own index.
    selects = [f"{_MEMBERS} m.{column} IN :{column}" for column, ids in wanted.items() if ids]
    rows = (
        database.select(" UNION ALL ".join(selects), version=version, **wanted) if selects else []
    )
    return {row[0]: _member(*row) for row in rows if row[0] not in known}


def _member(*row: Any) -> Member:
    term, text, group, origin, count, codes, votes, is_heading, concept, listed, source = row
    codes, votes, listed = json.loads(f"[{codes},{votes},{listed}]")
    return Member(
        term, text, group, origin, count, codes, votes, is_heading, concept, listed, source
    )


def insert_members(version: int, members: Iterable[Member]) -> None:
    columns = "machine_group origin count codes type_votes is_heading listed_types source"
    values = attrgetter("term", "concept", *columns.split())
    rows = ((version, *values(member)) for member in members)
    database.insert(Membership, f"version_id term_id concept_id {columns}", rows)


def insert_concepts(version: int, summaries: Mapping[int, Summary]) -> None:
    database.insert(
        ConceptState,
        "version_id concept_id preferred_id types term_count mention_count finer_types status",
        ((version, concept, *summary) for concept, summary in summaries.items()),
    )


def add_mentions(version: int, gained: Mapping[int, int]) -> None:
    for term, count in gained.items():
        database.execute(
            "UPDATE kg_membership SET count = count + :count"
            " WHERE version_id = :version AND term_id = :term",
            count=count,
            version=version,
            term=term,
        )


def ensure_terms(spellings: Iterable[tuple[str, str]], language: str = "") -> list[int]:
    """The permanent id of each (text, sense), creating the terms that are new.

    The script tells English from Chinese, so `language` counts only if it is a third.
    """
    third = "" if language in ("en", "zh") else language
    ids: list[int] = []
    for chunk in database.chunks(spellings):
        identities = [(term_key(text), third or language_of(text), sense) for text, sense in chunk]
        known = _term_ids(identities)
        if not known.keys() >= set(identities):
            with graph_lock():
                known = _term_ids(identities)
                new = {
                    identity: text
                    for identity, (text, _) in zip(identities, chunk, strict=True)
                    if identity not in known
                }
                rows = [(*identity, text) for identity, text in new.items()]
                database.insert(Term, "key language sense text", rows)
                known |= _term_ids(new)
            database.let_others_write()
        ids += [known[identity] for identity in identities]
    return ids


def _term_ids(identities: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str, str], int]:
    rows = database.select(
        "SELECT key, language, sense, id FROM kg_term WHERE key IN :keys",
        keys={identity[0] for identity in identities},
    )
    return {(key, language, sense): pk for key, language, sense, pk in rows}
