"""Adjudicating a gold set: one dispute on screen, with the raters' versions side by side."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from curation import log
from curation.gold import blindness, progress, rulings
from curation.gold.editing import Place
from curation.models import Dispute, GoldSet, Ruling
from curation.views.gold import relation_cards
from curation.views.gold.excerpts import excerpt, surroundings
from kg.errors import UserError
from kg.text.spans import Mark, Span
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

CONTEXT_CHARACTERS = 300


@never_cache
@role_required(Role.CURATOR)
def adjudicate(request: Request, pk: int) -> HttpResponse:
    gold_set = get_object_or_404(GoldSet, pk=pk)
    visible = rulings.disputes_for(request.user, gold_set)
    waiting, own = visible.filter(ruling=None), visible.filter(ruling__author=request.user)
    count = waiting.count()
    context = {
        "set": gold_set,
        "count": count,
        "progress": progress.of_set(gold_set),
        "last": Ruling.objects.filter(pk__in=own.values("ruling")).order_by("pk").last(),
    }
    if count:
        place = inputs.number(request.GET, "at") % count
        wanted = inputs.number(request.GET, "dispute")
        if wanted and wanted in (ids := list(waiting.values_list("pk", flat=True))):
            place = ids.index(wanted)
        context |= _card(request, gold_set, waiting[place]) | {"place": place}
    return render(request, "gold/adjudicate.html", context)


def _card(request: Request, gold_set: GoldSet, dispute: Dispute) -> dict[str, object]:
    passage, document = dispute.passage, dispute.passage.gold_document.document
    blindness.insist_on(request.user, document)
    if dispute.is_about_relations:
        places, card = relation_cards.ends(dispute), relation_cards.card(gold_set, dispute)
    else:
        versions = rulings.versions_of(dispute)
        pieces = excerpt(document.text, *([m.span for m in own] for _, own in versions), context=20)
        places = [Span(dispute.start, dispute.end)]
        card = {"versions": [(*each, own) for each, own in zip(versions, pieces, strict=True)]}
    settled = [span for span in rulings.around(dispute)[0] if span not in places]
    shown = surroundings(document.text, Span(dispute.start, dispute.end), CONTEXT_CHARACTERS)
    start, end = max(shown.start, passage.start), min(shown.end, passage.end)
    return card | {
        "dispute": dispute,
        "document": document,
        "identical": rulings.identical_to(request.user, dispute).count(),
        "token": log.new_token(),
        "data": {
            "text": document.text[start:end],
            "offset": start,
            "language": document.language,
            "labels": gold_set.labels,
            "settled": [s for s in settled if start < s.end and s.start < end],
            "places": places,
        },
    }


@require_POST
@role_required(Role.CURATOR)
def rule(request: Request, pk: int, dispute: int) -> HttpResponse:
    gold_set, data = get_object_or_404(GoldSet, pk=pk), request.POST
    found = rulings.disputes_for(request.user, gold_set).filter(pk=dispute).first()
    if found is None:
        raise UserError(gettext("That dispute has changed meanwhile, or is hidden from you."))
    choice, token = inputs.text(data, "choice"), inputs.text(data, "token")
    if found.is_about_relations:
        relations = relation_cards.chosen(gold_set, found, choice, data.getlist("relation"))
        rulings.rule_on_relations(request.user, found, relations, token)
        return _at(pk, "at", inputs.number(data, "at"))
    choices = {str(n): marks for n, (_, marks) in enumerate(rulings.versions_of(found))}
    try:
        drawn = TypeAdapter(list[Place]).validate_json(data.get("drawn") or "[]")
    except ValidationError as error:
        raise UserError(gettext("The form is damaged. Reload the page.")) from error
    choices |= {"drop": []} | ({"drawn": [Mark(*span, "hand") for span in drawn]} if drawn else {})
    if (marks := choices.get(choice)) is None:
        raise UserError(gettext("Pick a version, draw one or drop the spans."))
    settled = rulings.rule(request.user, found, marks, token, identical="identical" in data)
    if settled > 1:
        message = ngettext(
            "That settled %(count)s dispute.", "That settled %(count)s disputes.", settled
        )
        messages.success(request, message % {"count": settled})
    return _at(pk, "at", inputs.number(data, "at"))


def _at(pk: int, name: str, value: int) -> HttpResponse:
    return redirect(reverse("gold_adjudicate", args=[pk], query={name: value}))


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    gold_set, token = get_object_or_404(GoldSet, pk=pk), inputs.text(request.POST, "token")
    return _at(pk, "dispute", rulings.undo(request.user, gold_set, token).pk)
