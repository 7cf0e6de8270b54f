"""What a run would have changed in approved concepts, as pairs to review."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext_noop

from curation import asking, grouping, queue
from curation.models import ReviewItem
from curation.regrouping import Component, load_component
from curation.synonyms.answers import subject_of
from curation.terminology.facts import anchor_of, components_with, facts_in
from curation.verdicts import Verdict
from kg import database
from kg.graph import store
from kg.graph.members import APPROVED, Member
from kg.models import ConceptState
from kg.text.keys import language_of

JOINING, LEAVING = ReviewItem.Band.JOINING, ReviewItem.Band.LEAVING
REASONS = {
    JOINING: gettext_noop("The run would add this to an approved concept"),
    LEAVING: gettext_noop("The run would take one of these out of their approved concept"),
}


def _proposals(component: Component) -> Iterator[tuple[ReviewItem.Band, int, int, int]]:
    """(band, the approved concept, a term of it, the term that would join or leave)."""
    unpinned = [s for s in component.standing if s.verdict not in (Verdict.STATUS, Verdict.PIN)]
    free = grouping.arrange(component.members, unpinned)
    concepts: dict[int, list[Member]] = defaultdict(list)
    for member in component.members.values():
        if member.concept:
            concepts[member.concept].append(member)
    for concept, facts in facts_in(component).items():
        if facts.status != APPROVED:
            continue
        anchor = anchor_of(concepts[concept])
        for root in {free.root[member.term] for member in concepts[concept]}:
            parts: dict[int | None, list[Member]] = defaultdict(list)
            for term in free.members[root]:
                parts[component.members[term].concept].append(component.members[term])
            own = anchor_of(parts.pop(concept))
            if root != free.root[anchor]:
                yield LEAVING, concept, anchor, own
            yield from ((JOINING, concept, own, anchor_of(parts[c])) for c in parts if c)


def _items(version: int, component: Component) -> list[ReviewItem]:
    found = list(_proposals(component))
    states = ConceptState.objects.filter(version=version, concept__in={p[1] for p in found})
    types = dict(states.values_list("concept", "types"))
    items = {
        subject_of(a, b): asking.question(
            1,
            queue_id=queue.PAIRS,
            subject=subject_of(a, b),
            left_id=min(a, b),
            right_id=max(a, b),
            band=band,
            language=language_of(component.members[a].text),
            left_type=next(iter(types[concept]), ""),
            reason=REASONS[band],
            priority=queue.PROPOSALS_FIRST,
        )
        for band, concept, a, b in found
    }
    asked = ReviewItem.objects.filter(version=version, subject__in=items, band__in=REASONS)
    return [items[each] for each in items.keys() - set(asked.values_list("subject", flat=True))]


def ask_proposals(version: int) -> None:
    for component in components_with(version, [Verdict.STATUS]):
        if any(_proposals(component)):
            with store.graph_lock():
                asking.ask(version, _items(version, load_component(version, component.members)))
            database.let_others_write()
