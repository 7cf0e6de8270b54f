"""STRING tables, and comparing a corpus's network with one."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from patents.analysis import figures, string_tables
from patents.models import StringTable
from patents.views.api.analysis import AnalysedEntity, analysis_of
from patents.views.api.network import NetworkChoice
from patents.views.string_tables import stored
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows


class StringTableSummary(serializers.ModelSerializer):
    class Meta:
        model = StringTable
        fields = ["id", "name", "link_count", "created_at"]


class StringFile(inputs.Input):
    file = serializers.FileField()


class GeneChoice(NetworkChoice):
    gene = inputs.optional_text(help_text="As the table names it; by default its best linked.")


class ComparedNeighbour(serializers.Serializer):
    name = serializers.CharField()
    entity = AnalysedEntity(allow_null=True)
    weight = serializers.IntegerField(help_text="0 if the network has no such link.")
    score = serializers.FloatField(help_text="0 if the table has no such link.")
    rank = serializers.IntegerField(allow_null=True, help_text="In the other list.")


class NeighbourOverlap(serializers.Serializer):
    top = serializers.IntegerField()
    ours = serializers.IntegerField()
    theirs = serializers.IntegerField()
    shared = inputs.texts()


class StringComparison(serializers.Serializer):
    gene = serializers.CharField()
    entity = AnalysedEntity(allow_null=True)
    genes = inputs.texts()
    unmatched = inputs.texts(help_text="The table's genes that the corpus does not mention.")
    comparable = serializers.IntegerField(help_text="The table's links between mentioned genes.")
    found = serializers.IntegerField(help_text="Those of them that the network has.")
    overlaps = NeighbourOverlap(many=True)
    ours = ComparedNeighbour(many=True)
    theirs = ComparedNeighbour(many=True)


@operation(StringTableSummary, paged=True)
def list_string_tables(request: Request) -> Rows:
    """List the uploaded STRING tables, newest first."""
    return Rows(StringTable.objects.defer("links"), ["-pk"])


@operation(StringTableSummary, role=Role.CURATOR, body=StringFile, status=201)
def upload_string_table(request: Request, file: Any) -> StringTable:
    """Keep the text-mining links of a network exported from STRING."""
    return stored(request.user, file)


@operation(role=Role.CURATOR)
def delete_string_table(request: Request, pk: int) -> None:
    """Delete a STRING table."""
    string_tables.delete_table(request.user, get_object_or_404(StringTable, pk=pk))


@operation(StringComparison, query=GeneChoice)
def compare_with_string(
    request: Request, pk: int, table: int, types: list[str], threshold: int, gene: str
) -> string_tables.Comparison:
    """A gene's top 10 and 30 neighbours in a corpus and in a STRING table."""
    analysis, found = analysis_of(pk), get_object_or_404(StringTable, pk=table)
    chosen = figures.chosen_types(analysis, types)
    return string_tables.compare(analysis, found, chosen, threshold, gene)
