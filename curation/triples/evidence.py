"""The sentences behind a triple: those that the model read it in, or any that name both ends."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from curation.gold.blindness import hidden_from
from curation.terms import overlay
from kg import database
from kg.graph import store
from kg.graph.mentions import context_of
from kg.models import Document, PredictedTriple
from kg.text.spans import Span
from termloom.accounts.models import User

DOCUMENTS_SEARCHED, DOCUMENTS_AT_ONCE = 200, 10
COPIES = 4  # A corpus may hold one text under several ids, and a sentence is shown once.
_MENTIONING = """SELECT document_id FROM (
    SELECT document_id FROM kg_occurrence WHERE term_id IN :{0}
    AND tagging_id = (SELECT tagging_id FROM kg_graphversion WHERE id = :version)
    UNION SELECT document_id FROM kg_correction WHERE version_id = :version AND term_id IN :{0}
) {0}"""

Place = Sequence[int]  # as an occurrence has it


class Stretch(NamedTuple):
    text: str
    role: str = ""


class Passage(NamedTuple):
    document: int
    identifier: str
    start: int
    stretches: list[Stretch]
    chance: float | None

    def __str__(self) -> str:
        return "".join(f"«{text}»" if role else text for text, role in self.stretches)


def _passage(document: Document, head: Place, tail: Place, chance: float | None) -> Passage:
    (first, one), (second, two) = sorted([(head, "head"), (tail, "tail")])
    left, right = (context_of(document.pk, "", document.text, place) for place in (first, second))
    between = document.text[first[1] : second[0]]
    if first[3] <= second[2]:
        between = f"{left.after} […] {right.before}"
    stretches = [(left.before, ""), (left.mention, one), (between, ""), (right.mention, two)]
    shown = [Stretch(*each) for each in (*stretches, (right.after, ""))]
    return Passage(document.pk, document.identifier, second[0], shown, chance)


def shared_sentences(
    version: int,
    heads: Collection[int],
    tails: Collection[int],
    passing: Callable[[list[int]], Collection[int]],
) -> Iterator[tuple[Document, Place, Place]]:
    """Each sentence that has one of the heads and one of the tails, in the documents that pass."""
    rows = database.select(
        f"""{_MENTIONING.format("heads")} INTERSECT {_MENTIONING.format("tails")}
        ORDER BY 1 LIMIT {DOCUMENTS_SEARCHED}""",
        version=version,
        heads=set(heads),
        tails=set(tails),
    )
    for chunk in database.chunks(sorted(passing([pk for (pk,) in rows])), DOCUMENTS_AT_ONCE):
        places = overlay.corrected(version, chunk)
        for document in Document.objects.filter(pk__in=chunk).order_by("pk"):
            first, second = (
                sorted(place for term in terms for place in places[document.pk].get(term, ()))
                for terms in (heads, tails)
            )
            used = set()
            for a, b in product(first, second):
                overlap = Span(a[0], a[1]).overlaps(Span(b[0], b[1]))
                if a[2:] == b[2:] and a[2] not in used and not overlap:
                    used.add(a[2])
                    yield document, a, b


def best_passages[Key](
    user: User | None, evidence: Mapping[Key, Sequence[Any]], most: int
) -> dict[Key, list[Passage]]:
    """For several triples at once, from the places that PredictedTriple.evidence lists."""
    hidden = hidden_from(user, {place[0] for own in evidence.values() for place in own})
    shown = {
        key: sorted((p for p in own if p[0] not in hidden), key=lambda p: -p[3])[: most + COPIES]
        for key, own in evidence.items()
    }
    documents = Document.objects.in_bulk({place[0] for own in shown.values() for place in own})
    read = {
        key: [_passage(documents[pk], *rest) for pk, *rest in own] for key, own in shown.items()
    }
    return {
        key: list({str(each): each for each in own}.values())[:most] for key, own in read.items()
    }


def predicted_passages(
    user: User | None,
    version: int,
    heads: Collection[int],
    relation: str,
    tails: Collection[int],
    most: int,
) -> list[Passage]:
    """The best first. `heads` and `tails` are terms."""
    rows = PredictedTriple.objects.filter(version=version, relation__name=relation)
    found = list(rows.filter(head__in=heads, tail__in=tails).values_list("evidence", flat=True))
    mirrored = rows.filter(head__in=tails, tail__in=heads, relation__reverse=relation)
    found += mirrored.values_list("evidence", flat=True)
    return best_passages(user, {relation: [place for own in found for place in own]}, most)[
        relation
    ]


def passages(
    user: User,
    version: int,
    heads: Collection[int],
    relation: str,
    tails: Collection[int],
    most: int,
) -> list[Passage]:
    if found := predicted_passages(user, version, heads, relation, tails, most):
        return found
    shared = shared_sentences(version, heads, tails, lambda ids: set(ids) - hidden_from(user, ids))
    return [_passage(*each, None) for each in islice(shared, most)]


def terms_by_concept(version: int, concepts: Collection[int]) -> dict[int, set[int]]:
    found: dict[int, set[int]] = {concept: set() for concept in concepts}
    for term, member in store.load_members(version, concepts=concepts).items():
        found[member.concept or 0].add(term)
    return found
