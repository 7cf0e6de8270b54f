"""How right the automatic merges are, and how well the curators agree."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from curation import agreement
from curation.models import Decision, Judgement, Status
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
    """From the answers to this version's random sample of automatic merges."""
    rows = database.select(
        """SELECT i.subject, d.verdict FROM curation_reviewitem i
        JOIN curation_judgement j ON j.subject = i.subject
        JOIN curation_decision d ON d.judgement_id = j.id
        WHERE i.version_id = :version AND i.band = 'audit'
        AND d.status = 'standing' AND NOT d.derived AND d.verdict <> 'unsure'""",
        version=version,
    )
    verdicts = list(dict(rows).values())
    if not verdicts:
        return None
    checked, correct = len(verdicts), verdicts.count(Verdict.SAME)
    return Precision(
        checked, correct, correct / checked, *agreement.wilson_interval(correct, checked)
    )


def curator_agreement() -> tuple[list[RaterPair], float | None]:
    """Figures for each two curators, and alpha for all, over pairs that had all their raters."""
    given = Decision.objects.filter(
        judgement__action=Judgement.Action.ANSWER,
        judgement__subject__startswith=f"{QUEUE}:",
        status__in=[Status.STANDING, Status.DISPUTED, Status.OVERRULED],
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
