"""Gives the runs that were published before versions had a history their place in it."""

from typing import Any

from django.db import migrations
from django.db.models import Max


def record(apps: Any, schema_editor: Any) -> None:
    judgements = apps.get_model("curation", "Judgement").objects
    published = apps.get_model("mlpipeline", "StageRun").objects.filter(
        name="publish", job__status="finished"
    )
    for run, author, at in published.order_by("job").values_list(
        "job", "job__author", "job__ended_at"
    ):
        position = judgements.filter(created_at__lt=at).aggregate(n=Max("pk", default=0))["n"]
        apps.get_model("mlpipeline", "VersionEvent").objects.create(
            run_id=run, action="published", author_id=author, position=position, at=at
        )
    for graph in apps.get_model("kg", "Graph").objects.exclude(live=None):
        apps.get_model("mlpipeline", "Run").objects.create(
            job_id=graph.live.job_id, training_position=graph.training_position
        )


class Migration(migrations.Migration):
    dependencies = [("mlpipeline", "0002_runs_and_versions"), ("curation", "0002_synonym_queue")]
    operations = [migrations.RunPython(record, migrations.RunPython.noop)]
