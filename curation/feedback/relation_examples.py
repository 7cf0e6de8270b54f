"""Decided relations, each with the sentences that mention both of its concepts."""

from collections.abc import Collection, Iterator
from itertools import islice, product

from curation.feedback import decisions
from curation.feedback.decisions import Record
from curation.feedback.documents import Sieve
from curation.relations import IS_A
from curation.terms import overlay
from curation.verdicts import Verdict
from kg import database
from kg.graph import store
from kg.graph.ledger import curie
from kg.models import Document
from kg.snapshots import Progress
from kg.text.spans import Span

SENTENCES_PER_RELATION = 10
DOCUMENTS_PER_RELATION = 200
NO_SENTENCE = {"document": None, "sentence": None} | dict.fromkeys(
    ["head_start", "head_end", "tail_start", "tail_end"]
)
_MENTIONING = """SELECT document_id FROM (
    SELECT document_id FROM kg_occurrence WHERE term_id IN :{0}
    AND tagging_id = (SELECT tagging_id FROM kg_graphversion WHERE id = :version)
    UNION SELECT document_id FROM kg_correction WHERE version_id = :version AND term_id IN :{0}
) {0}"""


def relation_examples(
    chosen: decisions.Decisions, version: int, sieve: Sieve, progress: Progress
) -> Iterator[Record]:
    """A line for each sentence, or one line without a sentence if there is none."""
    seen, ordering = set(), (Verdict.BROADER, Verdict.NARROWER)
    total = chosen.filter(verdict__in=ordering).count()
    for done, decision in enumerate(decisions.each(chosen, *ordering)):
        progress(done, total)
        assert decision.right is not None
        head, tail = decision.left, decision.right
        if decision.verdict == Verdict.BROADER:
            head, tail = tail, head
        members = store.load_members(version, terms=[head.pk, tail.pk])
        child, parent = members[head.pk].concept, members[tail.pk].concept
        if not child or not parent or (head.pk, tail.pk) in seen:
            continue
        seen.add((head.pk, tail.pk))
        heads, tails = (set(store.load_members(version, concepts=[c])) for c in (child, parent))
        found = list(islice(_sentences(version, sieve, heads, tails), SENTENCES_PER_RELATION))
        relation = {
            "head": head.text,
            "relation": IS_A,
            "tail": tail.text,
            "head_id": curie(child),
            "tail_id": curie(parent),
        }
        yield from (
            relation | own | decisions.provenance(decision) for own in found or [NO_SENTENCE]
        )


def _sentences(
    version: int, sieve: Sieve, heads: Collection[int], tails: Collection[int]
) -> Iterator[Record]:
    rows = database.select(
        f"""{_MENTIONING.format("heads")} INTERSECT {_MENTIONING.format("tails")}
        ORDER BY 1 LIMIT {DOCUMENTS_PER_RELATION}""",
        version=version,
        heads=heads,
        tails=tails,
    )
    for chunk in database.chunks(sieve.passing([pk for (pk,) in rows]), SENTENCES_PER_RELATION):
        places = overlay.corrected(version, chunk)
        for document in Document.objects.filter(pk__in=chunk).order_by("pk"):
            first, second = (
                sorted(place for term in terms for place in places[document.pk].get(term, ()))
                for terms in (heads, tails)
            )
            used = set()
            for a, b in product(first, second):
                start, end = a[2:]
                if (
                    a[2:] == b[2:]
                    and start not in used
                    and not Span(a[0], a[1]).overlaps(Span(b[0], b[1]))
                ):
                    used.add(start)
                    yield {
                        "document": document.identifier,
                        "sentence": document.text[start:end],
                        "head_start": a[0] - start,
                        "head_end": a[1] - start,
                        "tail_start": b[0] - start,
                        "tail_end": b[1] - start,
                    }
