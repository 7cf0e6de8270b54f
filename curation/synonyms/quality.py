"""How right the automatic merges are, and how well the curators agree."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from django.db.models import Q

from curation import agreement
from curation.models import Change, Decision, Judgement, ReviewItem, Status
from curation.synonyms.answers import QUEUE
from curation.verdicts import Verdict
from kg import database


class Precision(NamedTuple):
    checked: int
    correct: int
    share: float
    low: float
    high: float


class RaterPair(NamedTuple):
    first: str
    second: str
    pairs: int
    agreed: float
    kappa: float | None
    f1: float | None


def audited_precision(version: int | None) -> Precision | None:
    """From the answers to this version's random sample of automatic merges.

    A merge that an approval kept from happening was never judged, and is left out.
    """
    sample = database.select(
        """SELECT i.state, a.concept_id = b.concept_id, (
            SELECT MIN(d.verdict) FROM curation_judgement j
            JOIN curation_decision d ON d.judgement_id = j.id WHERE j.subject = i.subject
            AND d.status = 'standing' AND NOT d.derived AND d.verdict <> 'unsure')
        FROM curation_reviewitem i
        JOIN kg_membership a ON a.version_id = :version AND a.term_id = i.left_id
        JOIN kg_membership b ON b.version_id = :version AND b.term_id = i.right_id
        WHERE i.version_id = :version AND i.band = 'audit'
        AND (i.state <> 'implied' OR a.concept_id = b.concept_id OR NOT EXISTS (
            SELECT 1 FROM kg_conceptstate s WHERE s.version_id = :version
            AND s.concept_id IN (a.concept_id, b.concept_id) AND s.status <> 'candidate'))
        ORDER BY i.id""",
        version=version,
    )
    # Merges that other decisions settled count where their turn has come. Any sooner, the wrong
    # ones that curators happened upon would outnumber their share.
    reached = max((n for n, (*_, verdict) in enumerate(sample, 1) if verdict), default=0)
    rights = [
        verdict == Verdict.SAME if verdict else bool(together)
        for state, together, verdict in sample[:reached]
        if verdict or state == ReviewItem.State.IMPLIED
    ]
    if not rights:
        return None
    checked, correct = len(rights), sum(rights)
    return Precision(
        checked, correct, correct / checked, *agreement.wilson_interval(correct, checked)
    )


def curator_agreement() -> tuple[list[RaterPair], float | None]:
    """Figures for each two curators, and alpha for all, over pairs that had all their raters."""
    revealed = Change.objects.filter(after__in=[Status.STANDING, Status.DISPUTED])
    given = Decision.objects.filter(
        # An answer taken back after the others' could be read is still the blind one.
        Q(judgement__raters__gt=1) | ~Q(status=Status.UNDONE),
        pk__in=revealed.values("decision"),
        judgement__action=Judgement.Action.ANSWER,
        judgement__subject__startswith=f"{QUEUE}:",
        derived=False,
    ).order_by("pk")
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    columns = ("judgement__subject", "judgement__author__username", "judgement__answer")
    for subject, curator, answer in given.values_list(*columns).iterator():
        answers[subject].setdefault(curator, answer)
    shared: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for by_curator in answers.values():
        for a, b in combinations(sorted(by_curator), 2):
            shared[a, b].append((by_curator[a], by_curator[b]))
    rows = [
        RaterPair(
            *curators,
            pairs=len(pairs),
            agreed=sum(a == b for a, b in pairs) / len(pairs),
            kappa=agreement.cohens_kappa(pairs),
            f1=agreement.positive_f1(pairs, Verdict.SAME),
        )
        for curators, pairs in sorted(shared.items())
    ]
    return rows, agreement.krippendorffs_alpha(list(a.values()) for a in answers.values())
