from typing import Any

from django.db import migrations


def create(apps: Any, schema_editor: Any) -> None:
    apps.get_model("curation", "Queue").objects.create(name="relation")


class Migration(migrations.Migration):
    dependencies = [("curation", "0010_relations")]
    operations = [migrations.RunPython(create)]
