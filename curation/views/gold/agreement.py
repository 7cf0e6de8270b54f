"""The agreement report, and the disagreements behind each of its figures."""

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from curation.gold import agreement, blindness, comparison
from curation.gold.comparison import MACHINE_NAMES
from curation.models import GoldSet, Prediction
from curation.models.gold import Machine
from curation.views.gold.excerpts import excerpt
from kg.models import Document
from kg.text.spans import MATCHINGS
from kg.views import inputs
from termloom.accounts.access import Request

PAGE_ROWS = 50
LISTED_DOCUMENTS = 200


def _compared(request: Request, gold_set: GoldSet) -> tuple[list[comparison.Shared], dict]:
    """Until the form is sent, the machines stand in if no two people can be compared."""
    if (matching := request.GET.get("matching", "strict")) not in MATCHINGS:
        raise Http404
    predicted = Prediction.objects.filter(gold_document__gold_set=gold_set)
    available = sorted(set(predicted.values_list("machine", flat=True)))
    machines = [machine for machine in available if machine in request.GET.getlist("with")]
    shared = comparison.shared_passages(gold_set, request.user, machines)
    if not shared and "matching" not in request.GET:
        machines = available
        shared = comparison.shared_passages(gold_set, request.user, machines)
    choice = "&".join([f"matching={matching}", *(f"with={machine}" for machine in machines)])
    boxes = [(name, Machine(name).label, name in machines) for name in available]
    return shared, {"set": gold_set, "matching": matching, "machines": boxes, "choice": choice}


def report(request: Request, pk: int) -> HttpResponse:
    gold_set = get_object_or_404(GoldSet, pk=pk)
    shared, context = _compared(request, gold_set)
    # A rater who could reopen after reading their figures could work out the other's marks.
    own = {s.document for s in shared if request.user.username in s.raters and s.is_between_people}
    blindness.reveal(request.user, Document.objects.only("text_hash").in_bulk(own).values())
    if "csv" in request.GET and shared:
        headers = {"Content-Disposition": 'attachment; filename="agreement.csv"'}
        content = agreement.as_csv(gold_set, shared)
        return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)
    hidden = gold_set.documents.filter(document__in=blindness.hidden_from(request.user))
    context |= {"matchings": MATCHINGS.items(), "hidden": hidden.count()}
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
    return render(request, "gold/agreement.html", context)


def _wanted(
    request: Request, shared: list[comparison.Shared], matching: str
) -> list[comparison.Difference]:
    query, document = request.GET, inputs.number(request.GET, "document")
    raters = tuple(query.getlist("rater"))
    shared = [s for s in shared if raters in ((), s.raters) and document in (0, s.document)]
    if cell := tuple(query.getlist("cell")):
        return [d for d in comparison.differences(shared, "strict") if d.labels == cell]
    found = comparison.differences(shared, matching)
    return [d for d in found if query.get("label") in (None, *d.labels)]


def disagreements(request: Request, pk: int) -> HttpResponse:
    shared, context = _compared(request, get_object_or_404(GoldSet, pk=pk))
    found = _wanted(request, shared, context["matching"])
    page = Paginator(found, PAGE_ROWS).get_page(request.GET.get("page"))
    documents = Document.objects.in_bulk({each.shared.document for each in page})
    by_people = {d.shared.document for d in page if not MACHINE_NAMES.issuperset(d.shared.raters)}
    withheld = by_people - blindness.reveal(request.user, (documents[pk] for pk in by_people))
    rows = []
    for each in page:
        if (document := documents[each.shared.document]).pk not in withheld:
            pieces = excerpt(document.text, *each.versions)
            rows.append((document, zip(each.shared.raters, pieces, strict=True)))
    return render(request, "gold/disagreements.html", context | {"page": page, "rows": rows})
