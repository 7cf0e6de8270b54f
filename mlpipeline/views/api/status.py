"""What the home page says: the live graph, and what needs attention."""

from typing import Any

from rest_framework import serializers

from curation import adjudication
from curation.gold import progress
from curation.views.api.review import QueueState, states_of_queues
from kg import jobs
from kg.views.api.jobs import JobState
from mlpipeline import lineage, versions
from mlpipeline.views.api.versions import KeptVersions
from termloom.accounts.access import Request
from termloom.api.operations import operation


class GoldWork(serializers.Serializer):
    gold_set = serializers.IntegerField()
    passages = serializers.IntegerField()
    disputes = serializers.IntegerField()


class Status(serializers.Serializer):
    versions = KeptVersions()
    latest_run = JobState(allow_null=True)
    worker_is_alive = serializers.BooleanField(help_text="Jobs wait while it is false.")
    queues = QueueState(many=True)
    disputes = serializers.IntegerField()
    judgements_since_training = serializers.IntegerField()
    gold_work = GoldWork(many=True, help_text="The gold sets that have work for you.")


@operation(Status)
def get_status(request: Request) -> dict[str, Any]:
    """The live graph, and what needs attention."""
    jobs.notice_interruptions()
    return {
        "versions": versions.kept(),
        "latest_run": lineage.latest_run(),
        "worker_is_alive": jobs.worker_is_alive(),
        "queues": states_of_queues(),
        "disputes": len(adjudication.one_for_each_dispute()),
        "judgements_since_training": lineage.judgements_since_training(),
        "gold_work": [
            {"gold_set": gold_set.pk, "passages": passages, "disputes": disputes}
            for gold_set, passages, disputes in progress.needing(request.user)
        ],
    }
