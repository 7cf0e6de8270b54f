"""The group view: every open question about one concept, answered in one go."""

from urllib.parse import urlsplit

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from curation import log
from curation.reviewing import deal_neighbours
from curation.synonyms.answers import ANSWERS, QUEUE, answer_group
from curation.synonyms.cards import build_card
from kg.graph.members import prominence
from kg.views import inputs
from termloom.accounts.access import Request, role_required
from termloom.accounts.models import Role


def _review_filters(request: Request) -> str:
    """The query of the review page that led here, to which saving returns."""
    origin = urlsplit(request.headers.get("Referer", ""))
    return (
        origin.query if origin.path in (reverse("review"), reverse("queue", args=[QUEUE])) else ""
    )


@never_cache
@role_required(Role.CURATOR)
def neighbourhood(request: Request, term: int) -> HttpResponse:
    if request.method == "POST":
        answers = {
            name: value
            for name, value in request.POST.items()
            if name.startswith(f"{QUEUE}:") and value in ANSWERS
        }
        answer_group(request.user, answers, inputs.text(request.POST, "token"))
        messages.success(request, _("Answers saved: {count}.").format(count=len(answers)))
        return redirect(reverse("review", query=request.GET))
    if (dealt := deal_neighbours(request.user, term)) is None:
        raise Http404
    version, members, items = dealt
    rows = []
    for item in items:
        card, on_the_left = (
            build_card(request.user, version, item.subject, item),
            item.left not in members,
        )
        own, other = reversed(card.sides) if on_the_left else card.sides
        # Answers name the left term; here they are about the neighbour.
        about = (
            ("broader", "narrower", "left_not_a_term")
            if on_the_left
            else ("narrower", "broader", "right_not_a_term")
        )
        values = ("same", "different", *about, "unsure")
        labels = (
            _("Same"),
            _("Different"),
            _("Broader"),
            _("Narrower"),
            _("Not a term"),
            _("Unsure"),
        )
        rows.append((card, own, other, zip(values, labels, "sdbnxu", strict=True)))
    context = {
        "anchor": members[term],
        "members": sorted(members.values(), key=prominence),
        "rows": rows,
        "filters": _review_filters(request),
        "token": log.new_token(),
    }
    return render(request, "curation/neighbourhood.html", context)
