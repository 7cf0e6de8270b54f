"""Relation types, importing triples, and reading and deciding a concept's relations."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation import history, log
from curation.relations import Origin
from curation.triples import answers, listing
from curation.views.api.history import LogLine, line_of
from kg import database
from kg.graph import store
from kg.models import ImportedTriple, Job, RelationType, Source
from kg.relations import editing, ends
from kg.views.api.jobs import starts_job
from kg.views.api.shapes import ConceptId, ConceptSummary, Passage
from kg.views.api.sources import Files, format_field, import_files
from kg.views.relations import about_triple, state_of
from mlpipeline.views.api.trained_models import Trail
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window

_ENDS = "Broad semantic types, or groups of them. None means any."


class RelationName(inputs.Input):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField()
    reverse = inputs.optional_text(help_text="As read from the tail. The name again if symmetric.")
    heads = inputs.texts(default=list, help_text=_ENDS)
    tails = inputs.texts(default=list, help_text=_ENDS)


class TripleFiles(Files):
    format = format_field(Source.Kind.TRIPLES)
    relation = inputs.optional_text(help_text="Of rows that name none.")


class WrittenEnd(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()


class WrittenTriple(serializers.Serializer):
    head = WrittenEnd()
    relation = serializers.CharField(source="relation.name")
    tail = WrittenEnd()
    head_matches = serializers.BooleanField(help_text="It names a term of the live graph.")
    tail_matches = serializers.BooleanField()


class Stated(serializers.Serializer):
    relation = RelationName()
    origin = serializers.ChoiceField(list(Origin), source="edge.source")
    imports = serializers.ListField(
        child=serializers.IntegerField(), source="edge.imports", help_text="Sources that have it."
    )
    chance = serializers.FloatField(source="edge.chance", allow_null=True)
    sentences = serializers.IntegerField(source="edge.sentences")
    passages = Passage(many=True)


class Related(Stated):
    head = ConceptId(source="edge.head")
    tail = ConceptId(source="edge.tail")
    wording = serializers.CharField(help_text="The relation or its reverse, from this concept.")
    other = ConceptSummary()


class TripleDetail(Stated):
    head = ConceptSummary()
    tail = ConceptSummary()
    holds = serializers.BooleanField(source="edge.holds", help_text="False if it was rejected.")
    judgements = LogLine(many=True, source="lines")
    trail = Trail(allow_null=True)


class Wording(inputs.Input):
    relation = inputs.optional_text(help_text="Only this relation, or this reverse.")


class Relating(inputs.Input):
    relation = serializers.CharField(help_text="A relation's name, or its reverse.")
    target = ConceptId()
    holds = serializers.BooleanField(default=True, help_text="False rejects the triple.")
    comment = inputs.optional_text(max_length=log.MAX_COMMENT_LENGTH)
    key = inputs.repeat_key(default="")


class Cycle(serializers.Serializer):
    concepts = ConceptSummary(many=True)


@operation(RelationName, paged=True)
def list_relation_types(request: Request) -> Rows:
    """List the relation types."""
    return Rows(RelationType.objects.visible())


@operation(RelationName, role=Role.CURATOR, body=RelationName)
def save_relation_type(request: Request, **given: Any) -> RelationType:
    """Add a relation type; an admin may also change one's reverse, heads and tails."""
    return editing.save_relation_type(request.user, **given)


@starts_job(role=Role.ADMIN, body=TripleFiles)
def import_triples(request: Request, **given: Any) -> Job:
    """Import triples into a new or existing source."""
    return import_files(Source.Kind.TRIPLES, request, **given)


@operation(WrittenTriple, paged=True)
def list_imported_triples(request: Request, pk: int) -> Rows:
    """List a source's triples as it wrote them."""
    found = get_object_or_404(Source.objects.visible(), pk=pk, kind=Source.Kind.TRIPLES)
    own = ImportedTriple.objects.filter(added_by__in=found.finished_imports())
    return Rows(ends.with_matches(store.live_version_id() or 0, own))


@operation(Related, paged=True, query=Wording)
def list_relations(request: Request, curie: str, relation: str) -> Window:
    """List the relations that a concept is the head or the tail of."""

    @database.snapshot()
    def fetch(count: int, skipped: int) -> list[listing.Line]:
        concept = state_of(version := store.live_version_id() or 0, curie).concept_id
        groups = listing.groups_of(version, concept)
        edges = [edge for own in groups if relation in ("", own.wording) for edge in own.edges]
        return listing.lines(request.user, version, concept, edges[skipped:][:count])

    return Window(fetch)


@operation(LogLine, role=Role.CURATOR, body=Relating)
def relate(request: Request, curie: str, relation: str, key: str, **given: Any) -> history.Line:
    """Add or confirm a triple, or reject one."""
    user, concept = request.user, state_of(store.live_version_id() or 0, curie).concept_id
    token = inputs.token_for(user, key, curie, relation, given)
    return line_of(user, answers.relate(user, concept, relation, token=token, **given).pk)


@operation(TripleDetail)
@database.snapshot()
def get_triple(request: Request, head: str, pk: int, tail: str) -> dict[str, Any]:
    """A triple with its sentences, judgements, run and models. `pk` is its relation type's id."""
    return about_triple(request.user, head, pk, tail)


@operation(Cycle, paged=True)
@database.snapshot()
def list_cycles(request: Request) -> Window:
    """List the sets of concepts that lie under one another by is-a."""
    return Window.over([{"concepts": own} for own in listing.cycles(store.live_version_id() or 0)])
