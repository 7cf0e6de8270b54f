from kg.models import Job
from mlpipeline import cross_validation
from mlpipeline.models import StageRun
from tests import gold_sets
from tests.api.areas.listing import Page, admin, curator, viewer

COUNTERPARTS = {
    "evaluation": "list_jobs",
    "validation": "get_validation",
    "validation_errors": "list_validation_errors",
}


def add_work(world):
    """A cross-validation that stopped after its first fold."""
    rater, texts = world.curator, ["AKT1 rises", "PTEN falls"]
    world.folded = gold_sets.make_set(rater, [rater], texts, "folded", raters_per_document=1)
    for _ in texts:
        gold_sets.rate(rater, world.folded, (0, 4))
    job = cross_validation.create_validation(world.folded, {}, 2, author=world.admin)
    predicted = {pk: [[0, 1, "gene"]] for pk in job.arguments["folds"][0][0]}
    StageRun.objects.create(job=job, name="fold-1", seconds=1, report={"predicted": predicted})
    Job.objects.filter(pk=job.pk).update(status=Job.Status.FAILED)
    world.validation = job.pk


def examples(world):
    return {
        "start_validation": admin(world.folded.pk, folds=2),
        "resume_validation": admin(world.validation),
        "get_validation": viewer(world.validation),
        "list_validation_errors": curator(world.validation),
        "score_silver": curator(world.gold_set.pk, vocabularies=[world.names]),
    }


def pages(world):
    gold, job = [world.folded.pk], [world.validation]
    return {
        "evaluation": Page("viewer", None, gold),
        "start_validation": Page(None, "admin", gold),
        "score_silver": Page(None, "curator", gold),
        "validation": Page("viewer", None, job),
        "validation_errors": Page("curator", None, job),
        "resume_validation": Page(None, "admin", job),
    }
