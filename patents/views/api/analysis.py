"""A corpus's analysis: its state, entities, groups of documents and tables."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers

from kg.models import Job, Source
from kg.views.api.jobs import JobState, starts_job
from kg.views.api.shapes import ConceptId
from patents.analysis import evidence, exporting, figures, state
from patents.analysis.making import start_analysis
from patents.models import Analysis
from patents.views import analysis as pages
from patents.views.shared import corpus_of
from termloom.accounts.access import Request
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window


class TypeTotal(serializers.Serializer):
    type = serializers.CharField()
    mentions = serializers.IntegerField()
    concepts = serializers.IntegerField()
    documents = serializers.IntegerField()


class AnalysisTotals(serializers.Serializer):
    documents = serializers.IntegerField()
    unread = serializers.IntegerField(help_text="Left out: the live run did not read them.")
    repeated = serializers.IntegerField(help_text="Left out: an application's other publications.")
    dated = serializers.IntegerField()
    families = serializers.IntegerField()
    concepts = serializers.IntegerField()
    mentions = serializers.IntegerField()
    links = serializers.IntegerField(help_text="Between concepts of any types.")
    types = TypeTotal(many=True)


class AnalysisSummary(serializers.Serializer):
    corpus = serializers.IntegerField(source="corpus.pk")
    name = serializers.CharField(source="corpus.name")
    made_at = serializers.DateTimeField(source="analysis.made_at", allow_null=True)
    totals = AnalysisTotals(source="analysis.summary", allow_null=True)


class AnalysisState(AnalysisSummary):
    changes = inputs.texts(help_text="Why it is out of date. Empty if it is not.")
    job = JobState(allow_null=True, help_text="A count that is under way, or that stopped early.")


class AnalysedEntity(serializers.Serializer):
    id = ConceptId(source="concept")
    name = serializers.CharField()
    types = inputs.texts()
    mentions = serializers.IntegerField()
    documents = serializers.IntegerField()


class EntityChoice(serializers.Serializer):
    q = inputs.optional_text(help_text="Words of one of its terms, or its id.")
    type = inputs.texts(default=list, source="types")
    order = serializers.ChoiceField(figures.ORDERS, default="mentions")


class GroupFigures(serializers.Serializer):
    documents = serializers.IntegerField()
    share = serializers.FloatField()
    means = serializers.DictField(
        child=serializers.FloatField(), help_text="Different entities in a document, by type."
    )


class DocumentGroup(GroupFigures):
    name = serializers.CharField(source="label", help_text="Empty for those that have none.")


class GroupChoice(serializers.Serializer):
    by = serializers.ChoiceField(figures.GROUPINGS)


class PassagePiece(serializers.Serializer):
    text = serializers.CharField()
    concept = ConceptId(allow_null=True)


class FoundDocument(serializers.Serializer):
    document = serializers.IntegerField()
    identifier = serializers.CharField()
    title = serializers.CharField()
    date = serializers.DateField(allow_null=True)
    assignees = inputs.texts()
    mentions = serializers.IntegerField()
    start = serializers.IntegerField(help_text="Of the passage's first mention, in the document.")
    passage = PassagePiece(many=True, source="pieces")


class MentionChoice(serializers.Serializer):
    concept = ConceptId()
    near = ConceptId(required=False, help_text="Only where this is within two sentences of it.")


class TableChoice(serializers.Serializer):
    name = serializers.ChoiceField(exporting.TABLES)


def analysis_of(pk: int) -> Analysis:
    return state.needed(corpus_of(pk))


@operation(AnalysisSummary, paged=True)
def list_analyses(request: Request) -> Rows:
    """List the corpora, each with the totals of its last count."""

    def present(page: list[Source]) -> list[dict[str, object]]:
        found = state.analyses_of(page)
        return [{"corpus": corpus, "analysis": found.get(corpus.pk)} for corpus in page]

    return Rows(state.corpora(), present=present)


@operation(AnalysisState)
def get_analysis(request: Request, pk: int) -> state.State:
    """A corpus's totals, and whether they are out of date.

    All of an analysis's operations answer from the count that this one describes.
    """
    return state.state_of(corpus_of(pk))


@starts_job()
def analyse_corpus(request: Request, pk: int) -> Job:
    """Count what the live graph has in a corpus."""
    return start_analysis(request.user, corpus_of(pk))


@operation(AnalysedEntity, query=EntityChoice, paged=True)
def list_analysis_entities(
    request: Request, pk: int, q: str, types: list[str], order: str
) -> Window:
    """List or search a corpus's entities, the most frequent first."""
    rows = figures.ranked(analysis_of(pk), types, order, q)
    return Window(lambda count, skipped: figures.as_entities(rows.slice(skipped, count)))


@operation(DocumentGroup, query=GroupChoice, paged=True)
def list_analysis_groups(request: Request, pk: int, by: str) -> Window:
    """List a corpus's years, assignees or IPC subclasses."""
    analysis = analysis_of(pk)
    return Window(lambda count, skipped: figures.groups(analysis, by, count, skipped))


@operation(FoundDocument, query=MentionChoice, paged=True)
def list_analysis_documents(request: Request, pk: int, concept: int, near: int = 0) -> Window:
    """List the documents that mention a concept, or the evidence for a link; newest first.

    Documents that you have yet to rate are left out.
    """
    given = request.user, analysis_of(pk), concept
    return Window((evidence.of_link(*given, near) if near else evidence.of_concept(*given)).page)


@operation(query=TableChoice, responses={(200, "text/csv"): OpenApiTypes.STR})
def download_analysis_table(request: Request, pk: int, name: str) -> HttpResponse:
    """One of an analysis's tables, as CSV."""
    return pages.table(request, pk, name)
