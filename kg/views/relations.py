"""An is-a relation, and where it came from."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from curation import history
from curation.gold.blindness import visible_contexts
from curation.regrouping import statements
from kg import database
from kg.graph import ledger, mentions, store
from kg.models import ConceptState
from mlpipeline import provenance
from termloom.accounts.access import Request

SHOWN_JUDGEMENTS = 20
SHOWN_TERMS = 6
CONTEXTS_PER_TERM = 4


@database.snapshot()
def is_a(request: Request, narrower: str, broader: str) -> HttpResponse:
    version = store.live_version_id() or 0
    states = ConceptState.objects.filter(version=version).select_related("preferred")
    ends = [
        get_object_or_404(states, concept=ledger.parse_curie(each) or 0)
        for each in (narrower, broader)
    ]
    lower, upper = (store.load_members(version, concepts=[end.concept_id]) for end in ends)
    stating = [
        s
        for s in statements(
            "d.status = 'standing' AND (d.left_id IN :terms OR d.right_id IN :terms)",
            terms=set(lower),
        )
        if s.is_a and s.is_a[0] in lower and s.is_a[1] in upper
    ]
    if not stating:
        raise Http404
    judgements = history.visible_to(request.user).filter(decisions__in=[s.id for s in stating])
    lines = history.lines(judgements.distinct(), request.user, SHOWN_JUDGEMENTS)
    judged = list(dict.fromkeys(term for s in stating for term in s.is_a or ()))[:SHOWN_TERMS]
    context = {
        "narrower": ends[0],
        "broader": ends[1],
        "lines": lines,
        "trail": provenance.of_judgement(lines[-1].judgement) if lines else None,
        "terms": [
            (
                (lower | upper)[term],
                visible_contexts(request.user, mentions.contexts(version, term, CONTEXTS_PER_TERM)),
            )
            for term in judged
        ],
    }
    return render(request, "kg/is_a.html", context)
