"""What curators decided, as training data."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from curation.models import Decision, Status
from curation.verdicts import APART, Verdict
from kg import database, jobs
from kg.exporting import replacing_files_in, write_jsonl


def _records(
    decisions: QuerySet[Decision], *verdicts: str
) -> Iterator[tuple[Decision, dict[str, Any]]]:
    chosen = decisions.filter(verdict__in=verdicts).select_related(
        "judgement__author", "left", "right"
    )
    after = 0
    while page := list(chosen.filter(pk__gt=after).order_by("pk")[: database.BATCH_ROWS]):
        after = page[-1].pk
        for decision in page:
            judgement = decision.judgement
            yield decision, {
                "verdict": decision.verdict,
                "curator": judgement.author.username,
                "decided_at": judgement.created_at.isoformat(timespec="seconds"),
                "action": judgement.action,
                "comment": judgement.comment,
                "judgement": judgement.pk,
            }  # fmt: skip


def _pairs(decisions: QuerySet[Decision], *verdicts: str) -> Iterator[dict[str, Any]]:
    for decision, record in _records(decisions, *verdicts):
        assert decision.right is not None
        yield {
            "term1": decision.left.text,
            "term2": decision.right.text,
            "label": None
            if decision.verdict == Verdict.UNSURE
            else int(decision.verdict == Verdict.SAME),
            **record,
            "sense1": decision.left.sense,
            "sense2": decision.right.sense,
        }


def _terms(decisions: QuerySet[Decision]) -> Iterator[dict[str, Any]]:
    for decision, record in _records(
        decisions, Verdict.NOT_A_TERM, Verdict.PREFERRED, Verdict.TYPES
    ):
        yield {"term": decision.left.text, "types": decision.value or [], **record}


def export_feedback(reporter: jobs.Reporter, output: str) -> dict[str, Any]:
    """Only decisions in effect: nothing undone, overruled, disputed or still blind."""
    reporter.step("Writing")
    standing = Decision.objects.filter(status=Status.STANDING, derived=False)
    files = {
        "synonym_pairs": _pairs(standing, Verdict.SAME, *APART),
        "unsure_pairs": _pairs(standing, Verdict.UNSURE),
        "term_decisions": _terms(standing),
    }
    with database.snapshot(), replacing_files_in(Path(output)) as folder:
        return {name: write_jsonl(folder / f"{name}.jsonl", rows) for name, rows in files.items()}
