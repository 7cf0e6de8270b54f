"""Technologies: their use in a corpus, and editing their lists."""

import re

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from kg.graph.census import Share
from kg.views import inputs
from patents import technologies
from patents.analysis import figures
from patents.models import Analysis, Technology
from patents.views import charts
from patents.views.shared import Context, analysis_page, network_choice
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


@analysis_page("technologies")
def use(request: Request, analysis: Analysis) -> Context:
    counted = next(iter(network_choice(request, analysis)[0]), "")
    found, names = figures.technology_use(analysis), analysis.summary["technologies"]
    yearly = {name: [g for g in found if g.label == name and g.year] for name in names}
    shares = {name: {g.year: 100 * g.share for g in own} for name, own in yearly.items()}
    means = {
        name: {g.year: g.means[counted] for g in own if g.means} for name, own in yearly.items()
    }
    overall = sorted((g for g in found if not g.year), key=lambda g: -g.documents)
    return {
        "here": "technologies",
        "counted": counted,
        "names": names,
        "bars": [Share(g.label, g.documents, g.share) for g in overall],
        "shares": charts.lines(shares, "%"),
        "means": charts.lines(means),
        "years": [
            (row[0].year, [(g, g.means.get(counted)) for g in row])
            for row in zip(*yearly.values(), strict=True)
        ],
    }


def _save(request: Request, technology: Technology) -> HttpResponse:
    synonyms = re.split(r"[\n;；]", inputs.text(request.POST, "synonyms"))
    technologies.save(request.user, technology, inputs.text(request.POST, "name"), synonyms)
    messages.success(request, _("Saved. An analysis uses it once it is updated."))
    return redirect("technologies")


def lists(request: Request) -> HttpResponse:
    if request.method == "POST":
        return _save(request, Technology())
    return render(request, "patents/lists.html", {"technologies": Technology.objects.all()})


@require_POST
@role_required(Role.CURATOR)
def change(request: Request, pk: int) -> HttpResponse:
    return _save(request, get_object_or_404(Technology, pk=pk))


@require_POST
@role_required(Role.CURATOR)
def delete(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(Technology, pk=pk)
    technologies.delete(request.user, found)
    lost = {"name": found.name, "synonyms": "; ".join(found.synonyms)}
    messages.success(request, _("Deleted %(name)s, which had: %(synonyms)s") % lost)
    return redirect("technologies")
