"""The decisions in effect, a record for each: nothing undone, overruled, disputed or blind."""

from collections.abc import Iterator
from typing import Any

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from curation.feedback.documents import Sieve
from curation.models import Decision, Status
from curation.queue import TRANSLATIONS
from curation.scope import Scope
from curation.synonyms.answers import QUEUE
from curation.verdicts import Verdict
from kg import database
from kg.annotated.records import Losses
from kg.models import Document, Source

Record = dict[str, Any]
Decisions = QuerySet[Decision]


def standing(version: int, scope: Scope) -> Decisions:
    """Those about a term of a concept in the scope."""
    chosen = Decision.objects.filter(status=Status.STANDING, derived=False)
    if scope:
        ends = (f"curation_decision.{end}_id" for end in ("left", "right"))
        chosen = chosen.filter(RawSQL(scope.touches(version, *ends), [], BooleanField()))
    return chosen.select_related("judgement__author", "left", "right").order_by("pk")


def each(decisions: Decisions, *verdicts: str) -> Iterator[Decision]:
    after = 0
    while page := list(decisions.filter(verdict__in=verdicts, pk__gt=after)[: database.BATCH_ROWS]):
        after = page[-1].pk
        yield from page


def provenance(decision: Decision) -> Record:
    judgement = decision.judgement
    return {
        "verdict": decision.verdict,
        "curator": judgement.reviewer,
        "decided_at": judgement.created_at.isoformat(timespec="seconds"),
        "action": judgement.action,
        "comment": judgement.comment,
        "judgement": judgement.pk,
    }


def pair(decision: Decision) -> Record:
    assert decision.right is not None
    is_unsure = decision.verdict == Verdict.UNSURE
    return {
        "term1": decision.left.text,
        "term2": decision.right.text,
        "label": None if is_unsure else int(decision.verdict == Verdict.SAME),
        **provenance(decision),
        "sense1": decision.left.sense,
        "sense2": decision.right.sense,
    }


def unsure_pairs(decisions: Decisions, losses: Losses) -> Iterator[Record]:
    for decision in each(decisions, Verdict.UNSURE):
        if decision.judgement.subject.startswith(f"{QUEUE}:"):
            yield pair(decision)
        else:
            losses["unsure answers in other queues than synonyms"] += 1


def translations(decisions: Decisions) -> Iterator[Record]:
    answers = decisions.filter(judgement__subject__startswith=f"{TRANSLATIONS}:")
    for decision in each(answers, Verdict.SAME, Verdict.MISTRANSLATED):
        assert decision.right is not None
        yield {
            "term": decision.left.text,
            "translation": decision.right.text,
            "language": decision.right.language,
            "label": int(decision.verdict == Verdict.SAME),
            **provenance(decision),
        }


def terms(decisions: Decisions) -> Iterator[Record]:
    verdicts = (Verdict.IS_TERM, Verdict.NOT_A_TERM, Verdict.PREFERRED, Verdict.TYPES)
    for decision in each(decisions, *verdicts):
        yield {"term": decision.left.text, "types": decision.value or [], **provenance(decision)}


def concepts(decisions: Decisions) -> Iterator[Record]:
    """Notes are the team's own, and stay in."""
    names = dict(Source.objects.values_list("pk", "name"))
    for decision in each(decisions, Verdict.STATUS, Verdict.DEFINITION, Verdict.MAPPING):
        value = decision.value or {}
        said = {name: value.get(name, "") for name in ("status", "text", "match", "code", "label")}
        vocabulary = names.get(value.get("vocabulary", 0), "")
        yield {"term": decision.left.text, **said, "vocabulary": vocabulary, **provenance(decision)}


def boundaries(decisions: Decisions, sieve: Sieve, losses: Losses) -> Iterator[Record]:
    """A decision about one place is a mark on its document, and is withheld with that."""
    for decision in each(decisions, Verdict.BOUNDARY):
        assert decision.right is not None and decision.value is not None
        value, identifier, start = decision.value, None, None
        if value["place"]:
            document, start = value["place"]
            if not sieve.passing([document]):
                losses["boundary decisions about a place in a withheld document"] += 1
                continue
            identifier = Document.objects.values_list("identifier", flat=True).get(pk=document)
        yield {
            "shorter": decision.left.text,
            "longer": decision.right.text,
            "answer": decision.judgement.answer.partition(":")[0],
            "passage": value["passage"],
            "spans": [{"start": a, "end": b, "label": label} for a, b, _, label in value["marks"]],
            "document": identifier,
            "document_start": start,
            **provenance(decision),
        }
