"""Which run stands behind the live graph, and what each job read and made."""

from django.conf import settings
from django.db.models import Q

from curation.models import Judgement
from curation.verdicts import OF_CONCEPTS
from kg.models import Graph, Job
from mlpipeline.artifacts import Artifact, Store
from mlpipeline.models import Run, SourceRead, StageRun


def artifact_store() -> Store:
    # It may be a link to storage that a cluster shares.
    return Store((settings.TERMLOOM_HOME / "artifacts").resolve())


def keys_of(job: int) -> dict[str, str]:
    """The names of the job's artifacts, by source table and by stage."""
    read = SourceRead.objects.filter(job=job).values_list("name", "artifact")
    made = StageRun.objects.filter(job=job).exclude(artifact="").values_list("name", "artifact")
    return dict(read) | dict(made)


def artifacts_of(job: int) -> dict[str, Artifact]:
    """Those that have not been pruned."""
    store = artifact_store()
    return {name: found for name, key in keys_of(job).items() if (found := store.get(key))}


def live_run() -> Job | None:
    """The newest run whose result is the live graph."""
    made_by = Graph.objects.values_list("live__job", flat=True).get()
    runs = Job.objects.filter(Q(pk=made_by) | Q(run__same_as=made_by))
    return runs.order_by("pk").last() if made_by else None


def latest_run() -> Job | None:
    return Job.objects.filter(kind="run").order_by("pk").last()


def _live_details() -> Run | None:
    return Run.objects.filter(job=live).first() if (live := live_run()) else None


def live_editions() -> dict[str, int]:
    return run.editions if (run := _live_details()) else {}


def live_training_position() -> int:
    """A Retrain that has not gone live has taught the live models nothing."""
    run = _live_details()
    return run.training_position if run else Graph.objects.get().training_position


def judgements_since_training() -> int:
    newer = Judgement.objects.filter(pk__gt=live_training_position())
    return (
        newer.filter(undoes=None, undone_by=None)
        .exclude(decisions__verdict__in=OF_CONCEPTS)
        .count()
    )
