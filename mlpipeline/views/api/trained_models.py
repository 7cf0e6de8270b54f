"""The trained models, their training data, and the way to them from a term or a judgement."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation import history
from curation.views.api.history import LogLine, page_of_lines
from kg.graph import store
from kg.models import Membership
from mlpipeline import provenance
from mlpipeline.models import StageRun
from termloom.accounts.access import Request
from termloom.api import errors
from termloom.api.operations import PRUNED, operation
from termloom.api.paging import Rows, Window


class TrainedModel(serializers.ModelSerializer):
    record = serializers.DictField(
        source="model_record", allow_null=True, help_text="As in its termloom.json."
    )

    class Meta:
        model = StageRun
        fields = ["id", "name", "job", "record"]


class TrainedModelDetail(TrainedModel):
    report = serializers.DictField(help_text="Its metrics and losses.")

    class Meta(TrainedModel.Meta):
        fields = [*TrainedModel.Meta.fields, "report"]


class Learned(serializers.Serializer):
    document = serializers.IntegerField(source="pk", required=False, help_text="Of a tagger.")
    term = serializers.CharField(required=False, help_text="Of an encoder or a scorer.")
    group = serializers.IntegerField(source="label", required=False, help_text="Of synonyms.")
    held_out = serializers.BooleanField(required=False)


class Trail(serializers.Serializer):
    run = serializers.IntegerField(source="run.pk")
    models = TrainedModel(many=True)
    vocabularies = serializers.SerializerMethodField()

    def get_vocabularies(self, trail: provenance.Trail) -> list[int]:
        return [vocabulary.pk for vocabulary in trail.vocabularies]


class Provenance(serializers.Serializer):
    trail = Trail(allow_null=True, help_text="Null if no run had a part in it.")


def _model(pk: int) -> StageRun:
    return get_object_or_404(provenance.trained_models(), pk=pk)


@operation(TrainedModel, paged=True)
def list_models(request: Request) -> Rows:
    """List the models that were trained, newest first."""
    return Rows(provenance.trained_models().filter(reused=False), ["-pk"])


@operation(TrainedModelDetail)
def get_model(request: Request, pk: int) -> StageRun:
    """How a model was made."""
    return _model(pk)


@operation(Learned, paged=True, responses=PRUNED)
def list_training_data(request: Request, pk: int) -> Window:
    """List the documents or the terms that a model was trained on."""
    model = _model(pk)

    def fetch(count: int, skipped: int) -> list[Any]:
        if (data := provenance.training_data(model, skipped, count)) is None:
            raise errors.Gone("The list was pruned with the model.")
        terms = [row | {"term": row["text"]} for row in data.get("terms", ())]
        return terms or data.get("documents", [])

    return Window(fetch)


@operation(LogLine, paged=True)
def list_decisions_used(request: Request, pk: int) -> Rows:
    """List the judgements that a model learned from, newest first."""
    return page_of_lines(request.user, provenance.decisions_used(_model(pk), request.user))


@operation(Provenance)
def get_term_provenance(request: Request, pk: int) -> dict[str, Any]:
    """The run, models and vocabularies behind a term of the live graph."""
    member = get_object_or_404(Membership, version=store.live_version_id() or 0, term=pk)
    return {"trail": provenance.of_term(member)}


@operation(Provenance)
def get_judgement_provenance(request: Request, pk: int) -> dict[str, Any]:
    """The run and models that raised a judgement's question.

    The judgements behind a relation are listed with the filters `concept` and `other_concept`.
    """
    judgement = get_object_or_404(history.visible_to(request.user), pk=pk)
    return {"trail": provenance.of_judgement(judgement)}
