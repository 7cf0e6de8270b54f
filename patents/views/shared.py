"""What the pages of an analysis have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from kg import jobs
from kg.exporting import csv_bytes
from kg.graph import ledger, store
from kg.models import Source
from kg.views import inputs
from patents.analysis import figures, state
from patents.analysis.evidence import Findings
from patents.analysis.exporting import Table
from patents.models import Analysis
from termloom.accounts.access import Request

PAGE_ROWS = 25
MAX_THRESHOLD = 10**9

Context = dict[str, Any]


def corpus_of(pk: int) -> Source:
    return get_object_or_404(state.corpora(), pk=pk)


def concept_of(curie: str) -> int:
    if not (concept := ledger.parse_curie(curie)):
        raise Http404
    return concept


def analysis_page(template: str) -> Callable[[Callable[..., Context | HttpResponse]], Any]:
    """The view gets the corpus's analysis and gives a context. Without one, the page offers it."""

    def decorate(view: Callable[..., Context | HttpResponse]) -> Any:
        @wraps(view)
        def page(request: Request, pk: int, **arguments: Any) -> HttpResponse:
            now = state.state_of(corpus_of(pk))
            own = view(request, now.analysis, **arguments) if now.analysis else {}
            if isinstance(own, HttpResponse):
                return own
            own |= now._asdict() | {
                "has_graph": store.live_version_id(),
                "worker_is_alive": now.job and jobs.worker_is_alive(),
            }
            return render(request, f"patents/{template if now.analysis else 'base'}.html", own)

        return page

    return decorate


def network_choice(request: Request, analysis: Analysis) -> tuple[list[str], int]:
    """The types and the threshold, which is 0 if none was asked for."""
    data = request.POST if request.method == "POST" else request.GET
    threshold = min(inputs.number(data, "threshold"), MAX_THRESHOLD)
    return figures.chosen_types(analysis, data.getlist("type")), threshold


def findings_page(request: Request, found: Findings) -> Context:
    skipped = min(inputs.number(request.GET, "after"), len(found.rows))
    return {
        "findings": found.page(PAGE_ROWS, skipped),
        "found": len(found.rows),
        "hidden": found.hidden,
        "previous": max(skipped - PAGE_ROWS, 0) if skipped else None,
        "next": skipped + PAGE_ROWS if skipped + PAGE_ROWS < len(found.rows) else None,
    }


def as_csv(name: str, table: Table) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return HttpResponse(csv_bytes(*table), content_type="text/csv; charset=utf-8", headers=headers)
