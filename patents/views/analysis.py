"""A corpus's entities, its documents by year, assignee and code, and its search."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from kg.graph import ledger, store
from kg.graph.census import Share
from kg.views import inputs
from kg.views.sources import with_sizes
from patents.analysis import evidence, exporting, figures, state
from patents.analysis.making import start_analysis
from patents.models import Analysis
from patents.views import charts
from patents.views.shared import (
    Context,
    analysis_page,
    as_csv,
    concept_of,
    corpus_of,
    findings_page,
)
from termloom.accounts.access import Request

TOP_ENTITIES, SEARCH_HITS, GROUPS_SHOWN = 10, 15, 30
TYPES_SHOWN = 6  # side by side; the CSV has all


def corpora(request: Request) -> HttpResponse:
    listed = with_sizes().filter(pk__in=state.corpora())
    context = {"states": list(map(state.state_of, listed)), "has_graph": store.live_version_id()}
    return render(request, "patents/corpora.html", context)


@require_POST
def analyse(request: Request, pk: int) -> HttpResponse:
    start_analysis(request.user, corpus_of(pk))
    back = inputs.text(request.POST, "next")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_ours else reverse("analysis_entities", args=[pk]))


@analysis_page("entities")
def entities(request: Request, analysis: Analysis) -> Context:
    order = "documents" if request.GET.get("order") == "documents" else "mentions"
    search, summary = reverse("analysis_search", args=[analysis.corpus_id]), analysis.summary

    def top(types: list[str], mentions: int) -> list[Share]:
        whole = mentions if order == "mentions" else summary["documents"]
        return [
            Share(
                format_html(
                    '<a href="{}?concept={}">{}</a>', search, ledger.curie(e.concept), e.name
                ),
                getattr(e, order),
                getattr(e, order) / whole,
            )
            for e in figures.as_entities(figures.ranked(analysis, types, order).head(TOP_ENTITIES))
        ]

    tops = [(row["type"], top([row["type"]], row["mentions"])) for row in summary["types"]]
    if len(tops) > 1:
        tops.append((_("All types"), top([], summary["mentions"])))
    counted = _("Mentions") if order == "mentions" else _("Documents")
    return {"here": "entities", "order": order, "tops": tops, "counted": counted}


@analysis_page("groups")
def groups(request: Request, analysis: Analysis, by: str) -> Context:
    if by not in figures.GROUPINGS:
        raise Http404
    heading, unknown = {
        "year": (_("Year"), _("No date")),
        "assignee": (_("Assignee"), _("No assignee")),
        "code": (_("IPC subclass"), _("No code")),
    }[by]
    found = figures.groups(analysis, by, None if by == "year" else GROUPS_SHOWN + 1)
    is_cut = by != "year" and len(found) > GROUPS_SHOWN
    found, types = found[:-1] if is_cut else found, figures.type_names(analysis)[:TYPES_SHOWN]
    context: dict[str, Any] = {"here": by, "heading": heading, "types": types, "is_cut": is_cut}
    if by == "year":
        means = {name: {g.label: g.means[name] for g in found if g.label} for name in types}
        context["chart"] = charts.lines(means)
    return context | {
        "is_known": any(each.label for each in found),
        "bars": [Share(each.label or unknown, each.documents, each.share) for each in found],
        "means": [(each.label or unknown, [each.means[t] for t in types]) for each in found],
    }


@analysis_page("search")
def search(request: Request, analysis: Analysis) -> Context | HttpResponse:
    words, asked = inputs.text(request.GET, "q"), inputs.text(request.GET, "concept")
    hits = figures.as_entities(figures.ranked(analysis, words=words).head(SEARCH_HITS))
    context = {"here": "search", "words": words, "hits": hits}
    if not asked and not (words and hits):
        return context
    chosen = figures.entity(analysis, concept_of(asked)) if asked else hits[0]
    found = evidence.of_concept(request.user, analysis, chosen.concept)
    if "csv" in request.GET:
        return as_csv("documents", exporting.findings_table(found))
    return context | {"chosen": chosen} | findings_page(request, found)


def table(request: Request, pk: int, name: str) -> HttpResponse:
    if name not in exporting.TABLES:
        raise Http404
    return as_csv(name, exporting.table_named(state.needed(corpus_of(pk)), name))
