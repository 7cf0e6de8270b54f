from typing import Any

from django.db import migrations


def create(apps: Any, schema_editor: Any) -> None:
    apps.get_model("curation", "Queue").objects.create(name="translation")


class Migration(migrations.Migration):
    dependencies = [("curation", "0012_translations")]
    operations = [migrations.RunPython(create)]
