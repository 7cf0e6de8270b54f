"""Importing and exporting gold sets."""

from typing import Any

from rest_framework import serializers

from curation.gold import label_maps
from curation.gold.exporting import EVERY_RATER, create_export
from curation.gold.importing import create_import
from curation.views.api.gold.sets import set_of
from kg.annotated import raters, reading, writing
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs


def _renames() -> serializers.ListField:
    return inputs.texts(default=list, help_text="Each is OLD=NEW, or OLD= to drop a label.")


class GoldFiles(inputs.Input):
    files = inputs.files()
    name = serializers.CharField(help_text="Of a new or existing gold set.")
    annotator = inputs.optional_text(help_text="Whose work it is; nobody's for finished gold.")
    format = serializers.ChoiceField(["", *reading.FORMATS], default="", source="file_format")
    layout = serializers.ChoiceField(["", *raters.LAYOUTS], default="")
    empty_is_unfinished = serializers.BooleanField(default=False)
    as_suggestions = serializers.BooleanField(
        default=False, help_text="The spans are a machine's, for annotators to check."
    )
    first_sentence = inputs.optional_text(help_text="The one that starts each CoNLL document.")
    table = serializers.FileField(required=False, help_text="Each document's id, date and file.")
    map = _renames()


class GoldExport(inputs.Input):
    format = serializers.ChoiceField(list(writing.FORMATS), source="file_format")
    version = inputs.number(0, default=0, help_text="A frozen version's number.")
    annotator = inputs.optional_text(
        help_text=f"One annotator's own work; {EVERY_RATER} for each's."
    )
    split = serializers.BooleanField(default=False, help_text="Into train, dev and test.")
    map = _renames()


@starts_job(role=Role.ADMIN, body=GoldFiles)
def import_gold(request: Request, name: str, files: list[Any], **options: Any) -> Job:
    """Import annotated files into a gold set."""
    tables = {"table": options.pop("table")} if "table" in options else {}
    mapping = label_maps.parse(options.pop("map"))
    return started(
        create_import(name, [], request.user, mapping=mapping, **options), files, **tables
    )


@starts_job(role=Role.CURATOR, body=GoldExport)
def export_gold(request: Request, pk: int, **options: Any) -> Job:
    """Export a set: adjudicated as it stands, frozen, or by annotator.

    Documents that you have yet to rate are left out.
    """
    mapping = label_maps.parse(options.pop("map"))
    job, download = create_export(request.user, set_of(pk), mapping=mapping, **options)
    return started(job, download=download)
