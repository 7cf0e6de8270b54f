"""Gold sets: their settings, documents, progress and frozen versions."""

from typing import Any

import django_filters
from django.db.models import Count
from django.forms import model_to_dict
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation.gold import labels, progress, relation_labels, sets, versions
from curation.log import MAX_RATERS
from curation.models import GoldSet, GoldVersion, Prediction
from curation.models.gold import Machine
from curation.views.api.gold.shapes import GoldRelationLabel
from curation.views.gold.forms import GoldSetForm, SampleForm
from kg.annotated.records import MAX_LABEL_LENGTH
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api import errors, inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window


class Label(inputs.Input):
    name = serializers.CharField(max_length=MAX_LABEL_LENGTH)
    colour = serializers.RegexField(labels.COLOUR_PATTERN, default=labels.COLOURS[-1])
    key = serializers.RegexField(labels.KEY_PATTERN, allow_blank=True, default="")
    types = inputs.texts(default=list, help_text="A machine's marks of these types get the label.")


class Preset(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    labels = Label(many=True)
    guidelines = serializers.CharField()


class GoldSetSummary(serializers.ModelSerializer):
    labels = Label(many=True)
    relation_labels = GoldRelationLabel(many=True)

    class Meta:
        model = GoldSet
        fields = [
            *("id", "name", "labels", "allows_overlaps", "raters_per_document", "shared_percent"),
            *("passage_length", "suggestions", "uncertain_first", "practice", "practice_size"),
            *("relation_labels", "guidelines", "created_at"),
        ]


class RaterProgress(serializers.Serializer):
    name = serializers.CharField()
    takes_work = serializers.BooleanField()
    finished = serializers.IntegerField()
    without_entities = serializers.IntegerField(source="empty")
    unfinished = serializers.IntegerField()
    seconds = serializers.FloatField(allow_null=True)
    practice_f1 = serializers.FloatField(allow_null=True)


class GoldSetDetail(GoldSetSummary):
    practice = serializers.IntegerField(source="practice_id", allow_null=True)
    annotators = inputs.texts()
    documents = serializers.IntegerField()
    passages = serializers.IntegerField()
    complete = serializers.IntegerField(help_text="Passages that have all their raters.")
    disputes = serializers.IntegerField()
    raters = RaterProgress(many=True)
    predicted = serializers.DictField(child=serializers.IntegerField(), help_text="By machine.")
    work_left = serializers.IntegerField(allow_null=True, help_text="Null unless you annotate it.")

    class Meta(GoldSetSummary.Meta):
        fields = [
            *GoldSetSummary.Meta.fields,
            *("annotators", "documents", "passages", "complete", "disputes", "raters"),
            *("predicted", "work_left"),
        ]


class GoldSetFilter(django_filters.FilterSet):
    name = django_filters.CharFilter()


class GoldSettings(inputs.Input):
    name = serializers.CharField(required=False)
    annotators = serializers.SlugRelatedField(
        "username", queryset=sets.possible_annotators(), many=True, required=False
    )
    labels = serializers.ListField(child=Label(), required=False)
    relation_preset = serializers.ChoiceField(
        list(relation_labels.PRESETS), required=False, help_text="Adds its relation labels."
    )
    relation_labels = serializers.ListField(child=GoldRelationLabel(), required=False)
    guidelines = serializers.CharField(required=False, allow_blank=True)
    allows_overlaps = serializers.BooleanField(required=False)
    raters_per_document = inputs.number(1, MAX_RATERS, required=False)
    shared_percent = inputs.number(0, 100, required=False, help_text="The others get one rater.")
    passage_length = inputs.number(0, required=False, help_text="0 keeps documents whole.")
    suggestions = serializers.ChoiceField(["", *Machine.values], required=False)
    uncertain_first = serializers.BooleanField(required=False)
    practice = inputs.number(required=False, allow_null=True, help_text="A frozen version's id.")
    practice_size = inputs.number(0, required=False)


class NewGoldSet(GoldSettings):
    name = serializers.CharField()
    preset = serializers.ChoiceField(
        list(labels.PRESETS),
        default="own",
        help_text="Gives the labels and guidelines, unless you do.",
    )


class Annotator(serializers.Serializer):
    username = serializers.CharField()


class Sample(inputs.Input):
    corpus = inputs.number()
    count = inputs.number(1, sets.MAX_SAMPLE)
    seed = inputs.number(0, default=0)
    unseen_only = serializers.BooleanField(default=False, help_text="Only dev and test documents.")


class Sampled(serializers.Serializer):
    added = serializers.IntegerField()


class FrozenVersion(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", allow_null=True)
    statistics = serializers.DictField()

    class Meta:
        model = GoldVersion
        fields = ["id", "number", "digest", "author", "created_at", "statistics"]


def set_of(pk: int) -> GoldSet:
    return get_object_or_404(GoldSet, pk=pk)


def _detail(user: User, found: GoldSet) -> dict[str, Any]:
    predicted = Prediction.objects.filter(gold_document__gold_set=found).values_list("machine")
    raters = progress.of_raters(found)
    return (vars(found) | progress.of_set(found)) | {
        "annotators": sorted(sets.annotators_of(found).values_list("name", flat=True)),
        "raters": [vars(rater) | {"practice_f1": score and score.f1} for rater, score in raters],
        "predicted": dict(predicted.annotate(Count("pk"))),
        "work_left": progress.work_left(user, found),
    }


def _saved(user: User, found: GoldSet, given: dict[str, Any]) -> dict[str, Any]:
    if "labels" in given:
        found.labels = [labels.tidied(**label) for label in given["labels"]]
    labels.check(found.labels)
    own = [relation_labels.tidied(**x) for x in given.get("relation_labels", found.relation_labels)]
    relation_labels.check(own)
    added = relation_labels.PRESETS.get(given.get("relation_preset", ""), {})
    found.relation_labels = relation_labels.extended(own, added)
    form = GoldSetForm(model_to_dict(found) | given, instance=found)
    errors.check(form)
    return _detail(user, sets.save(user, found, form.cleaned_data["annotators"]))


@operation(Preset, paged=True)
def list_gold_presets(request: Request) -> Window:
    """List the presets of labels and guidelines."""
    return Window.over(
        [
            preset._asdict() | {"name": name, "labels": labels.preset_labels(name)}
            for name, preset in labels.PRESETS.items()
        ]
    )


@operation(Annotator, role=Role.CURATOR, paged=True)
def list_annotators(request: Request) -> Rows:
    """List the people who can be made a set's annotators."""
    return Rows(sets.possible_annotators(), ["username"])


@operation(GoldSetSummary, paged=True, filters=GoldSetFilter)
def list_gold_sets(request: Request) -> Rows:
    """List the gold sets."""
    return Rows(GoldSet.objects.all())


@operation(GoldSetDetail, role=Role.CURATOR, body=NewGoldSet, status=201)
def create_gold_set(request: Request, preset: str, **given: Any) -> dict[str, Any]:
    """Create a gold set."""
    return _saved(request.user, sets.from_preset(preset), given)


@operation(GoldSetDetail)
def get_gold_set(request: Request, pk: int) -> dict[str, Any]:
    """A gold set's settings and progress."""
    return _detail(request.user, set_of(pk))


@operation(GoldSetDetail, role=Role.CURATOR, body=GoldSettings)
def change_gold_set(request: Request, pk: int, **given: Any) -> dict[str, Any]:
    """Change the settings that you name."""
    with sets.leading(request.user):
        found = set_of(pk)
        annotators = [rater.user_id for rater in sets.annotators_of(found)]
        return _saved(request.user, found, {"annotators": annotators} | given)


@operation(role=Role.ADMIN)
def delete_gold_set(request: Request, pk: int) -> None:
    """Delete a set in which nobody has annotated or ruled."""
    sets.delete(request.user, set_of(pk))


@operation(Sampled, role=Role.CURATOR, body=Sample)
def sample_documents(request: Request, pk: int, **given: Any) -> dict[str, int]:
    """Add documents from a corpus, chosen at random."""
    found, form = set_of(pk), SampleForm(given)
    errors.check(form)
    return {"added": sets.sample(request.user, found, **form.cleaned_data)}


@operation(FrozenVersion, paged=True)
def list_gold_versions(request: Request, pk: int) -> Rows:
    """List a set's frozen versions, newest first."""
    return Rows(set_of(pk).versions.select_related("author"), ["-number"])


@operation(FrozenVersion, role=Role.CURATOR)
def freeze(request: Request, pk: int) -> GoldVersion:
    """Freeze the settled documents.

    If nothing has changed since the newest version, that one is the answer.
    """
    return versions.freeze(request.user, set_of(pk))


@operation(FrozenVersion)
def get_gold_version(request: Request, pk: int, number: int) -> GoldVersion:
    """A frozen version's statistics. Its marks come by export."""
    return get_object_or_404(GoldVersion, gold_set=pk, number=number)
