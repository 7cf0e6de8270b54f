"""Stores what an import has read as the marks of a machine, which the editor then offers."""

from curation.gold import sets
from curation.models import GoldSet, Prediction
from curation.models.gold import Machine
from kg import database
from kg.annotated.records import RELATIONS, Annotated, Losses
from kg.models import Job
from kg.text.spans import Mark

MACHINE = Machine.FILE.value


def as_suggestions(records: list[Annotated], losses: Losses) -> list[Annotated]:
    """A suggestion is a place and a label."""
    losses[RELATIONS] += sum(len(record.relations) for record in records)
    losses["links and comments on suggestions"] += sum(
        bool(mark.concept or mark.comment) for record in records for mark in record.marks or ()
    )
    return [
        r._replace(marks=r.marks and [Mark(*m[:3], MACHINE) for m in r.marks], relations=())
        for r in records
    ]


def store_suggestions(
    gold_set: GoldSet, placed: list[tuple[int, Annotated]], job: Job, losses: Losses
) -> int:
    """Call it under the graph lock. Returns for how many documents they are new or changed."""
    if not gold_set.suggestions:
        gold_set.suggestions = MACHINE
        gold_set.save(update_fields=["suggestions"])
    ids = sets.listed_documents(gold_set)
    given = [(ids[pk], record.marks) for pk, record in placed if record.marks is not None]
    marks = dict(given)
    losses["suggestions for a text that has later ones"] += len(given) - len(marks)
    stored = Prediction.objects.filter(gold_document__gold_set=gold_set, machine=MACHINE)
    outdated = []
    for pk, document, rows in stored.values_list("pk", "gold_document", "rows"):
        if marks.get(document) == [Mark(*row) for row in rows]:
            del marks[document]
        elif document in marks:
            outdated.append(pk)
    for chunk in database.chunks(outdated):
        Prediction.objects.filter(pk__in=chunk).delete()
    new = ((document, MACHINE, job.pk, own) for document, own in marks.items())
    database.insert(Prediction, "gold_document_id machine job_id rows", new)
    return len(marks)
