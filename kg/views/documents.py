"""A document with its mentions marked."""

from collections import Counter

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from curation.gold import blindness
from curation.terms import overlay
from kg import database
from kg.graph import mentions, store
from kg.models import ConceptState, Document
from termloom.accounts.access import Request

LISTED_CONCEPTS = 100


@database.snapshot()
def document(request: Request, pk: int) -> HttpResponse:
    found, version = (
        get_object_or_404(Document.objects.visible(), pk=pk),
        store.live_version_id() or 0,
    )
    is_blind = bool(blindness.hidden_from(request.user, [pk]))
    places = {} if is_blind else overlay.corrected(version, [pk])[pk]
    pieces = list(mentions.pieces(version, found, places))
    counts = dict(
        Counter(piece.concept for piece in pieces if piece.concept).most_common(LISTED_CONCEPTS)
    )
    states = ConceptState.objects.filter(version=version, concept__in=list(counts))
    body = [piece for piece in pieces if piece.start >= found.title_length]
    context = {
        "document": found,
        "is_blind": is_blind,
        "title": [piece for piece in pieces if piece.start < found.title_length],
        "body": [piece._replace(text=piece.text.removeprefix(" ")) for piece in body[:1]]
        + body[1:],
        "listings": found.listings.current().select_related("corpus"),
        "concepts": sorted(
            ((state, counts[state.concept_id]) for state in states.select_related("preferred")),
            key=lambda pair: -pair[1],
        ),
    }
    return render(request, "kg/document.html", context)
