"""Whether a corpus has an analysis, and what has changed since it was counted."""

import hashlib
import json
from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import log
from curation.models import GoldDocument
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.models import Job, Source
from patents import technologies
from patents.models import Analysis

KIND = "analysis"
# Raise it when the tables change. Analyses of another layout count as absent.
LAYOUT = 1
CHANGES = {
    "version": gettext_noop("Another version of the graph is live."),
    "decisions": gettext_noop("Curators have made decisions."),
    "documents": gettext_noop("The corpus has other documents or details."),
    "technologies": gettext_noop("The technology lists have changed."),
}


class State(NamedTuple):
    corpus: Source
    analysis: Analysis | None
    changes: list[str]
    job: Job | None  # one that is under way, or that stopped since the analysis was made


def corpora() -> QuerySet[Source]:
    return Source.objects.visible().filter(kind=Source.Kind.CORPUS)


def dated_gold(corpus: Source) -> QuerySet[GoldDocument]:
    return GoldDocument.objects.filter(date__isnull=False, document__listings__corpus=corpus)


def basis(corpus: Source) -> dict[str, Any]:
    # A decision's mentions may be found by a job that ends long after it.
    recounts = Job.objects.filter(kind="recount").exclude(status__in=Job.ACTIVE).count()
    last_import = corpus.imports.filter(finished=True).aggregate(last=Max("pk"))["last"]
    lists = json.dumps(technologies.lists(), sort_keys=True)
    return {
        "layout": LAYOUT,
        "version": store.live_version_id(),
        "decisions": [log.position(), recounts],
        "documents": [last_import, dated_gold(corpus).count()],
        "technologies": hashlib.sha256(lists.encode()).hexdigest(),
    }


def analyses_of(listed: Collection[Source]) -> dict[int, Analysis]:
    """By corpus. A restored backup has the rows but not the files, and so has none."""
    found = Analysis.objects.filter(corpus__in=listed)
    return {a.corpus_id: a for a in found if a.basis["layout"] == LAYOUT and a.folder.is_dir()}


def analysis_of(corpus: Source) -> Analysis | None:
    return analyses_of([corpus]).get(corpus.pk)


def needed(corpus: Source) -> Analysis:
    if not (found := analysis_of(corpus)):
        raise UserError(_("%(name)s has not been analysed yet.") % {"name": corpus.name})
    return found


def jobs_for(corpus: Source) -> QuerySet[Job]:
    return Job.objects.filter(kind=KIND, arguments__corpus=corpus.pk).order_by("pk")


def state_of(corpus: Source) -> State:
    jobs.notice_interruptions()
    job, analysis = jobs_for(corpus).last(), analysis_of(corpus)
    now = basis(corpus) if analysis else {}
    changes = [
        _(why) for key, why in CHANGES.items() if analysis and analysis.basis[key] != now[key]
    ]
    return State(
        corpus, analysis, changes, job if job and job.status != Job.Status.FINISHED else None
    )
