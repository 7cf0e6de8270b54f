"""The concept table: its criteria, the concepts that meet them, and saved views."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from curation.is_a import branch
from curation.models import SavedView
from curation.scope import Scope
from kg.errors import UserError
from kg.graph import lookup, search
from kg.graph.members import STATUSES
from kg.importing import checked_name
from kg.models import (
    ChangedConcept,
    ConceptState,
    Correction,
    GraphVersion,
    Membership,
    Occurrence,
    Source,
    VocabularyEntry,
)
from kg.text.keys import MAX_TERM_LENGTH, term_key
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

Criteria = Mapping[str, Any]
ORDERS: dict[str, list[Any]] = {
    "-mentions": ["-mention_count"],
    "mentions": ["mention_count"],
    "name": [Lower("preferred__text")],
    "-name": [Lower("preferred__text").desc()],
    "-terms": ["-term_count"],
    "terms": ["term_count"],
    "status": ["status"],
    "-status": ["-status"],
    "type": ["types"],
    "-type": ["-types"],
    "id": [],
    "-id": ["-concept_id"],
}


def _number() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=0, max_value=10**15)


class CriteriaForm(forms.Form):
    q = forms.CharField(required=False, max_length=MAX_TERM_LENGTH)
    type = forms.CharField(required=False)
    status = forms.ChoiceField(required=False, choices=[(s, s) for s in STATUSES])
    vocabulary = _number()
    corpus = _number()
    subset = _number()
    branch = forms.CharField(required=False)
    min_terms = _number()
    min_mentions = _number()
    max_mentions = _number()
    unlisted = forms.BooleanField(required=False)
    changed = forms.BooleanField(required=False)
    offers = _number()  # the vocabulary whose suggestions are shown
    order = forms.ChoiceField(required=False, choices=[(name, name) for name in ORDERS])


def criteria_in(data: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are set."""
    form = CriteriaForm(data)
    for name, errors in form.errors.items():
        raise UserError(
            _("The filter '{name}' is not valid. {reason}").format(name=name, reason=errors[0])
        )
    return {n: v for n, v in form.cleaned_data.items() if v not in (None, "") and v is not False}


def _holding(text: str, *fields: str) -> Q:
    """SQLite cannot look into a JSON list, and only its text has escapes."""
    spellings = {json.dumps(text, ensure_ascii=escaped) for escaped in (True, False)}
    return Q(*((f"{f}__icontains", each) for f in fields for each in spellings), _connector=Q.OR)


def _conditions(version: int, criteria: Criteria) -> list[Any]:
    members = Membership.objects.filter(version=version, concept=OuterRef("concept"))
    found: list[Any] = []
    if words := term_key(criteria.get("q", "")).split():
        found.append(Exists(members.filter(*(Q(term__key__icontains=word) for word in words))))
        if (terms := search.few_terms_with(version, criteria["q"])) is not None:
            holding = Membership.objects.filter(version=version, term__in=terms)
            found.append(Q(concept__in=holding.values("concept")))
    if name := criteria.get("type"):
        found.append(_holding(name, "types", "finer_types"))
    if pk := criteria.get("vocabulary"):
        name = Source.objects.filter(pk=pk).values_list("name", flat=True).first() or "\t"
        listing = VocabularyEntry.objects.filter(vocabulary=pk, text=OuterRef("term__text"))
        found.append(Exists(members.filter(_holding(name, "codes") | Exists(listing))))
    if pk := criteria.get("corpus"):
        where = {"term": OuterRef("term"), "document__listings__corpus": pk}
        marked = Occurrence.objects.filter(tagging__graphversion=version, **where)
        added = Correction.objects.filter(version=version, **where).exclude(spans=[])
        found.append(Exists(members.filter(Exists(marked) | Exists(added), count__gt=0)))
    if curie := criteria.get("branch"):
        if (top := lookup.by_id(version, [curie]).get(curie)) is None:
            raise UserError(_("The graph has no concept {concept}.").format(concept=curie))
        found.append(Q(concept__in=branch(version, top.concept_id)))
    if criteria.get("unlisted"):
        found.append(~Exists(members.filter(origin=Membership.Origin.VOCABULARY)))
    if criteria.get("changed"):
        changed = ChangedConcept.objects.filter(version=version, concept=OuterRef("concept"))
        found.append(Exists(changed))
    plain = {
        "status": "status",
        "min_terms": "term_count__gte",
        "min_mentions": "mention_count__gte",
        "max_mentions": "mention_count__lte",
    }
    return found + [Q((test, criteria[name])) for name, test in plain.items() if name in criteria]


def meeting(version: int, criteria: Criteria) -> QuerySet[ConceptState]:
    states = Scope(criteria.get("subset")).states(version).filter(*_conditions(version, criteria))
    return states.order_by(*ORDERS[criteria.get("order", "-mentions")], "concept_id")


def count_meeting(version: int, criteria: Criteria) -> int:
    if criteria.keys() - {"order", "offers"}:
        return meeting(version, criteria).count()
    return (
        GraphVersion.objects.filter(pk=version).values_list("concept_count", flat=True).first() or 0
    )


def concepts_meeting(version: int, criteria: Criteria) -> list[int]:
    return list(meeting(version, criteria).values_list("concept", flat=True))


def save_view(user: User, name: str, criteria: Criteria) -> SavedView:
    """Saving under a name of your own replaces that view."""
    require(user, Role.CURATOR)
    given = {"author": user, "criteria": criteria}
    view = SavedView.objects.get_or_create(name=checked_name(name), defaults=given)[0]
    if view.author != user:
        raise UserError(
            _("{person} has a view of that name. Choose another.").format(
                person=view.author.username
            )
        )
    view.criteria = criteria
    view.save()
    return view


def delete_view(user: User, view: SavedView) -> None:
    require(user, Role.CURATOR)
    if view.author != user and not user.is_admin:
        raise PermissionDenied(_("Only who saved a view, or an admin, can delete it."))
    view.delete()
