"""The concept table, bulk actions, the hierarchy, subsets and saved views."""

from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from curation import history
from curation.leading.dashboard import by_status
from curation.models import SavedView, Subset
from curation.scope import Scope
from curation.terminology import bulk, editing, subsets, table
from curation.views.api.history import LogLine, line_of
from curation.views.terminology.hierarchy import nodes, tree_at
from kg import jobs
from kg.graph import store
from kg.graph.members import STATUSES
from kg.models import Job
from kg.views.api.jobs import JobState, started, starts_job
from kg.views.api.shapes import ConceptId, ConceptSummary
from mlpipeline.mapping import create_suggesting
from termloom.accounts.access import Request
from termloom.accounts.models import Role
from termloom.api import inputs
from termloom.api.operations import operation
from termloom.api.paging import Rows, Window


def concept_ids(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=ConceptId(), max_length=subsets.MAX_LISTED, **options)


class Criteria(inputs.Input):
    q = serializers.CharField(required=False, help_text="Words of a term.")
    type = serializers.CharField(required=False, help_text="A broad or a finer type.")
    status = serializers.ChoiceField(STATUSES, required=False)
    vocabulary = inputs.number(required=False, help_text="The source that lists a term of it.")
    corpus = inputs.number(required=False)
    subset = inputs.number(required=False)
    branch = serializers.CharField(required=False, help_text="A concept's id: it and all below.")
    min_terms = inputs.number(0, required=False)
    min_mentions = inputs.number(0, required=False)
    max_mentions = inputs.number(0, required=False)
    unlisted = serializers.BooleanField(required=False, help_text="In no vocabulary.")
    changed = serializers.BooleanField(required=False, help_text="By the last run.")


class ConceptChoice(Criteria):
    order = serializers.ChoiceField(["id", "mentions"], default="id")


class NewConcept(inputs.Input):
    text = serializers.CharField()
    type = serializers.CharField(source="type_name")
    definition = inputs.optional_text()
    key = inputs.repeat_key(default="")


class BulkAction(inputs.Input):
    key = inputs.repeat_key()
    concepts = concept_ids()
    action = serializers.ChoiceField(list(bulk.ACTIONS.items()))
    value = inputs.optional_text(help_text="For retype, a type. For accept, a vocabulary's id.")


class BulkResult(serializers.Serializer):
    changed = serializers.IntegerField(allow_null=True)
    unchanged = serializers.IntegerField(allow_null=True)
    job = JobState(allow_null=True, help_text="Does the work for over 100 concepts.")


class Suggesting(inputs.Input):
    vocabulary = inputs.number()
    concepts = concept_ids()


class Level(serializers.Serializer):
    under = ConceptId(required=False, help_text="Leave it out for the top.")


class Node(serializers.Serializer):
    concept = ConceptSummary()
    children = serializers.IntegerField()


class Selection(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    author = serializers.CharField(source="author.username")
    criteria = serializers.DictField(allow_null=True)


class SubsetDetail(serializers.Serializer):
    subset = Selection()
    concepts = serializers.DictField(child=serializers.IntegerField(), help_text="By status.")


class NewView(inputs.Input):
    name = serializers.CharField()
    criteria = Criteria()


class NewSubset(inputs.Input):
    name = serializers.CharField()
    criteria = Criteria(required=False)
    texts = inputs.texts(required=False, help_text="Or concept ids, vocabulary ids and terms.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("criteria" in attrs) == ("texts" in attrs):
            raise serializers.ValidationError("Give either criteria or texts.")
        return attrs


class SubsetChange(inputs.Input):
    add = concept_ids(default=list)
    remove = concept_ids(default=list)


@operation(ConceptSummary, paged=True, query=ConceptChoice)
def list_concepts(request: Request, order: str, **criteria: Any) -> Rows:
    """List the concepts that meet the criteria."""
    states = table.meeting(store.live_version_id() or 0, table.criteria_in(criteria))
    first = ["-mention_count"] if order == "mentions" else []
    return Rows(states.select_related("preferred"), [*first, "concept_id"])


@operation(LogLine, role=Role.CURATOR, body=NewConcept, status=201)
def create_concept(request: Request, key: str, **given: str) -> history.Line:
    """Create a concept of one term."""
    token = inputs.token_for(request.user, key, given)
    return line_of(request.user, editing.create_concept(request.user, **given, token=token).pk)


@operation(BulkResult, role=Role.CURATOR, body=BulkAction)
def act_on_many(request: Request, key: str, **given: Any) -> dict[str, Any]:
    """Set the status or the type of many concepts, or accept their suggested mappings."""
    result = bulk.act(request.user, **given, token=inputs.token_for(request.user, key, given))
    return {"job": jobs.enqueue(result)} if isinstance(result, Job) else result


@starts_job(role=Role.CURATOR, body=Suggesting)
def suggest_mappings(request: Request, vocabulary: int, concepts: list[int]) -> Job:
    """Find a vocabulary's nearest entries for concepts, and queue them as mappings to judge."""
    return started(create_suggesting(vocabulary, concepts, request.user))


@operation(Node, paged=True, query=Level)
def list_hierarchy(request: Request, under: int = 0) -> Window:
    """List one level of the hierarchy."""
    tree = tree_at(version := store.live_version_id() or 0, under)
    return Window.over(
        nodes(version, tree, tree.children.get(under, ()) if under else tree.roots())
    )


@operation(Selection, paged=True)
def list_views(request: Request) -> Rows:
    """List the saved views of the concept table."""
    return Rows(SavedView.objects.select_related("author"))


@operation(Selection, role=Role.CURATOR, body=NewView, status=201)
def save_view(request: Request, name: str, criteria: Any) -> SavedView:
    """Save criteria as a view."""
    return table.save_view(request.user, name, table.criteria_in(criteria))


@operation(role=Role.CURATOR)
def delete_view(request: Request, pk: int) -> None:
    """Delete a view of yours; an admin may delete anyone's."""
    table.delete_view(request.user, get_object_or_404(SavedView, pk=pk))


@operation(Selection, paged=True)
def list_subsets(request: Request) -> Rows:
    """List the subsets."""
    return Rows(Subset.objects.select_related("author"))


@operation(Selection, role=Role.CURATOR, body=NewSubset, status=201)
def create_subset(request: Request, name: str, criteria: Any = None, texts: Any = ()) -> Subset:
    """Make a subset from a filter, a branch or a list."""
    if criteria is not None:
        return subsets.create_subset(request.user, name, criteria=table.criteria_in(criteria))
    listed = subsets.concepts_listed(store.required_version(), "\n".join(texts))
    return subsets.create_subset(request.user, name, concepts=listed)


@operation(SubsetDetail)
def get_subset(request: Request, pk: int) -> dict[str, Any]:
    """A subset and its size. Its concepts are listed with the filter `subset`."""
    counts, _ = by_status(store.live_version_id() or 0, Scope(pk))
    return {"subset": get_object_or_404(Subset, pk=pk), "concepts": counts}


@operation(role=Role.CURATOR, body=SubsetChange)
def change_subset(request: Request, pk: int, add: list[int], remove: list[int]) -> None:
    """Add concepts to a subset, or remove some."""
    subsets.change_subset(request.user, get_object_or_404(Subset, pk=pk), add, remove)


@operation(role=Role.CURATOR)
def update_subset(request: Request, pk: int) -> None:
    """Make a subset hold what its criteria give now."""
    subsets.update_subset(request.user, get_object_or_404(Subset, pk=pk))


@operation(role=Role.CURATOR)
def delete_subset(request: Request, pk: int) -> None:
    """Delete a subset of yours; an admin may delete anyone's."""
    subsets.delete_subset(request.user, get_object_or_404(Subset, pk=pk))
