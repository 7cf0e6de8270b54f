"""Deletes the versions and the artifacts that nothing needs any more."""

from collections import Counter
from pathlib import Path
from typing import Any

from curation.models import QueueCount, ReviewItem
from kg import database, jobs
from kg.models import (
    ChangedConcept,
    ConceptState,
    Correction,
    Dropped,
    Graph,
    GraphVersion,
    Job,
    MatchedEnd,
    Membership,
    Occurrence,
    PredictedTriple,
    Search,
    Sighting,
    Tagging,
)
from mlpipeline import lineage
from mlpipeline.models import Comparison, Run, StageRun
from mlpipeline.stages import TAGGERS

# Earlier taggers of a gold set stay for a while, to be compared with `tag --model`.
TAGGERS_PER_GOLD_SET = 3


def _kept_versions() -> list[int]:
    return [pk for pk in Graph.objects.values_list("live", "previous", "held").get() if pk]


def prune_versions() -> None:
    """All but the live, the previous and the held one. Call it under the lock on versions."""
    for version in GraphVersion.objects.exclude(pk__in=_kept_versions()):
        owned: tuple[Any, ...] = (
            ReviewItem,
            QueueCount,
            ChangedConcept,
            ConceptState,
            Membership,
            Correction,
        )
        owned += (MatchedEnd, PredictedTriple)
        for model in owned:
            database.delete_in_batches(model.objects.filter(version=version))
        with database.writing():
            for model in owned:  # A recount may have written to it meanwhile.
                model.objects.filter(version=version).delete()
            version.delete()
    for tagging in Tagging.objects.filter(graphversion=None):
        Tagging.objects.filter(pk=tagging.pk).update(finished=False)
        for found in (Occurrence, Dropped, Search, Sighting):
            database.delete_in_batches(found.objects.filter(tagging=tagging))
        tagging.delete()


def _needed_jobs(versions: set[int]) -> set[int]:
    models = Job.objects.filter(kind__in=jobs.MODEL_KINDS).order_by("pk")
    newest = [lineage.live_run(), *(models.filter(kind=kind).last() for kind in jobs.MODEL_KINDS)]
    active = models.filter(status__in=Job.ACTIVE)
    needed = versions | {job.pk for job in [*newest, *active] if job}
    # A run that has not finished still needs the run whose models it keeps.
    unfinished = Run.objects.filter(job__in=needed).exclude(job__status=Job.Status.FINISHED)
    return needed | set(unfinished.exclude(base=None).values_list("base", flat=True))


def _needed_taggers() -> set[str]:
    """The latest of the runs', and each gold set's last few."""
    trained = StageRun.objects.filter(name__in=TAGGERS, report__has_key="steps")
    needed, counts = set(), Counter[tuple[str, int | None]]()
    rows = trained.order_by("-pk").values_list("artifact", "name", "job__arguments__gold_set_id")
    for key, name, gold_set in rows:
        if key not in needed and counts[name, gold_set] < (TAGGERS_PER_GOLD_SET if gold_set else 1):
            counts[name, gold_set] += 1
            needed.add(key)
    return needed


def _named_by(job: Job) -> set[str]:
    """A model's folder may be given as a setting, or as the tagger to use."""
    values = [job.arguments.get("model", ""), *job.arguments.get("overrides", {}).values()]
    return {part for value in values for part in Path(str(value)).parts}


def needed_artifacts() -> set[str]:
    versions = set(GraphVersion.objects.values_list("job", flat=True))
    needed = _needed_taggers()
    for job in Job.objects.filter(pk__in=_needed_jobs(versions)):
        needed |= {*lineage.keys_of(job.pk).values(), *_named_by(job)}
    compared = Comparison.objects.filter(old__in=versions, new__in=versions).order_by("pk")
    pairs = {(old, new): key for old, new, key in compared.values_list("old", "new", "artifact")}
    return needed | set(pairs.values())


def prune_artifacts(reporter: jobs.Reporter) -> None:
    """Left to the other job if one is running: it may hold artifacts that it has yet to record."""
    jobs.notice_interruptions()
    with jobs.lock("artifacts"):
        others = Job.objects.filter(kind__in=[*jobs.MODEL_KINDS, "version"], status="running")
        if others.exclude(pk=reporter.job.pk).exists():
            return
        freed = lineage.artifact_store().keep_only(needed_artifacts())
    if freed:
        reporter.log(f"Deleted {freed / 2**20:,.1f} MB of artifacts that nothing uses.")


def wait_until_done() -> None:
    """Once this returns, a running job's artifacts are safe until it ends."""
    with jobs.lock("artifacts"):
        pass
