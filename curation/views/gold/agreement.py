"""The agreement report, and the disagreements behind each of its figures."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy

from curation.gold import agreement, blindness, comparison
from curation.models import GoldSet
from curation.models.gold import Machine
from curation.views.gold.excerpts import around_ends, excerpt, in_words
from kg.models import Document
from kg.text.spans import MATCHINGS
from kg.views import inputs
from termloom.accounts.access import Request

PAGE_ROWS = 50
LISTED_DOCUMENTS = 200
MATCHING_TITLES = {
    "strict": gettext_lazy("Strict: same boundaries and label"),
    "overlap": gettext_lazy("Overlap: same label, boundaries overlap"),
    "boundary": gettext_lazy("Boundary: same boundaries, any label"),
}


def _compared(request: Request, gold_set: GoldSet) -> tuple[list[comparison.Shared], dict]:
    """Until the form is sent, the machines stand in if no two people can be compared."""
    if (matching := request.GET.get("matching", "strict")) not in MATCHINGS:
        raise Http404
    available = comparison.machines_of(gold_set)
    machines = [machine for machine in available if machine in request.GET.getlist("with")]
    shared = comparison.shared_passages(gold_set, request.user, machines)
    if not shared and "matching" not in request.GET:
        machines = available
        shared = comparison.shared_passages(gold_set, request.user, machines)
    choice = "&".join([f"matching={matching}", *(f"with={machine}" for machine in machines)])
    boxes = [(name, Machine(name).label, name in machines) for name in available]
    return shared, {"set": gold_set, "matching": matching, "machines": boxes, "choice": choice}


def as_csv(request: Request, gold_set: GoldSet, shared: list[comparison.Shared]) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="agreement.csv"'}
    content = agreement.as_csv(
        gold_set, shared, comparison.shared_relations(gold_set, request.user)
    )
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


def report(request: Request, pk: int) -> HttpResponse:
    gold_set = get_object_or_404(GoldSet, pk=pk)
    shared, context = _compared(request, gold_set)
    comparison.reveal_figures(request.user, shared)
    if "csv" in request.GET and shared:
        return as_csv(request, gold_set, shared)
    hidden = gold_set.documents.filter(document__in=blindness.hidden_from(request.user))
    context |= {"matchings": MATCHING_TITLES.items(), "hidden": hidden.count()}
    if shared:
        found = agreement.report(shared, gold_set.label_names, context["matching"])
        names, heads = agreement.document_names(gold_set), [*found.labels, agreement.NO_SPAN]
        worst = sorted(found.documents.items(), key=lambda row: (row[1].f1 is None, row[1].f1))
        context |= {
            "report": found,
            "documents": [(pk, names[pk], figure) for pk, figure in worst[:LISTED_DOCUMENTS]],
            "heads": heads,
            "confusion": [(a, [(b, found.confusion[a, b]) for b in heads]) for a in heads],
        }
    if relations := comparison.shared_relations(gold_set, request.user):
        context["relations"] = agreement.report(
            relations, gold_set.relation_names, context["matching"]
        )
    return render(request, "gold/agreement.html", context)


def disagreements(request: Request, pk: int) -> HttpResponse:
    shared, context = _compared(request, get_object_or_404(GoldSet, pk=pk))
    if of_relations := request.GET.get("of") == "relations":
        shared = comparison.shared_relations(context["set"], request.user)
    found = comparison.chosen_differences(
        shared,
        context["matching"],
        raters=request.GET.getlist("rater"),
        document=inputs.number(request.GET, "document"),
        label=request.GET.get("label"),
        cell=request.GET.getlist("cell"),
    )
    page = Paginator(found, PAGE_ROWS).get_page(request.GET.get("page"))
    shown = comparison.reveal_differences(request.user, list(page))
    name, row = ("relation_rows", _relation_row) if of_relations else ("rows", _span_row)
    context |= {"page": page, name: [row(*each) for each in shown]}
    return render(request, "gold/disagreements.html", context)


def _span_row(document: Document, found: comparison.Difference) -> tuple[Any, ...]:
    raters = map(comparison.shown_name, found.shared.raters)
    return document, zip(raters, excerpt(document.text, *found.versions), strict=True)


def _relation_row(document: Document, found: comparison.Difference) -> tuple[Any, ...]:
    versions = ([in_words(document.text, each) for each in own] for own in found.versions)
    excerpts = around_ends(
        document.text, next(each for each in (found.first, found.second) if each)
    )
    return document, excerpts, zip(found.shared.raters, versions, strict=True)
