"""A corpus's co-occurrence network."""

from rest_framework import serializers

from kg.models import Job
from kg.views.api.jobs import started, starts_job
from kg.views.api.shapes import ConceptId
from patents.analysis import exporting, figures, network
from patents.views.api.analysis import AnalysedEntity, analysis_of
from patents.views.shared import MAX_THRESHOLD, corpus_of
from termloom.accounts.access import Request
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Window


class NetworkChoice(serializers.Serializer):
    type = inputs.texts(default=list, source="types", help_text="Genes, unless others are named.")
    threshold = inputs.number(1, MAX_THRESHOLD, default=1, help_text="A link's fewest documents.")


class DrawingChoice(NetworkChoice):
    concept = ConceptId(required=False, help_text="Gives this concept's neighbourhood.")


class NetworkExport(inputs.Input, NetworkChoice):
    format = serializers.ChoiceField(exporting.NETWORK_FORMATS, source="file_format")


class NetworkLink(serializers.Serializer):
    a = ConceptId(source="a.concept")
    a_name = serializers.CharField(source="a.name")
    b = ConceptId(source="b.concept")
    b_name = serializers.CharField(source="b.name")
    weight = serializers.IntegerField(help_text="Documents that have both within two sentences.")


class NetworkNode(serializers.Serializer):
    entity = AnalysedEntity()
    cluster = serializers.IntegerField()
    x = serializers.IntegerField()
    y = serializers.IntegerField()


class DrawnNetwork(serializers.Serializer):
    threshold = serializers.IntegerField()
    heaviest = serializers.IntegerField(help_text="The highest threshold that leaves a link.")
    node_count = serializers.IntegerField(help_text="Drawn or not.")
    link_count = serializers.IntegerField(help_text="Drawn or not; around a concept, its own.")
    nodes = NetworkNode(many=True)
    links = NetworkLink(many=True)


@operation(DrawnNetwork, query=DrawingChoice)
def get_network(
    request: Request, pk: int, types: list[str], threshold: int, concept: int | None = None
) -> network.Drawing:
    """The strongest part of the network, or a neighbourhood, with its clusters and layout."""
    analysis = analysis_of(pk)
    return network.drawing(analysis, figures.chosen_types(analysis, types), threshold, concept)


@operation(NetworkLink, query=NetworkChoice, paged=True)
def list_network_links(request: Request, pk: int, types: list[str], threshold: int) -> Window:
    """List all of the network's links, the heaviest first."""
    analysis = analysis_of(pk)
    links = network.links_of_types(analysis, figures.chosen_types(analysis, types), threshold)
    return Window(
        lambda count, skipped: links.slice(skipped, count).collect().rows(),
        lambda rows: network.named_links(analysis, rows),
    )


@starts_job(body=NetworkExport)
def export_network(
    request: Request, pk: int, file_format: str, types: list[str], threshold: int
) -> Job:
    """Write the whole network at a threshold as GraphML or CSV."""
    job = exporting.create_network_export(
        request.user, corpus_of(pk), file_format, types, threshold
    )
    return started(job, download=f"network.{file_format}")
