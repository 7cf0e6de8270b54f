from typing import Any

from django.db import migrations


def create(apps: Any, schema_editor: Any) -> None:
    for name in ("boundary", "term"):
        apps.get_model("curation", "Queue").objects.create(name=name)


class Migration(migrations.Migration):
    dependencies = [("curation", "0004_term_queues")]
    operations = [migrations.RunPython(create)]
