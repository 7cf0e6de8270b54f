"""The one review queue: handing items out, and keeping them in step with the decisions."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from curation.implications import TOGETHER, Implications
from curation.models import LIVE, Judgement, ReviewItem
from curation.regrouping import Component
from curation.scope import WHOLE, Scope
from kg import database
from kg.graph import store

# The queue whose items are about two concepts. The others are about one concept or one string.
PAIRS = "synonym"
MAPPINGS = "mapping"
RELATIONS = "relation"
TRANSLATIONS = "translation"
# The priority of what a run would change in approved concepts.
PROPOSALS_FIRST = 1e6
LEASE_SECONDS = 15 * 60
# How many answers to a pattern weigh as much as the model's own opinion of an item.
PRIOR_WEIGHT = 2.0
MAX_RERANKED = 200

# 'disputed' and 'standing' sort before 'waiting'.
_VOTED = """(SELECT MIN(d.status) FROM curation_judgement j
    JOIN curation_decision d ON d.judgement_id = j.id
    WHERE j.subject = i.subject AND d.status IN ('standing', 'disputed', 'waiting'))"""
_CONCEPTS = [
    f"(SELECT concept_id FROM kg_membership WHERE version_id = :version AND term_id = i.{side})"
    for side in ("left_id", "right_id")
]
_ITEMS = f"""SELECT i.id, i.subject, i.left_id, i.right_id, i.state, i.band, i.reason, i.pattern,
    i.cosine, i.chance, i.queue_id, i.left_type, i.benefit, {", ".join(_CONCEPTS)}"""
_FROM = " FROM curation_reviewitem i WHERE i.version_id = :version AND "
_IN_CORPUS = """EXISTS (SELECT 1 FROM {} o
    JOIN kg_corpusdocument c ON c.document_id = o.document_id AND c.corpus_id = :corpus
    WHERE o.tagging_id = (SELECT tagging_id FROM kg_graphversion WHERE id = :version)
    AND o.term_id IN ({}))"""
_FILTERS = {
    "type": "(i.left_type = :type OR i.right_type = :type)",
    "language": "i.language = :language",
    "band": "i.band = :band",
    "corpus": f"""CASE WHEN i.queue_id IN ('{PAIRS}', '{MAPPINGS}', '{RELATIONS}', '{TRANSLATIONS}')
        THEN {_IN_CORPUS.format("kg_occurrence", "i.left_id, i.right_id")}
        ELSE {_IN_CORPUS.format("kg_sighting", "COALESCE(i.right_id, i.left_id)")} END""",
}
_UNWEIGHED = (*TOGETHER, ReviewItem.Band.JOINING)


class Item(NamedTuple):
    id: int
    subject: str
    left: int
    right: int
    state: str
    band: str
    reason: str
    pattern: str
    cosine: float
    chance: float
    queue: str
    type: str
    benefit: float
    left_concept: int | None
    right_concept: int | None

    @property
    def terms(self) -> list[int]:
        return [term for term in (self.left, self.right) if term]

    @property
    def concepts(self) -> set[int | None]:
        return {self.left_concept, self.right_concept}


@dataclass(frozen=True)
class Filters:
    type: str = ""
    corpus: int | None = None
    language: str = ""
    band: str = ""
    scope: Scope = WHOLE  # either term's concept may be in it

    def conditions(self, queue: str, version: int) -> tuple[str, dict[str, Any]]:
        """SQL about the item `i`, and its parameters."""
        active = {name: value for name in _FILTERS if (value := getattr(self, name))}
        wanted = ["i.queue_id = :queue", *(_FILTERS[name] for name in active)]
        wanted += [self.scope.touches(version, "i.left_id", "i.right_id")] if self.scope else []
        return " AND ".join(wanted), active | {"queue": queue}


def find(version: int, subjects: Collection[str]) -> list[Item]:
    rows = database.select(
        f"{_ITEMS}{_FROM} i.subject IN :subjects", version=version, subjects=list(subjects)
    )
    return [Item(*row) for row in rows]


def _available(user: int, version: int, condition: str, **parameters: object) -> list[Item]:
    rows = database.select(
        f"""{_ITEMS}{_FROM} i.state = 'open'
        AND (i.holder_id IS NULL OR i.holder_id = :user OR i.held_until < :now)
        AND NOT EXISTS (SELECT 1 FROM curation_judgement j
            JOIN curation_decision d ON d.judgement_id = j.id
            WHERE j.subject = i.subject AND j.author_id = :user AND d.status <> 'undone')
        AND {condition}""",
        version=version,
        user=user,
        now=time.time(),
        **parameters,
    )
    return [Item(*row) for row in rows]


def hold(user: int, items: Collection[Item]) -> None:
    database.execute(
        "UPDATE curation_reviewitem SET holder_id = :user, held_until = :until WHERE id IN :ids",
        user=user,
        until=time.time() + LEASE_SECONDS,
        ids=[item.id for item in items],
    )


def deal(
    queue: str, user: int, count: int, filters: Filters, in_hand: Collection[str] = ()
) -> tuple[int | None, list[Item]]:
    """Lease the best free items to a user; also returns the version they belong to.

    No two pairs in a hand share a concept, because answering one could settle the other.
    """
    with store.graph_lock() as version:
        if version is None:
            return None, []
        wanted, active = filters.conditions(queue, version)
        held = find(version, in_hand) if in_hand else []
        dealt: list[Item] = []
        while len(dealt) < count:
            if queue == PAIRS:
                busy = {concept for item in held + dealt for concept in item.concepts} - {None}
                elsewhere = [f"{concept} NOT IN :busy" for concept in _CONCEPTS if busy]
            else:
                busy = {item.right or item.left for item in held + dealt}
                elsewhere = ["COALESCE(i.right_id, i.left_id) NOT IN :busy"] if busy else []
            best = f"{' AND '.join([wanted, *elsewhere])} ORDER BY i.priority DESC LIMIT 1"
            if not (found := _available(user, version, best, busy=busy, **active)):
                break
            dealt += found
        hold(user, held + dealt)
        return version, dealt


def best_items(queue: str, user: int, version: int, count: int, filters: Filters) -> list[Item]:
    """What the user could be dealt, without leasing it."""
    wanted, active = filters.conditions(queue, version)
    best = f"{wanted} ORDER BY i.priority DESC LIMIT :count"
    return _available(user, version, best, count=count, **active)


def deal_around(
    queue: str, user: int, version: int, terms: Collection[int], count: int
) -> list[Item]:
    """Lease the likeliest item for each concept near these terms. Call it under the graph lock."""
    items = {
        item
        for side in ("left_id", "right_id")
        for item in _available(user, version, f"i.{side} IN :terms", terms=set(terms))
        if item.queue == queue and len(item.concepts) == 2
    }
    best: dict[frozenset[int | None], Item] = {}
    for item in sorted(items, key=lambda item: (-item.chance, item.id)):
        best.setdefault(frozenset(item.concepts), item)
    dealt = list(best.values())[:count]
    hold(user, dealt)
    return dealt


def release(version: int, subject: str) -> None:
    database.execute(
        "UPDATE curation_reviewitem SET holder_id = NULL, held_until = NULL"
        " WHERE version_id = :version AND subject = :subject",
        version=version,
        subject=subject,
    )


def open_count(queue: str, version: int | None) -> int:
    rows = database.select(
        "SELECT open FROM curation_queuecount WHERE version_id = :version AND queue_id = :queue",
        version=version,
        queue=queue,
    )
    return rows[0][0] if rows else 0


def voted_subjects() -> dict[str, str]:
    voted = Judgement.objects.filter(decisions__status__in=LIVE).order_by("-decisions__status")
    return dict(voted.values_list("subject", "decisions__status"))


def benefit(left: Sequence[int], right: Sequence[int]) -> float:
    """What a merge is worth, from each concept's numbers of terms and of mentions."""
    (left_terms, left_mentions), (right_terms, right_mentions) = left, right
    mentions = math.log1p(left_mentions) + math.log1p(right_mentions)
    return math.sqrt(left_terms * right_terms) * (1 + mentions)


def _reweigh(version: int, items: Collection[Item]) -> None:
    """A concept that has grown makes every open question about it worth more."""
    rows = database.select(
        "SELECT concept_id, term_count, mention_count FROM kg_conceptstate"
        " WHERE version_id = :version AND concept_id IN :concepts",
        version=version,
        concepts={concept for item in items for concept in item.concepts},
    )
    sizes = {concept: size for concept, *size in rows}
    changed: dict[float, list[int]] = defaultdict(list)
    for item in items:
        worth = benefit(sizes[item.left_concept], sizes[item.right_concept])
        if worth != item.benefit:
            changed[worth].append(item.id)
    for worth, ids in changed.items():
        database.execute(
            "UPDATE curation_reviewitem SET benefit = :worth, priority = chance * :worth"
            " WHERE id IN :ids",
            worth=worth,
            ids=ids,
        )


def synchronise(version: int, component: Component) -> None:
    """Close the items that the component's decisions answer or imply, and reopen the rest."""
    terms = set(component.members)
    outside = {term for s in component.standing for term in s.terms} - terms
    implications = Implications(component, store.load_members(version, terms=outside))
    touching = f"{_ITEMS}, {_VOTED}{_FROM}"
    rows = database.select(
        f"""{touching} i.left_id IN :terms
        AND (i.queue_id IN ('{PAIRS}', '{RELATIONS}', '{TRANSLATIONS}') OR i.right_id IS NULL)
        UNION {touching} i.right_id IN :terms""",
        version=version,
        terms=terms,
    )
    changes: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    still_open = []
    for *fields, voted in rows:
        item = Item(*fields)
        if item.queue == PAIRS:
            state = implications.state(item.band, (item.left, item.right), item.concepts, voted)
        elif item.queue == MAPPINGS:
            state = implications.state_of_mapping(item.subject, item.left_concept, voted)
        elif item.queue == RELATIONS:
            ends = item.left_concept, item.right_concept
            state = implications.state_of_triple(item.subject, *ends, voted)
        elif item.queue == TRANSLATIONS:
            ends = item.left_concept, item.right_concept
            state = implications.state_of_translation((item.left, item.right), ends, voted)
        else:
            state = implications.state_of_string(item.right or item.left, voted)
        if state != item.state:
            changes[item.queue, item.state, state].append(item.id)
        if state == "open" and item.queue == PAIRS and item.band not in _UNWEIGHED:
            still_open.append(item)
    if still_open:
        _reweigh(version, still_open)
    for (queue, before, after), ids in changes.items():
        database.execute(
            "UPDATE curation_reviewitem SET state = :state WHERE id IN :ids", state=after, ids=ids
        )
        database.execute(
            "UPDATE curation_queuecount SET open = open + :gained"
            " WHERE version_id = :version AND queue_id = :queue",
            gained=len(ids) * ((after == "open") - (before == "open")),
            version=version,
            queue=queue,
        )


def learn(version: int, pattern: str) -> None:
    """Move the chance of a pattern's open items towards the answers that its others got."""
    if not pattern:
        return
    [(answers, agreed)] = database.select(
        """SELECT COUNT(*), COUNT(CASE WHEN d.verdict = 'same' THEN 1 END)
        FROM curation_judgement j JOIN curation_decision d ON d.judgement_id = j.id
        WHERE j.pattern = :pattern AND d.status = 'standing' AND NOT d.derived
        AND d.verdict NOT IN ('unsure', 'not_a_term')""",
        pattern=pattern,
    )
    chance = f"(prior * {PRIOR_WEIGHT} + :agreed) / :weight"
    database.execute(
        f"""UPDATE curation_reviewitem SET chance = {chance}, priority = benefit * {chance}
        WHERE id IN (SELECT id FROM curation_reviewitem
            WHERE version_id = :version AND pattern = :pattern AND state = 'open'
            ORDER BY priority DESC LIMIT {MAX_RERANKED})""",
        version=version,
        pattern=pattern,
        agreed=agreed,
        weight=PRIOR_WEIGHT + answers,
    )
