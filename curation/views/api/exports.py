"""The graph and the feedback as files."""

from rest_framework import serializers

from curation import graph_export
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from termloom.accounts.access import Request
from termloom.api import inputs


class GraphExport(inputs.Input):
    format = serializers.ChoiceField(
        [
            (name, f"{each.title}, for {each.purpose}")
            for name, each in graph_export.FORMATS.items()
        ],
        default="tsv",
        source="file_format",
    )


@starts_job(body=GraphExport)
def export_graph(request: Request, file_format: str) -> Job:
    """Export the live graph."""
    job = graph_export.create_graph_export(file_format, request.user)
    return started(job, download=graph_export.download_name(file_format))
