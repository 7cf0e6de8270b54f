"""Edits to concepts, and restoring a term that cleaning dropped."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rest_framework import serializers

from curation import dropped, history
from curation.mapping.answers import map_concept
from curation.mapping.entries import MATCHES
from curation.models import Judgement
from curation.synonyms import edits
from curation.terminology import editing
from curation.terms.candidates import restore
from curation.views.api.browsing import concept_number
from curation.views.api.history import LogLine, Outcomes, line_of, with_lines
from kg.graph import store
from kg.graph.members import DEPRECATED, STATUSES
from kg.views.api.shapes import ConceptId, TermName
from termloom.accounts.access import Request
from termloom.accounts.models import Role, User
from termloom.api import inputs
from termloom.api.operations import each_of, operation
from termloom.api.paging import Rows, Window

# Each edit's function, and the fields that it takes.
ACTIONS: dict[str, tuple[Callable[..., Judgement], set[str]]] = {
    "merge": (edits.merge, {"target"}),
    "move": (edits.move, {"terms", "target"}),
    "split": (edits.split, {"terms"}),
    "reject": (edits.reject, {"terms"}),
    "prefer": (edits.prefer, {"terms"}),
    "add": (edits.add_term, {"text"}),
    "retype": (edits.set_types, {"types"}),
    "status": (editing.set_status, {"status"}),
    "replace": (partial(editing.set_status, status=DEPRECATED), {"target"}),
    "define": (editing.define, {"text"}),
    "note": (editing.add_note, {"text"}),
    "parent": (editing.set_parent, {"target"}),
    "unparent": (editing.remove_parent, {"target"}),
    "map": (map_concept, {"vocabulary", "match", "code"}),
}


class Edit(inputs.Input):
    action = serializers.ChoiceField(list(ACTIONS))
    target = ConceptId(required=False, help_text="For merge, move, replace, parent and unparent.")
    terms = serializers.ListField(
        child=inputs.number(),
        required=False,
        min_length=1,
        help_text="For move, split, reject and prefer: ids of this concept's terms.",
    )
    text = serializers.CharField(
        required=False, allow_blank=True, help_text="For add, define, note."
    )
    status = serializers.ChoiceField(STATUSES, required=False)
    vocabulary = inputs.number(required=False, help_text="For map: a source's id.")
    match = serializers.ChoiceField(list(MATCHES.items()), required=False)
    code = serializers.CharField(required=False, allow_blank=True, help_text="Empty for no match.")
    types = inputs.texts(required=False, help_text="For retype: broad types.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        wanted = ACTIONS[attrs["action"]][1]
        if attrs.keys() - {"action", "concept", "key"} != wanted:
            names = " and ".join(sorted(wanted))
            raise serializers.ValidationError(f"The action {attrs['action']} takes {names}.")
        return attrs


class KeyedEdit(Edit):
    key = inputs.repeat_key(default="")


class EditOfConcept(Edit):
    concept = ConceptId()


class Edits(inputs.Input):
    key = inputs.repeat_key()
    items = serializers.ListField(child=EditOfConcept(), min_length=1, max_length=inputs.MAX_BATCH)


class DroppedTerm(serializers.Serializer):
    term = TermName()
    reason = serializers.CharField()
    type = serializers.CharField()
    predictions = serializers.IntegerField()
    is_restored = serializers.BooleanField()


class DroppedChoice(serializers.Serializer):
    reason = serializers.CharField(required=False)
    q = serializers.CharField(required=False, source="query", help_text="A part of the string.")


class DropReason(serializers.Serializer):
    reason = serializers.CharField()
    strings = serializers.IntegerField()


class Restoring(inputs.Input):
    type = inputs.optional_text(source="type_name", help_text="By default, the predicted one.")
    key = inputs.repeat_key(default="")


def _record(user: User, token: str, action: str, **given: Any) -> int:
    return ACTIONS[action][0](user, token=token, **given).pk


@operation(LogLine, role=Role.CURATOR, body=KeyedEdit)
def edit_concept(request: Request, curie: str, key: str, **given: Any) -> history.Line:
    """Edit a concept.

    An edit that contradicts another curator has the status disputed, and waits for a ruling.
    """
    given["concept"] = concept_number(curie)
    token = inputs.token_for(request.user, key, given)
    return line_of(request.user, _record(request.user, token, **given))


@operation(Outcomes, role=Role.CURATOR, body=Edits)
def edit_many(request: Request, key: str, items: list[dict[str, Any]]) -> dict[str, Any]:
    """Make many edits in order, each on its own."""
    user = request.user
    outcomes = each_of(
        inputs.with_tokens(user, key, items),
        lambda token, item: {"judgement": _record(user, token, **item)},
    )
    return with_lines(user, outcomes)


@operation(DroppedTerm, paged=True, query=DroppedChoice)
def list_dropped(request: Request, **chosen: str) -> Rows:
    """List the predicted strings that cleaning kept out, the most frequent first."""
    return Rows(dropped.dropped_from(store.live_version_id() or 0, **chosen), dropped.ORDER)


@operation(DropReason, paged=True)
def list_drop_reasons(request: Request) -> Window:
    """List the rules that dropped strings."""
    found = dropped.reasons(store.live_version_id() or 0)
    return Window.over([{"reason": reason, "strings": count} for reason, count in found])


@operation(LogLine, role=Role.CURATOR, body=Restoring)
def restore_term(request: Request, pk: int, type_name: str, key: str) -> history.Line:
    """Make a dropped string a term, wherever it is written."""
    token = inputs.token_for(request.user, key, "restore", pk, type_name)
    return line_of(request.user, restore(request.user, pk, type_name, token).pk)
