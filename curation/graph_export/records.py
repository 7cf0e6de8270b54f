"""A version of the graph as the one stream of records that every format is written from."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from curation.regrouping import statements
from curation.relations import HEAD, Origin, edges_of
from curation.scope import WHOLE, Scope
from curation.terminology.facts import Mapping, all_facts, replacements
from kg import database
from kg.graph import ledger
from kg.graph.identifiers import UMLS_CODES, code_curie, type_curie
from kg.graph.ledger import curie
from kg.graph.members import APPROVED, CANDIDATE
from kg.models import Membership
from kg.relations.scheme import IS_A
from kg.snapshots import Progress
from kg.text.keys import language_of
from kg.types.editing import current_scheme

CONCEPTS_PER_QUERY = 2000


class Detail(StrEnum):
    """What a format may have no place for."""

    COUNTS = "mention counts of terms"
    ORIGINS = "origins of terms"
    SENSES = "senses of ambiguous terms"
    LANGUAGES = "languages of terms that are not English"
    XREFS = "vocabulary ids"
    RELATIONS = "relations"
    RETIRED = "retired ids"
    STATUSES = "statuses of approved and deprecated concepts"
    CHECKS = "marks on checked terms of candidate concepts"
    TRANSLATIONS = "machine translations that nobody has accepted"
    MAPPINGS = "mappings, which the format sssom has"


class TermRecord(NamedTuple):
    id: int
    text: str
    language: str
    preferred: bool
    mentions: int
    origin: str
    sense: str
    checked: bool = False  # a curator put it in its concept, or approved it there

    @property
    def is_guessed(self) -> bool:
        return self.origin == Membership.Origin.TRANSLATED and not self.checked


class Relation(NamedTuple):
    name: str
    tail: str
    source: Origin
    type_name: str = ""  # if the tail is a finer type


class ConceptRecord(NamedTuple):
    """A concept, or a finer type that some concept 'is a'. A type has no terms."""

    id: str
    name: str
    language: str
    types: Sequence[str]
    codes: Sequence[tuple[str, str]]  # (vocabulary, id)
    terms: Sequence[TermRecord] = ()  # the preferred one first
    relations: Sequence[Relation] = ()  # those that it is the head of
    mentions: int = 0
    status: str = ""  # empty for a type
    replaced_by: str = ""
    definition: str = ""
    mappings: Sequence[Mapping] = ()

    @property
    def synonyms(self) -> dict[str, str]:
        """Its other spellings, each with its language. Two senses may share one."""
        others = (term for term in self.terms if term.text != self.name and not term.is_guessed)
        return {term.text: term.language for term in others}

    @property
    def xrefs(self) -> list[str]:
        return sorted({code_curie(*code) for code in self.codes})


class Retired(NamedTuple):
    id: str
    name: str
    replaced_by: str  # empty if none of its terms is left in the graph


class GraphRecords:
    """Read it inside a snapshot. Every relation's tail is among `concepts`.

    `totals` and `details` count what has been read.
    """

    def __init__(self, version: int, progress: Progress, scope: Scope = WHOLE) -> None:
        self.version, self.progress, self.scope = version, progress, scope
        self.beyond = 0  # links to concepts that the scope leaves out
        self.totals = Counter(terms=0, concepts=0, types=0, relations=0, retired=0)
        self.details = Counter[Detail]()
        [(self.last_id,)] = database.select("SELECT last_concept_id FROM kg_graph")

    def concepts(self) -> Iterator[ConceptRecord]:
        """In the order of their ids, and then the types."""
        facts = all_facts(self.version)
        heirs = replacements(self.version, list(facts.values()))
        linked = self._in_scope(set(filter(None, heirs.values())))
        relations_from = lru_cache(maxsize=1)(self._relations_from)
        checked = _checked_terms()
        finer: dict[str, Relation] = {}
        for number, rows in groupby(self._term_rows(), itemgetter(0)):
            concept, finer_types = _concept(list(rows), checked)
            if own := facts.get(number):
                heir = heirs.get(own.replacement)
                self.beyond += bool(heir and curie(heir) not in linked)
                concept = concept._replace(
                    replaced_by=curie(heir) if heir and curie(heir) in linked else "",
                    definition=own.definition,
                    mappings=own.mappings,
                )
            for name in finer_types:
                if name not in finer:
                    finer[name] = Relation(IS_A, type_curie(name), Origin.PREDICTED, name)
            relations, beyond = relations_from(number - (number - 1) % CONCEPTS_PER_QUERY)
            self.beyond += beyond[number]
            stated = [*relations.get(number, ()), *(finer[name] for name in finer_types)]
            yield self._counted(concept._replace(relations=stated))
        scheme = current_scheme()
        for name in sorted(finer):
            self.totals["types"] += 1
            broad = [scheme.broader[name]] if name in scheme.broader else []
            codes = [("UMLS", f"STY:{UMLS_CODES[name]}")] if name in UMLS_CODES else []
            yield ConceptRecord(finer[name].tail, name, language_of(name), broad, codes)

    def retired(self) -> Iterator[Retired]:
        """Ids that have left the graph, each with the concept that its page redirects to."""
        for first, last in self._ranges():
            for number, name in database.select(
                """SELECT f.concept_id, t.text FROM (
                    SELECT concept_id, MIN(term_id) AS term_id FROM kg_formerterm
                    WHERE concept_id BETWEEN :first AND :last GROUP BY concept_id
                ) f JOIN kg_term t ON t.id = f.term_id
                WHERE NOT EXISTS (SELECT 1 FROM kg_conceptstate s
                    WHERE s.version_id = :version AND s.concept_id = f.concept_id)
                ORDER BY f.concept_id""",
                version=self.version,
                first=first,
                last=last,
            ):
                heir = ledger.successor(number, self.version)
                if not self.scope or self._in_scope([heir or 0]):
                    self.totals["retired"] += 1
                    self.details[Detail.RETIRED] += 1
                    yield Retired(curie(number), name, curie(heir) if heir else "")

    def _relations_from(self, first: int) -> tuple[dict[int, list[Relation]], Counter[int]]:
        """By head, for one range of ids: its relations, and how many lead out of the scope."""
        edges = edges_of(self.version, range(first, first + CONCEPTS_PER_QUERY), [HEAD])
        linked = self._in_scope({edge.tail for edge in edges}) if self.scope else None
        found, beyond = defaultdict(list), Counter[int]()
        for edge in edges:
            if linked is None or curie(edge.tail) in linked:
                found[edge.head].append(Relation(edge.relation, curie(edge.tail), edge.source))
            else:
                beyond[edge.head] += 1
        return found, beyond

    def _in_scope(self, concepts: Collection[int]) -> set[str]:
        states = self.scope.states(self.version).values_list("concept", flat=True)
        chunks = database.chunks(concepts)
        return {curie(concept) for chunk in chunks for concept in states.filter(concept__in=chunk)}

    def _ranges(self) -> Iterator[tuple[int, int]]:
        for first in range(1, self.last_id + 1, CONCEPTS_PER_QUERY):
            self.progress(first - 1, self.last_id)
            yield first, first + CONCEPTS_PER_QUERY - 1

    def _term_rows(self) -> Iterator[Any]:
        for first, last in self._ranges():
            yield from database.select(
                f"""SELECT s.concept_id, s.types, s.finer_types, s.mention_count, m.codes,
                t.id, t.text, t.language, t.id = s.preferred_id, m.count, m.origin, t.sense,
                s.status
                FROM kg_conceptstate s
                JOIN kg_membership m ON m.version_id = s.version_id AND m.concept_id = s.concept_id
                JOIN kg_term t ON t.id = m.term_id
                WHERE s.version_id = :version AND s.concept_id BETWEEN :first AND :last
                AND m.concept_id BETWEEN :first AND :last AND {self.scope.sql("s")}
                ORDER BY s.concept_id, 9 DESC, m.count DESC, t.id""",
                version=self.version,
                first=first,
                last=last,
            )

    def _counted(self, concept: ConceptRecord) -> ConceptRecord:
        totals, details, terms = self.totals, self.details, concept.terms
        totals["concepts"] += 1
        totals["terms"] += len(terms)
        totals["relations"] += len(concept.relations)
        details[Detail.ORIGINS] += len(terms)
        details[Detail.XREFS] += len(concept.codes)
        details[Detail.RELATIONS] += sum(not each.type_name for each in concept.relations)
        details[Detail.STATUSES] += concept.status != CANDIDATE
        details[Detail.MAPPINGS] += len(concept.mappings)
        for term in terms:
            if term.checked and concept.status != APPROVED:
                details[Detail.CHECKS] += 1
            if term.is_guessed:
                details[Detail.TRANSLATIONS] += 1
            if term.mentions:
                details[Detail.COUNTS] += 1
            if term.sense:
                details[Detail.SENSES] += 1
            if term.language != "en":
                details[Detail.LANGUAGES] += 1
        return concept


def _checked_terms() -> set[int]:
    vouching = statements(
        "d.status = 'standing' AND NOT d.derived AND d.verdict IN ('same', 'is_term', 'preferred')"
    )
    return {term for statement in vouching for term in statement.terms}


def _concept(rows: list[Any], checked: Collection[int]) -> tuple[ConceptRecord, list[str]]:
    """The concept of these terms, and its finer types."""
    number, types, finer, mentions = rows[0][:4]
    types, finer, *listed = json.loads(f"[{types},{finer},{','.join(row[4] for row in rows)}]")
    codes = sorted({(vocabulary, code) for own in listed for vocabulary, code in own})
    status = rows[0][12]
    is_approved = status == APPROVED
    terms = [
        TermRecord(r[5], r[6], r[7], bool(r[8]), r[9], r[10], r[11], is_approved or r[5] in checked)
        for r in rows
    ]
    first = terms[0]
    record = ConceptRecord(
        curie(number), first.text, first.language, types, codes, terms, (), mentions, status
    )
    return record, finer
