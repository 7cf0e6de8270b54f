"""Marking a text, tagging files, clustering terms, and the models of a gold set."""

from typing import Any

from rest_framework import serializers

from curation.models.gold import OWN_MACHINES
from curation.views.api.gold.sets import set_of
from kg.models import Job
from kg.views.api.jobs import started, starts_job
from kg.views.api.shapes import ConceptId
from mlpipeline import clustering, tagging
from mlpipeline.gold_training import create_training
from mlpipeline.marking import LONGEST_TEXT, Marking, mark_text
from mlpipeline.predictions import create_prediction
from mlpipeline.views.api.runs import settings_field
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation


class Text(inputs.Input):
    text = serializers.CharField(trim_whitespace=False, max_length=LONGEST_TEXT)


class Found(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    term = serializers.IntegerField(allow_null=True, help_text="Null for an ambiguous name.")
    concept = ConceptId(allow_null=True)
    name = serializers.CharField()
    types = inputs.texts()


class MarkedText(serializers.Serializer):
    graph = Found(many=True, help_text="With the curated graph as the dictionary.")
    seeds = Found(many=True, help_text="With the seed vocabulary alone.")


class TermFiles(inputs.Input):
    files = inputs.files()


class FilesToTag(TermFiles):
    format = serializers.ChoiceField(list(tagging.FORMATS), source="file_format")


class Training(inputs.Input):
    settings = settings_field(default=dict)
    on_all = serializers.BooleanField(default=False, help_text="Hold no document out.")


class Marker(inputs.Input):
    machine = serializers.ChoiceField(OWN_MACHINES)


@operation(MarkedText, body=Text, reads_only=True)
def mark(request: Request, text: str) -> Marking:
    """Mark the concepts in a text.

    Offsets are code points, and an end is exclusive. No model runs, and nothing is stored.
    """
    return mark_text(text)


@starts_job(role=Role.CURATOR, body=FilesToTag)
def tag(request: Request, files: list[Any], file_format: str) -> Job:
    """Tag documents with the latest tagger."""
    job = tagging.create_tagging(file_format, request.user)
    return started(job, files, f"tagged.{file_format}")


@starts_job(role=Role.CURATOR, body=TermFiles)
def cluster(request: Request, files: list[Any]) -> Job:
    """Group a list of terms, one a line, into synonyms."""
    return started(clustering.create_clustering(request.user), files, "groups.tsv")


@starts_job(role=Role.ADMIN, body=Training)
def train_tagger(request: Request, pk: int, settings: dict[str, Any], on_all: bool) -> Job:
    """Freeze a gold set and train the tagger on it."""
    return started(create_training(set_of(pk), settings, on_all=on_all, author=request.user))


@starts_job(role=Role.CURATOR, body=Marker)
def predict(request: Request, pk: int, machine: str) -> Job:
    """Mark a gold set with a machine, to suggest spans or to stand in as a rater."""
    return started(create_prediction(set_of(pk), machine, request.user))
