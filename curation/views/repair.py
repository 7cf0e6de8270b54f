"""Reverting one person's judgements, and withdrawing a source. Each has a preview."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy
from django.views.decorators.http import require_POST

from curation import history
from curation.models import Reversion
from curation.repair import reverting, withdrawing
from kg.models import Source
from kg.views.jobs import start
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role, User

SHOWN_JUDGEMENTS = 50
RECENT_REVERSIONS = 20


def _moment(label: Any, **options: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")
    return forms.DateTimeField(label=label, widget=widget, **options)


class PeriodForm(forms.Form):
    person = forms.ModelChoiceField(User.objects.order_by("username"), label=gettext_lazy("Person"))
    since = _moment(pgettext_lazy("time", "From"))
    until = _moment(
        gettext_lazy("Until"), required=False, help_text=gettext_lazy("Leave it empty for now.")
    )

    def clean_until(self) -> Any:
        return self.cleaned_data["until"] or timezone.now()


@role_required(Role.ADMIN)
def repair(request: Request) -> HttpResponse:
    form = PeriodForm(request.POST or request.GET or None)
    context = {"form": form, "reversions": reverting.reversions()[:RECENT_REVERSIONS]}
    if form.is_valid() and request.method == "POST":
        return start(reverting.create_reversion(request.user, **form.cleaned_data))
    if form.is_valid():
        found = reverting.revertible(**form.cleaned_data)
        shown = history.visible_to(request.user).filter(pk__in=found.values("pk"))
        context |= {
            "period": form.cleaned_data,
            "counts": reverting.counts_by_action(found),
            "total": found.count(),
            "lines": history.lines(shown, request.user, SHOWN_JUDGEMENTS),
        }
    return render(request, "team/repair.html", context | {"sources": Source.objects.imported()})


@require_POST
def restore(request: Request, pk: int) -> HttpResponse:
    return start(reverting.create_restoring(request.user, get_object_or_404(Reversion, pk=pk)))


@role_required(Role.ADMIN)
def withdraw(request: Request, pk: int) -> HttpResponse:
    source = get_object_or_404(Source.objects.imported(), pk=pk)
    if request.method == "POST":
        withdrawing.set_withdrawn(request.user, source, "withdraw" in request.POST)
        if "withdraw" in request.POST:
            done = _("{source} is withdrawn. Run again to change the graph.")
        else:
            done = _("{source} is back. Run again to change the graph.")
        messages.success(request, done.format(source=source))
        return redirect("runs")
    counts = {} if source.withdrawn else withdrawing.preview(source)
    return render(request, "team/withdraw.html", {"source": source, "counts": counts})
