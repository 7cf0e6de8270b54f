"""The list of gold sets, a set's page and settings, and its frozen versions."""

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, pgettext_lazy
from django.views.decorators.http import require_POST

from curation.gold import labels, progress, relation_labels, sets, versions
from curation.models import GoldSet, GoldVersion, Prediction, Rating
from curation.views.gold.forms import GoldSetForm, SampleForm, label_forms, relation_label_forms
from kg.annotated import reading, writing
from kg.errors import UserError
from kg.models import Job
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role

LISTED_RATINGS = 200
LISTED_JOBS = 8
ORIGINS = {
    "hand": pgettext_lazy("how a span was made", "Hand"),
    "repeat": pgettext_lazy("how a span was made", "Repeat"),
    "dictionary": pgettext_lazy("how a span was made", "Dictionary"),
    "tagger": pgettext_lazy("how a span was made", "Tagger"),
    "file": pgettext_lazy("how a span was made", "Imported suggestion"),
    "import": pgettext_lazy("how a span was made", "Import"),
}


def gold_sets(request: Request) -> HttpResponse:
    context = {
        "sets": [(each, progress.of_set(each)) for each in GoldSet.objects.all()],
        "presets": labels.PRESETS.items(),
        "formats": reading.FORMATS,
    }
    return render(request, "gold/sets.html", context)


def gold_set(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(GoldSet, pk=pk)
    own = Rating.objects.filter(rater__gold_set=found, rater__user=request.user)
    predicted = Prediction.objects.filter(gold_document__gold_set=found).values_list("machine")
    context = {
        "set": found,
        "progress": progress.of_set(found),
        "raters": progress.of_raters(found),
        "annotator_count": sets.annotators_of(found).count(),
        "work_left": progress.work_left(request.user, found),
        "own": own.order_by("-pk").values(
            *("key", "finished_at", "practice", "passage__start", "passage__end"),
            "passage__gold_document__document__identifier",
        )[:LISTED_RATINGS],
        "sources": found.documents.values_list("source").annotate(Count("pk")).order_by("source"),
        "predicted": dict(predicted.annotate(Count("pk"))),
        "may_delete": request.user.is_admin and not sets.holds_peoples_work(found),
        "sample_form": SampleForm(),
        "formats": writing.FORMATS,
        "jobs": Job.objects.filter(arguments__gold_set_id=pk).order_by("-pk")[:LISTED_JOBS],
    }
    return render(request, "gold/set.html", context)


@role_required(Role.CURATOR)
def settings(request: Request, pk: int | None = None) -> HttpResponse:
    if pk is not None:
        found = get_object_or_404(GoldSet, pk=pk)
        annotators = [rater.user_id for rater in sets.annotators_of(found)]
    elif (preset := request.GET.get("preset", "own")) in labels.PRESETS:
        found, annotators = sets.from_preset(preset), []
    else:
        raise Http404
    data = request.POST or None
    title = gettext("Settings of %(set)s") % {"set": found} if pk else gettext("New gold set")
    form = GoldSetForm(data, instance=found, initial={"annotators": annotators})
    rows = label_forms(data, found.labels)
    relation_rows = relation_label_forms(data, found.relation_labels)
    if (
        form.is_valid()
        and rows.is_valid()
        and (relation_rows.is_valid() or not relation_rows.is_bound)
    ):
        found.labels = rows.labels()
        own = relation_rows.labels() if relation_rows.is_bound else found.relation_labels
        added = relation_labels.PRESETS.get(request.POST.get("relation_preset", ""), {})
        try:
            found.relation_labels = relation_labels.extended(own, added)
            return redirect(sets.save(request.user, found, form.cleaned_data["annotators"]))
        except UserError as error:
            form.add_error(None, str(error))
    context = {"title": title, "form": form, "rows": rows, "relation_rows": relation_rows}
    return render(request, "gold/settings.html", context)


@require_POST
@role_required(Role.CURATOR)
def sample(request: Request, pk: int) -> HttpResponse:
    found, form = get_object_or_404(GoldSet, pk=pk), SampleForm(request.POST)
    if not form.is_valid():
        raise UserError(" ".join(f"{f.label}: {error}" for f in form for error in f.errors))
    added = sets.sample(request.user, found, **form.cleaned_data)
    messages.success(request, gettext("Documents added: %(count)s.") % {"count": added})
    return redirect(found)


@require_POST
def freeze(request: Request, pk: int) -> HttpResponse:
    return redirect(versions.freeze(request.user, get_object_or_404(GoldSet, pk=pk)))


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    sets.delete(request.user, get_object_or_404(GoldSet, pk=pk))
    messages.success(request, gettext("The gold set is deleted."))
    return redirect("gold_sets")


def version(request: Request, pk: int, number: int) -> HttpResponse:
    found = get_object_or_404(GoldVersion, gold_set=pk, number=number)
    origins = [(ORIGINS.get(name, name), count) for name, count in found.statistics["origins"]]
    context = {
        "set": found.gold_set,
        "version": found,
        "figures": found.statistics,
        "origins": origins,
    }
    return render(request, "gold/version.html", context)
