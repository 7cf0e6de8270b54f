"""Suggested mappings in a version's queue."""

import json
from collections.abc import Collection, Sequence

from curation import asking, queue
from curation.models import ReviewItem, Suggestion
from kg import database
from kg.graph import store

ITEMS_PER_BATCH = 100
_SUBJECT = f"'{queue.MAPPINGS}:' || CAST(g.term_id AS TEXT) || ':' || CAST(g.vocabulary_id AS TEXT)"


def offer(suggestions: Sequence[Suggestion], terms: Collection[int]) -> None:
    """They are for one vocabulary, and replace what was offered for any of `terms`."""
    vocabulary = suggestions[0].vocabulary_id
    with store.graph_lock() as version:
        Suggestion.objects.filter(vocabulary=vocabulary, term__in=terms).delete()
        Suggestion.objects.bulk_create(suggestions)
        if version:
            _stop_asking(version, vocabulary, left__in=terms)
            ask_mappings(version, [each.term_id for each in suggestions])


def _stop_asking(version: int, vocabulary: int, **conditions: Collection[int]) -> None:
    items = ReviewItem.objects.filter(version=version, queue=queue.MAPPINGS, **conditions)
    asking.stop_asking(items.filter(subject__endswith=f":{vocabulary}"))


def withdraw_questions(vocabulary: int) -> None:
    """The suggestions are kept, and asked again when the vocabulary is back."""
    with store.graph_lock():
        for (version,) in database.select("SELECT id FROM kg_graphversion"):
            _stop_asking(version, vocabulary)


def ask_mappings(version: int, terms: Collection[int] | None = None) -> None:
    """Give a version the suggestions that its queue lacks. Frequent concepts come first."""
    rows = database.select(
        f"""SELECT {_SUBJECT}, g.term_id, t.language, s.types, s.mention_count
        FROM curation_suggestion g JOIN kg_term t ON t.id = g.term_id
        JOIN kg_source v ON v.id = g.vocabulary_id AND NOT v.withdrawn
        JOIN kg_membership m ON m.version_id = :version AND m.term_id = g.term_id
        LEFT JOIN kg_conceptstate s ON s.version_id = :version AND s.concept_id = m.concept_id
        WHERE NOT EXISTS (SELECT 1 FROM curation_reviewitem i
            WHERE i.version_id = :version AND i.subject = {_SUBJECT})
        {"" if terms is None else "AND g.term_id IN :terms"}""",
        version=version,
        terms=list(terms or ()),
    )
    for chunk in database.chunks(rows, ITEMS_PER_BATCH):
        items = [
            asking.question(
                0.5,
                queue_id=queue.MAPPINGS,
                subject=subject,
                left_id=term,
                language=language,
                left_type=next(iter(json.loads(types or "[]")), ""),
                priority=mentions or 0,
            )
            for subject, term, language, types, mentions in chunk
        ]
        with store.graph_lock():
            asking.ask(version, items)
        database.let_others_write()


def best_offers(version: int, vocabulary: int, concepts: Collection[int]) -> dict[int, list]:
    """By concept, the first entry that was suggested for it."""
    members = store.load_members(version, concepts=concepts)
    offered = Suggestion.objects.filter(vocabulary=vocabulary, term__in=members).order_by("pk")
    return {members[each.term_id].concept or 0: each.entries[0] for each in offered}
