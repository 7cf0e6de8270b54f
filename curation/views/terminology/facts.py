"""What a concept's page shows of the decisions about the whole concept."""

from collections.abc import Collection
from typing import Any

from curation.mapping.entries import MATCHES
from curation.models import Decision, Suggestion
from curation.terminology.facts import Facts, replacements
from curation.verdicts import Verdict
from kg.graph import lookup
from kg.models import Source


def said_of(version: int, facts: Facts, terms: Collection[int]) -> dict[str, Any]:
    names = dict(Source.objects.values_list("pk", "name"))
    heir = replacements(version, [facts]).get(facts.replacement) or 0
    notes = Decision.objects.filter(pk__in=[s.id for s in facts.of_kind(Verdict.NOTE)])
    offered = Suggestion.objects.filter(term__in=terms, vocabulary__withdrawn=False)
    mapped = {mapping.vocabulary for mapping in facts.mappings}
    return {
        "facts": facts,
        "heir": lookup.states_of(version, [heir]).get(heir),
        "notes": notes.select_related("judgement__author").order_by("pk"),
        "mappings": [(mapping, names[mapping.vocabulary]) for mapping in facts.mappings],
        "suggestions": offered.exclude(vocabulary__in=mapped).select_related("vocabulary"),
        "vocabularies": Source.objects.visible().filter(kind=Source.Kind.VOCABULARY),
        "matches": MATCHES,
    }
