"""Whether a question is still open, given the decisions that stand."""

from collections.abc import Mapping
from functools import cached_property

from curation import grouping
from curation.models import ReviewItem, Status
from curation.regrouping import Component
from curation.terminology.facts import facts_in
from curation.verdicts import MARKING, SEPARATING, Verdict
from kg.graph.members import Member
from kg.relations.scheme import IS_A_ID

# Pairs that are asked about although they are in one concept.
TOGETHER = (ReviewItem.Band.AUDIT, ReviewItem.Band.LEAVING)


class Implications:
    """What the standing decisions already say about pairs of terms."""

    def __init__(self, component: Component, outsiders: Mapping[int, Member]) -> None:
        self.component, members = component, component.members | dict(outsiders)
        self.concept_of = {term: member.concept for term, member in members.items()}
        self.apart = {
            frozenset(members[term].concept for term in s.terms if term in members)
            for s in component.standing
            if s.verdict in SEPARATING
        }
        self.confirmed = grouping.joined_by_decisions(component.members, component.standing).root
        self.rejected = {s.left for s in component.standing if s.verdict == Verdict.NOT_A_TERM}
        self.judged_strings = {
            s.right if s.verdict == Verdict.BOUNDARY else s.left
            for s in component.standing
            if s.verdict in MARKING
            and not s.derived
            and not (s.verdict == Verdict.BOUNDARY and s.value["place"])
        } | self.rejected

    def state_of_string(self, term: int, voted: str | None) -> str:
        """For a question about a new term, or about the longer candidate of a boundary."""
        if voted and voted != Status.WAITING:
            return "answered"
        return "implied" if term in self.judged_strings else "open"

    @cached_property
    def mapped(self) -> set[tuple[int, int]]:
        """Each concept with the vocabularies that it has a mapping to."""
        found = facts_in(self.component).items()
        return {(concept, m.vocabulary) for concept, facts in found for m in facts.mappings}

    def state_of_mapping(self, subject: str, concept: int | None, voted: str | None) -> str:
        if voted and voted != Status.WAITING:
            return "answered"
        vocabulary = int(subject.rpartition(":")[2])
        is_settled = not concept or (concept, vocabulary) in self.mapped
        return "implied" if is_settled else "open"

    @cached_property
    def related(self) -> set[tuple[int | None, int, int | None]]:
        """The decided triples, each with its relation's id, and a symmetric one both ways."""
        found = set[tuple[int | None, int, int | None]]()
        for s in self.component.standing:
            if triple := s.triple(self.concept_of.get):
                head, _, tail = triple
                relation = IS_A_ID if s.is_a else s.value["id"]
                found.add((head, relation, tail))
                if not s.is_a and s.value["symmetric"]:
                    found.add((tail, relation, head))
        return found

    def state_of_triple(
        self, subject: str, head: int | None, tail: int | None, voted: str | None
    ) -> str:
        if voted and voted != Status.WAITING:
            return "answered"
        triple = head, int(subject.rpartition(":")[2]), tail
        return "implied" if None in triple or head == tail or triple in self.related else "open"

    @cached_property
    def mistranslated(self) -> set[tuple[int | None, int | None]]:
        """Each concept with the terms that are no translation of it."""
        refusals = (s for s in self.component.standing if s.verdict == Verdict.MISTRANSLATED)
        return {(self.concept_of.get(s.left), s.right) for s in refusals}

    def state_of_translation(
        self, terms: tuple[int, int], concepts: tuple[int | None, int | None], voted: str | None
    ) -> str:
        if voted and voted != Status.WAITING:
            return "answered"
        confirmed = self.confirmed.get(terms[0], -1) == self.confirmed.get(terms[1], -2)
        is_apart = None not in concepts and frozenset(concepts) in self.apart
        is_refused = terms[1] in self.rejected or (concepts[0], terms[1]) in self.mistranslated
        return "implied" if confirmed or is_apart or is_refused or not concepts[0] else "open"

    def state(
        self, band: str, terms: tuple[int, int], concepts: set[int | None], voted: str | None
    ) -> str:
        """`voted` is the status of the item's answers, if it has any."""
        if voted and voted != Status.WAITING:
            return "answered"
        confirmed = self.confirmed.get(terms[0], -1) == self.confirmed.get(terms[1], -2)
        if band in TOGETHER:
            implied = confirmed or len(concepts) == 2
        else:
            # A machine's merge does not answer for the rater whom an answer is waiting for.
            implied = confirmed or concepts in self.apart or (len(concepts) == 1 and not voted)
        return "implied" if implied or None in concepts else "open"
