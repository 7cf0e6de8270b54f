"""The home page, which says what needs attention, and the health check."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from curation import adjudication, history
from curation.gold import progress
from curation.kinds import open_counts
from curation.synonyms.quality import audited_precision
from kg import jobs
from kg.graph import store
from kg.models import Source
from mlpipeline import lineage, versions
from termloom.accounts.access import Request

RECENT_JUDGEMENTS = 6


def home(request: Request) -> HttpResponse:
    jobs.notice_interruptions()
    version = store.live_version()
    context: dict[str, object] = {
        "version": version,
        "run": lineage.latest_run(),
        "kept": versions.kept(),
        "worker_is_alive": jobs.worker_is_alive(),
        "gold_sets": progress.needing(request.user),
        "imported": set(Source.objects.visible().values_list("kind", flat=True)),
    }
    if version:
        context |= {
            "queues": open_counts(version.pk),
            "disputes": len(adjudication.one_for_each_dispute()),
            "precision": audited_precision(version.pk),
            "untrained": lineage.judgements_since_training(),
            "lines": history.lines(
                history.visible_to(request.user), request.user, RECENT_JUDGEMENTS
            ),
        }
    return render(request, "home.html", context)


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    store.live_version_id()  # Fails if the database does.
    return JsonResponse({"status": "ok", "worker": jobs.worker_is_alive()})
